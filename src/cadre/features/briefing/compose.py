"""The briefing, as one call to each of the five stages."""

from cadre.base.reply import Reply
from cadre.decisions.relevance import relevant_decisions
from cadre.govern.plan import plan_briefing
from cadre.route.ranking import Ranking, rank_request
from cadre.route.request import BriefingRequest
from cadre.weave.briefing import Briefing
from cadre.workspace.workspace import Workspace


def brief(workspace: Workspace, request: BriefingRequest, ranking: Ranking | None = None) -> Reply:
    """Build the briefing for a request. A caller that has ranked the request already passes that ranking.

    Ranking comes before drift, because drift has to wait for `git status`, which runs in the meantime.
    """
    view = workspace.view  # Capture.
    ranking = ranking or rank_request(view, request)  # Route.
    drift = workspace.drift  # Drift.
    plan = plan_briefing(workspace, request, ranking)  # Govern.
    briefing = Briefing(workspace, request, ranking, drift, plan)  # Weave.
    named = [entry.file.path for entry in plan.files] or [file.path for file in ranking.files[:3]]
    return briefing.reply(relevant_decisions(workspace, request.task, named))
