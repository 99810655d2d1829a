"""The briefing that a hook adds to a prompt. Nobody asked for it, so it is short and needs a confident ranking."""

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
    """Return whether the best file and passage stand out. One always ranks first, so it must also match the prompt."""
    if not ranking.passages or ranking.task.form not in (Form.CHANGE, Form.WHERE) or not ranking.query:
        return False
    file, best = ranking.files[0], ranking.passages[0]
    if file.chance < _SURE_FILE or best.chance < _SURE_PASSAGE or best.path != file.path:
        return False
    text = f"{best.path} {workspace.source(best.path).excerpt(best.start, best.end)}"
    return ranking.query.share_of_title(text) >= _LEAST_SHARE_OF_WORDS


def unasked(workspace: Workspace, prompt: str, was_sent: Callable[[str], bool], with_code: bool) -> Reply:
    """Return a briefing or an empty reply. `was_sent` says whether the agent has a passage, by its `told` key."""
    empty = Reply([])
    if len(prompt) > _LONGEST_PROMPT or prompt.lstrip().startswith(("/", "!")):
        return empty
    if is_trivial(prompt) or asks_to_continue(prompt):
        return empty
    ranking = rank_request(workspace.view, request := BriefingRequest(prompt, include_drift=False))
    if not ranking.files or not is_sure(workspace, ranking):
        return empty
    best = ranking.passages[0]
    key = f"{workspace.source(best.path).sha256}-{best.start}"
    if was_sent(key):
        return empty
    reply = brief(workspace, request if with_code else request._replace(detail="minimal"), ranking)
    return reply._replace(data={"told": key})
