"""Chooses what a briefing offers: which files it names, which code it shows, and how many tokens it may take."""

from collections.abc import Sequence
from typing import NamedTuple

from cadre.base.errors import UsageError
from cadre.base.model import Role
from cadre.base.reply import DEFAULT_BUDGET
from cadre.govern.answers.code import for_a_change, for_where
from cadre.govern.answers.outline import Outline
from cadre.govern.ceiling import DEFAULT_SHARE, ceiling
from cadre.govern.packing import Span
from cadre.graph.checkout import Checkout
from cadre.route.ranking import RankedFile, Ranking
from cadre.route.related import related_doc, related_test, related_texts
from cadre.route.request import BriefingRequest
from cadre.route.task import Form

_RELATED_AS = {Role.TEST: "Test", Role.DOC: "Doc", Role.ADR: "Doc"}
_LEAST_SHARE, _LARGEST_SHARE = 0.01, 0.20


class NamedFile(NamedTuple):
    file: RankedFile
    related_as: str = ""
    """`Test`, `Doc` or `Texts` for a related file, which is named after the code."""


class Plan(NamedTuple):
    """All that a briefing would hold if the budget had room for it."""

    outline: Outline
    code: Sequence[Span]
    """The pinned lines, and then the outline's code."""
    files: Sequence[NamedFile]
    budget: int


def budget_for(checkout: Checkout, request: BriefingRequest) -> int:
    if request.budget_pct is not None and not _LEAST_SHARE <= request.budget_pct <= _LARGEST_SHARE:
        raise UsageError(
            f"budget_pct must be from {_LEAST_SHARE} to {_LARGEST_SHARE:.2f}, not {request.budget_pct:g}."
        )
    limit = ceiling(request.budget_pct or DEFAULT_SHARE, request.model, checkout.settings.models)
    return min(limit, checkout.named_budget or (limit if request.budget_pct else DEFAULT_BUDGET))


def _pinned_files(checkout: Checkout, request: BriefingRequest, ranking: Ranking) -> dict[str, NamedFile]:
    files: dict[str, NamedFile] = {}
    ranked, wanted = {file.path: file for file in ranking.files}, ranking.task.wanted
    for path in dict.fromkeys(pin.path for pin in request.pins):
        pins = [pin for pin in request.pins if pin.path == path]
        role = info.role if (info := checkout.view.files.get(path)) else Role.SOURCE
        lines = next(((pin.start, pin.end) for pin in pins if pin.start), (0, 0))
        file = ranked.get(path) or RankedFile(path, role, 1.0, {}, (), lines)
        reasons = tuple(dict.fromkeys(pin.reason for pin in pins))
        file = file._replace(reasons=reasons, best_lines=lines if lines[0] else file.best_lines)
        files[path] = NamedFile(file, "" if role == wanted or lines[0] else _RELATED_AS.get(role, ""))
    return files


def _outline(checkout: Checkout, request: BriefingRequest, ranking: Ranking, budget: int) -> Outline:
    form = ranking.task.form
    # A caller who names the default budget or more wants that budget used.
    is_named = checkout.named_budget or request.budget_pct
    deep_budget = budget if request.detail == "deep" or (is_named and budget >= DEFAULT_BUDGET) else 0
    if form is Form.HOW_TO or form is Form.WHY:
        from cadre.govern.answers.how_and_why import for_how_to, for_why

        return (for_why if form is Form.WHY else for_how_to)(checkout, ranking, deep_budget)
    if form is Form.FLOW and ranking.task.wanted is Role.SOURCE:
        from cadre.govern.answers.flow import for_a_flow

        if (outline := for_a_flow(checkout, ranking, deep_budget)).code:
            return outline
    return (for_a_change if form is Form.CHANGE else for_where)(checkout, ranking, deep_budget)


def _list_files(checkout: Checkout, request: BriefingRequest, ranking: Ranking, most: int) -> list[NamedFile]:
    files = _pinned_files(checkout, request, ranking)
    for file in ranking.files[:most]:
        files.setdefault(file.path, NamedFile(file))
    if most and ranking.files and ranking.files[0].role == Role.SOURCE:
        for related in (related_test(checkout.view, ranking, ranking.files[0].path), related_doc(ranking)):
            if related:
                files.setdefault(related.path, NamedFile(related, _RELATED_AS[related.role]))
        if ranking.task.form is Form.CHANGE and (texts := related_texts(checkout.graph, ranking)):
            files.setdefault(texts.path, NamedFile(texts, "Texts"))
    return sorted(files.values(), key=lambda named: bool(named.related_as))


def plan_briefing(checkout: Checkout, request: BriefingRequest, ranking: Ranking) -> Plan:
    budget = budget_for(checkout, request)
    outline = _outline(checkout, request, ranking, budget)
    code = [Span(pin.path, pin.start, pin.end) for pin in request.pins if pin.start] + list(outline.code)
    if request.detail == "minimal":
        code, outline = [], outline._replace(explained=())
    most_files = max(outline.files, 5 if request.explain or request.detail == "minimal" else 0)
    return Plan(outline, code, _list_files(checkout, request, ranking, most_files), budget)
