"""The briefing: this joins the five stages."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cadre.base.model import Role
from cadre.base.reply import Block, Reply, Selection
from cadre.base.text.quoting import counted, one_line
from cadre.features.briefing import surroundings
from cadre.features.briefing.excerpts import Excerpts
from cadre.features.briefing.request import WANTED_BY_INTENT, BriefingRequest, budget_for, check_task
from cadre.features.briefing.surroundings import Part
from cadre.govern.packing import Span, appetite_for, spans_to_offer
from cadre.route.ranking import RankedFile, Ranking, rank
from cadre.route.related import related_doc, related_test
from cadre.route.task import read_task
from cadre.weave.briefing import Sheet, weave
from cadre.workspace.workspace import Workspace

_FRAME_TOKENS = 62
_MOST_FILES = 10
_WORTH_NAMING = 0.02
_BESIDE = {Role.TEST: "Test", Role.DOC: "Doc", Role.ADR: "Doc"}
# Who gets room first. The ranked files that an agent could open by itself come before any code.
_FIRST_FILES, _BEST_CODE, _DECISIONS, _RELATED, _CODE, _LAST_FILES = 9, 7, 6, 5, 4, 3


class Entry(NamedTuple):
    """A file that the briefing names."""

    file: RankedFile
    beside: str = ""
    """`Test` or `Doc` for a related file, which is named after the code."""


def ranking_for(workspace: Workspace, request: BriefingRequest) -> Ranking:
    if not request.task and (request.pins or request.notes):
        return Ranking(read_task(""))
    check_task(request.task)
    return rank(workspace.view, request.task, WANTED_BY_INTENT.get(request.intent))


def _pinned_entries(workspace: Workspace, request: BriefingRequest, ranking: Ranking) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    ranked, wanted = {file.path: file for file in ranking.files}, ranking.task.wanted
    for path in dict.fromkeys(pin.path for pin in request.pins):
        pins = [pin for pin in request.pins if pin.path == path]
        role = info.role if (info := workspace.view.files.get(path)) else Role.SOURCE
        lines = next(((pin.start, pin.end) for pin in pins if pin.start), (0, 0))
        file = ranked.get(path) or RankedFile(path, role, 1.0, {}, (), lines)
        reasons = tuple(dict.fromkeys(pin.reason for pin in pins))
        file = file._replace(reasons=reasons, best_lines=lines if lines[0] else file.best_lines)
        entries[path] = Entry(file, "" if role == wanted or lines[0] else _BESIDE.get(role, ""))
    return entries


def _entries(
    workspace: Workspace, request: BriefingRequest, ranking: Ranking, spans: Sequence[Span], least: int
) -> list[Entry]:
    entries = _pinned_entries(workspace, request, ranking)
    with_code = {span.path for span in spans}
    for position, file in enumerate(ranking.files):
        likely = position < _MOST_FILES and file.chance > _WORTH_NAMING and not ranking.task.precise
        if position < least or likely or file.path in with_code:
            entries.setdefault(file.path, Entry(file))
    if ranking.files and ranking.files[0].role == Role.SOURCE:
        for related in filter(
            None, (related_test(workspace.view, ranking, ranking.files[0].path), related_doc(ranking))
        ):
            entries.setdefault(related.path, Entry(related, _BESIDE[related.role]))
    return sorted(entries.values(), key=lambda entry: bool(entry.beside))


class _Briefing:
    def __init__(self, workspace: Workspace, request: BriefingRequest, ranking: Ranking, budget: int) -> None:
        self._workspace, self._request, self._ranking, self._budget = workspace, request, ranking, budget
        self._excerpts = Excerpts(workspace)
        self._appetite = appetite_for(ranking, request.detail)
        self._spans = [Span(pin.path, pin.start, pin.end) for pin in request.pins if pin.start]
        self._spans += spans_to_offer(workspace.view, ranking, self._appetite, budget)
        if request.detail == "minimal":
            self._spans = []
        self._entries = _entries(workspace, request, ranking, self._spans, self._appetite.files)
        self._state = surroundings.project_state(workspace)

    def _line(self, entry: Entry, has_code: bool, with_reasons: bool = True) -> str:
        file = entry.file
        line = (
            self._excerpts.label(file.path)
            if has_code
            else self._excerpts.location(file.path, *file.best_lines)
        )
        if with_reasons:
            line += f" - {one_line('; '.join(file.reasons[:2]), 160)}"
        if self._request.explain and file.parts:
            line += surroundings.explanation(file, self._ranking)
        return f"{entry.beside}: {line}" if entry.beside else line

    def blocks(self) -> Iterator[Block]:
        workspace, request = self._workspace, self._request
        yield from surroundings.notices(workspace, request, self._ranking)
        code = list(self._excerpts.blocks(self._spans, _CODE))
        certain_of_code = {block.item.path for block in code[:3]}
        for position, entry in enumerate(self._entries):
            first = position < max(self._appetite.files, len(request.pins))
            has_code = entry.file.path in certain_of_code
            renderings = (self._line(entry, has_code), self._excerpts.label(entry.file.path))
            priority = _RELATED if entry.beside else _FIRST_FILES if first else _LAST_FILES
            yield Block(renderings, priority, reserved=position < 5, item=entry, overhead=3)
        yield from (block._replace(priority=_BEST_CODE) for block in code[:2])
        yield from code[2:]
        paths = [entry.file.path for entry in self._entries]
        yield from surroundings.decisions(workspace, request.task, paths, _DECISIONS)

    def _named(self, selection: Selection) -> list[tuple[Entry, bool]]:
        """Each file that the text names, and whether with its reasons. One whose code is shown is always named."""
        chosen = {
            each.block.item.file.path: each for each in selection.shown if isinstance(each.block.item, Entry)
        }
        with_code = {item.path for item in selection.items() if isinstance(item, Span)}
        return [
            (
                entry,
                (each := chosen.get(entry.file.path)) is not None and each.text == each.block.renderings[0],
            )
            for entry in self._entries
            if entry.file.path in chosen or entry.file.path in with_code
        ]

    def render(self, selection: Selection) -> str:
        spans = self._excerpts.merged(each for each in selection.shown if isinstance(each.block.item, Span))
        with_code = {span.path for span in spans}
        named = self._named(selection)
        order = {entry.file.path: position for position, (entry, _) in enumerate(named)}
        lines = [
            (entry.beside, self._line(entry, entry.file.path in with_code or not full, full))
            for entry, full in named
        ]

        def texts(part: Part) -> list[str]:
            return [each.text for each in selection.shown if each.block.item is part]

        return weave(
            Sheet(
                self._state,
                "\n".join(texts(Part.DRIFT)),
                texts(Part.NOTE),
                [line for beside, line in lines if not beside],
                [self._excerpts.excerpt(span) for span in sorted(spans, key=lambda span: order[span.path])],
                [line for beside, line in lines if beside],
                texts(Part.DECISION),
                _left_out(selection, set(order)),
                self._budget,
            )
        )

    def data(self, selection: Selection) -> dict[str, Any]:
        view, drift = self._workspace.view, self._workspace.drift
        files = [
            {"path": file.path, "stale": view.is_draft(file.path), "reasons": list(file.reasons)}
            | (
                {"score": {name: round(part, 3) for name, part in file.parts.items() if part}}
                if self._request.explain
                else {}
            )
            for (file, _), _ in self._named(selection)
        ]
        summary = {
            "drift_score": round(drift.score, 2),
            "severity": drift.severity,
            "stale_files": len(drift.stale),
        }
        return {"drift": summary, "files": files}


def _left_out(selection: Selection, named: set[str]) -> list[str]:
    kinds = Counter(
        "passage" if isinstance(item, Span) else "file" if isinstance(item, Entry) else item.value
        for item in (block.item for block in selection.left_out)
        if not (isinstance(item, Entry) and item.file.path in named)
    )
    return [counted(number, kind) for kind, number in kinds.items()]


def brief(workspace: Workspace, request: BriefingRequest, ranking: Ranking | None = None) -> Reply:
    """`ranking` saves the work for a caller that already has it from `ranking_for`."""
    budget = budget_for(workspace, request)
    briefing = _Briefing(workspace, request, ranking or ranking_for(workspace, request), budget)
    return Reply(
        list(briefing.blocks()), briefing.data, render=briefing.render, frame=_FRAME_TOKENS, budget=budget
    )
