"""The answer that arrives with a prompt. Nobody asked for it, so it is short, and given only when it is sure."""

from collections.abc import Callable

from cadre.base.reply import Reply
from cadre.features.briefing.compose import brief
from cadre.route.prompts import asks_to_continue, is_trivial
from cadre.route.ranking import Ranking, rank_request
from cadre.route.request import BriefingRequest
from cadre.route.task import Form
from cadre.workspace.workspace import Workspace

MOST_TOKENS = 1_900
_LONGEST_PROMPT = 20_000
_SURE_FILE = 0.5
_SURE_PASSAGE = 0.05
_LEAST_SHARE_OF_WORDS = 0.3


def is_sure(workspace: Workspace, ranking: Ranking) -> bool:
    """Some file always ranks first, so its best passage must also hold much of what the prompt says."""
    if not ranking.passages or ranking.task.form not in (Form.CHANGE, Form.WHERE) or not ranking.query:
        return False
    best = ranking.passages[0]
    if (
        ranking.files[0].chance < _SURE_FILE
        or best.chance < _SURE_PASSAGE
        or best.path != ranking.files[0].path
    ):
        return False
    text = f"{best.path} {workspace.source(best.path).excerpt(best.start, best.end)}"
    return ranking.query.share_of_title(text) >= _LEAST_SHARE_OF_WORDS


def unasked(workspace: Workspace, prompt: str, was_told: Callable[[str], bool], with_code: bool) -> Reply:
    """`was_told` says whether the agent already has a passage, by the key that the reply gives as `told`."""
    silence = Reply([])
    if len(prompt) > _LONGEST_PROMPT or prompt.lstrip().startswith(("/", "!")):
        return silence
    if is_trivial(prompt) or asks_to_continue(prompt):
        return silence
    ranking = rank_request(workspace.view, request := BriefingRequest(prompt, include_drift=False))
    if not ranking.files or not is_sure(workspace, ranking):
        return silence
    best = ranking.passages[0]
    told = f"{workspace.source(best.path).sha256}-{best.start}"
    if was_told(told):
        return silence
    reply = brief(workspace, request if with_code else request._replace(detail="minimal"), ranking)
    return reply._replace(data={"told": told})
