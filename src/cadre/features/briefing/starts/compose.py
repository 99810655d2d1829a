"""The briefing with more ways in. Each adds its files and lines ahead of those that the task's words find."""

import re
from collections.abc import Collection
from typing import NamedTuple

from cadre.base.model import Role
from cadre.base.reply import Reply
from cadre.decisions.local import may_have_stored_decisions
from cadre.features.briefing.compose import brief, ranking_for
from cadre.features.briefing.request import BriefingRequest, budget_for, check_task
from cadre.features.briefing.starts import markers
from cadre.features.briefing.starts.leads import Leads
from cadre.route.task import Form, read_task
from cadre.syntax.roles import can_wait
from cadre.workspace.workspace import Workspace

_ONLY_ABOUT_THE_DIFF = re.compile(
    r"(?i)(?:\W*\b(?:please|review|check|show|explain|summari[sz]e|what|my|the|these"
    r"|recent|latest|uncommitted|changes?|changed|diff)\b)*\W*"
)


class Ways(NamedTuple):
    diff: str | None = None
    """A ref; empty for the uncommitted changes."""
    entry_file: str = ""
    route: tuple[str, str] | None = None
    prefetch: bool = False
    include: Collection[str] = ()


def _needs_only_source(workspace: Workspace, request: BriefingRequest, ways: Ways) -> bool:
    """Whether a first answer can go without tests and translations."""
    task = read_task(request.task)
    return (
        ways == Ways()
        and not request.intent
        and task.wanted is Role.SOURCE
        and task.form not in (Form.HOW_TO, Form.WHY)
        and not may_have_stored_decisions(workspace)
        and not any(can_wait(place.path) for place in task.places if place.in_title)
    )


def context(workspace: Workspace, request: BriefingRequest, ways: Ways) -> Reply:
    task = request.task.strip()
    budget = budget_for(workspace, request)
    if ways.prefetch and not task:
        workspace.warn("prefetch looks for tasks like this one, and none was given.")
    if task:
        check_task(task)
    named = markers.markers_in(task)
    workspace.catch_up.may_defer = bool(task) and not named and _needs_only_source(workspace, request, ways)
    leads = Leads(workspace, request.detail, budget)
    ranking = ranking_for(workspace, request) if task and (not named or markers.asks_for_more(task)) else None
    if ways.route:
        from cadre.features.briefing.starts.between import add_route

        add_route(leads, *ways.route)
    if ways.diff is not None:
        from cadre.features.briefing.starts.diff import add_diff

        add_diff(leads, ways.diff)
        if (
            not leads.pins(None)
            and not (ways.route or ways.entry_file)
            and _ONLY_ABOUT_THE_DIFF.fullmatch(task)
        ):
            return Reply.of(" ".join(leads.notes), leads.data | {"files": []})
    if ways.entry_file:
        from cadre.features.briefing.starts.entry import add_entry

        add_entry(leads, ways.entry_file, ranking)
    if named:
        markers.add_markers(leads, named, ranking)
    if ranking and "semantic" in ways.include:
        from cadre.features.briefing.starts.following import add_references

        add_references(leads, ranking)
    if ranking and ways.prefetch:
        from cadre.features.briefing.starts.following import add_prefetched

        add_prefetched(leads, task, ranking)
    if not (ranking or leads):
        from cadre.features.briefing.starts.overview import add_overview

        add_overview(leads)
    # The task's own matches keep a third of the room.
    pins = leads.pins(budget * 2 // 3 if ranking and ranking.files else None)
    reply = brief(
        workspace, request._replace(task=task if ranking else "", pins=pins, notes=leads.notes), ranking
    )
    return reply._replace(data=leads.data)
