"""Building a briefing from its starts. Each adds files and lines ahead of those that the task's words find."""

from collections.abc import Collection
from typing import NamedTuple

from cadre.base.model import Role
from cadre.base.reply import Reply
from cadre.base.text.patterns import lazy_pattern
from cadre.decisions.local import may_have_stored_decisions
from cadre.features.briefing.compose import brief
from cadre.features.briefing.starts import markers
from cadre.features.briefing.starts.leads import Leads
from cadre.govern.plan import budget_for
from cadre.route.ranking import rank_request
from cadre.route.request import BriefingRequest, check_task
from cadre.route.task import Form, read_task
from cadre.syntax.roles import can_wait
from cadre.workspace.workspace import Workspace

_ONLY_ABOUT_THE_DIFF = lazy_pattern(
    r"(?i)(?:\W*\b(?:please|review|check|show|explain|summari[sz]e|what|my|the|these"
    r"|recent|latest|uncommitted|changes?|changed|diff)\b)*\W*"
)


class Starts(NamedTuple):
    diff: str | None = None
    """The ref to compare with. Empty means the uncommitted changes, and None means no diff."""
    entry_file: str = ""
    route: tuple[str, str] | None = None
    prefetch: bool = False
    include: Collection[str] = ()


def _needs_only_source(workspace: Workspace, request: BriefingRequest, starts: Starts) -> bool:
    """Whether the request can be answered before tests and translations are indexed."""
    task = read_task(request.task)
    return (
        starts == Starts()
        and not request.intent
        and task.wanted is Role.SOURCE
        and task.form not in (Form.HOW_TO, Form.WHY)
        and not may_have_stored_decisions(workspace)
        and not any(can_wait(place.path) for place in task.places if place.in_title)
    )


def brief_from(workspace: Workspace, request: BriefingRequest, starts: Starts) -> Reply:
    task = request.task.strip()
    budget = budget_for(workspace, request)
    if starts.prefetch and not task:
        workspace.warn("prefetch looks for tasks like this one, and none was given.")
    if task:
        check_task(task)
    task_markers = markers.markers_in(task)
    workspace.catch_up.may_defer = (
        bool(task) and not task_markers and _needs_only_source(workspace, request, starts)
    )
    leads = Leads(workspace, request.detail, budget)
    has_subject = task and (not task_markers or markers.asks_for_more(task))
    ranking = rank_request(workspace.view, request) if has_subject else None
    if starts.route:
        from cadre.features.briefing.starts.routes import add_route

        add_route(leads, *starts.route)
    if starts.diff is not None:
        from cadre.features.briefing.starts.diff import add_diff

        add_diff(leads, starts.diff)
        only_diff = not (starts.route or starts.entry_file) and _ONLY_ABOUT_THE_DIFF.fullmatch(task)
        if only_diff and not leads.pins(None):
            return Reply.of(" ".join(leads.notes), leads.data | {"files": []})
    if starts.entry_file:
        from cadre.features.briefing.starts.entry import add_entry

        add_entry(leads, starts.entry_file, ranking)
    if task_markers:
        markers.add_markers(leads, task_markers, ranking)
    if ranking and "semantic" in starts.include:
        from cadre.features.briefing.starts.related import add_references

        add_references(leads, ranking)
    if ranking and starts.prefetch:
        from cadre.features.briefing.starts.related import add_prefetched

        add_prefetched(leads, task, ranking)
    if not (ranking or leads):
        from cadre.features.briefing.starts.overview import add_overview

        add_overview(leads)
    # A third of the budget is kept for the files that match the task's words.
    pins = leads.pins(budget * 2 // 3 if ranking and ranking.files else None)
    request = request._replace(task=task if ranking else "", pins=pins, notes=leads.notes)
    return brief(workspace, request, ranking)._replace(data=leads.data)
