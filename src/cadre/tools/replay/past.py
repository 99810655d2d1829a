"""Asking for a briefing at a past commit, as a user would have asked there."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from cadre.base.config import Settings
from cadre.base.errors import CadreError
from cadre.base.reply import DEFAULT_BUDGET
from cadre.features.briefing.compose import brief
from cadre.git.repo import Repo
from cadre.git.scratch import move_to, scratch_repo
from cadre.govern.governor import fit
from cadre.route.ranking import Ranking
from cadre.route.request import BriefingRequest
from cadre.tools.replay.cases import Case
from cadre.tools.replay.measures import BUDGETS, Answer, Hits, hits
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace


def workspaces_at_bases(
    repo: Repo, settings: Settings, cases: Iterable[Case]
) -> Iterator[tuple[Case, Workspace]]:
    """Yield each case with a workspace at its base. They share one index, so history order is fastest."""
    with scratch_repo(repo) as scratch:
        for case in cases:
            move_to(scratch, case.base)
            with Workspace(Caller(scratch.root)) as workspace:
                workspace.settings = replace(settings, state_dir="")
                yield case, workspace


def briefing_answer(workspace: Workspace, query: str, ranking: Ranking, is_deep: bool = False) -> Answer:
    """Brief a query at each budget. At the default budget a briefing stays short, unless `is_deep` has it filled."""
    files, texts = [], {}
    for budget in BUDGETS:
        workspace.named_budget = budget if is_deep or budget < DEFAULT_BUDGET else None
        fitted = fit(brief(workspace, BriefingRequest(query), ranking), budget)
        files, texts[budget] = [file["path"] for file in fitted.data["files"]], fitted.text
    return Answer(files, texts)


def score_answer(workspace: Workspace, case: Case, answer: Answer) -> Hits:
    try:
        lines = {path: workspace.source(path).lines for path in case.edits}
    except CadreError:
        # No briefing can show an edited file that cf may not read, so every measure is a miss.
        return dict.fromkeys(hits(case._replace(edits={}), {}, answer), False)
    return hits(case, lines, answer)
