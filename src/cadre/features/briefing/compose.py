"""The briefing: this joins the five stages."""

from collections import Counter
from collections.abc import Iterator
from threading import Thread
from typing import Any, NamedTuple

from cadre.base.model import ROLES_BY_INTENT, Role
from cadre.base.reply import DEFAULT_BUDGET, Block, Reply, Selection
from cadre.base.text import vocabulary
from cadre.base.text.quoting import counted, one_line
from cadre.features.briefing import surroundings
from cadre.features.briefing.request import BriefingRequest, budget_for, check_task
from cadre.features.briefing.surroundings import Remark
from cadre.govern.answers.code import for_a_change, for_where
from cadre.govern.answers.outline import AnswerLine, Outline, title
from cadre.govern.packing import Span
from cadre.route import vectors
from cadre.route.ranking import RankedFile, Ranking, rank
from cadre.route.related import related_doc, related_test, related_texts
from cadre.route.signals.reasons import HAS_WORDS
from cadre.route.task import Form, read_task
from cadre.weave.briefing import BriefingParts, weave
from cadre.weave.excerpts import Excerpts
from cadre.weave.neighbours import neighbours
from cadre.workspace.workspace import Workspace

_FRAME_TOKENS = 62
_RELATED_AS = {Role.TEST: "Test", Role.DOC: "Doc", Role.ADR: "Doc"}
# Who gets room first. The places that an agent could open by itself come before any code.
_FIRST_FILES, _LEAD, _BEST_CODE, _DECISIONS, _RELATED, _CODE, _OTHERS = 12, 9, 7, 6, 5, 4, 2


class Neighbours(NamedTuple):
    path: str


class Other(NamedTuple):
    path: str


class NamedFile(NamedTuple):
    """A file that the briefing names."""

    file: RankedFile
    related_as: str = ""
    """`Test`, `Doc` or `Texts` for a related file, which is named after the code."""


def ranking_for(workspace: Workspace, request: BriefingRequest) -> Ranking:
    if not request.task and (request.pins or request.notes):
        return Ranking(read_task(""))
    check_task(request.task)
    vocabulary.load_ahead()
    # Only a question needs the word vectors, which then load beside the ranking.
    if read_task(request.task[:300]).form is not Form.CHANGE:
        Thread(target=vectors.table).start()
    wanted = next(iter(ROLES_BY_INTENT.get(request.intent, ())), None)
    return rank(workspace.view, request.task, wanted, request.terms)


def _pinned_entries(workspace: Workspace, request: BriefingRequest, ranking: Ranking) -> dict[str, NamedFile]:
    entries: dict[str, NamedFile] = {}
    ranked, wanted = {file.path: file for file in ranking.files}, ranking.task.wanted
    for path in dict.fromkeys(pin.path for pin in request.pins):
        pins = [pin for pin in request.pins if pin.path == path]
        role = info.role if (info := workspace.view.files.get(path)) else Role.SOURCE
        lines = next(((pin.start, pin.end) for pin in pins if pin.start), (0, 0))
        file = ranked.get(path) or RankedFile(path, role, 1.0, {}, (), lines)
        reasons = tuple(dict.fromkeys(pin.reason for pin in pins))
        file = file._replace(reasons=reasons, best_lines=lines if lines[0] else file.best_lines)
        entries[path] = NamedFile(file, "" if role == wanted or lines[0] else _RELATED_AS.get(role, ""))
    return entries


def _outline(workspace: Workspace, request: BriefingRequest, ranking: Ranking, budget: int) -> Outline:
    form = ranking.task.form
    # A caller who names the usual ceiling or more wants it used.
    is_deep = request.detail == "deep" or (
        bool(workspace.named_budget or request.budget_pct) and budget >= DEFAULT_BUDGET
    )
    depth = budget if is_deep else 0
    if form is Form.HOW_TO or form is Form.WHY:
        from cadre.govern.answers.recorded import for_how_to, for_why

        return (for_why if form is Form.WHY else for_how_to)(workspace, ranking, depth)
    if form is Form.FLOW and ranking.task.wanted is Role.SOURCE:
        from cadre.govern.answers.flow import for_a_flow

        if (found := for_a_flow(workspace, ranking, depth)).code:
            return found
    return (for_a_change if form is Form.CHANGE else for_where)(workspace, ranking, depth)


def _entries(
    workspace: Workspace, request: BriefingRequest, ranking: Ranking, listed: int
) -> list[NamedFile]:
    entries = _pinned_entries(workspace, request, ranking)
    for file in ranking.files[:listed]:
        entries.setdefault(file.path, NamedFile(file))
    if listed and ranking.files and ranking.files[0].role == Role.SOURCE:
        for related in filter(
            None, (related_test(workspace.view, ranking, ranking.files[0].path), related_doc(ranking))
        ):
            entries.setdefault(related.path, NamedFile(related, _RELATED_AS[related.role]))
        if ranking.task.form is Form.CHANGE and (texts := related_texts(workspace.graph, ranking)):
            entries.setdefault(texts.path, NamedFile(texts, "Texts"))
    return sorted(entries.values(), key=lambda entry: bool(entry.related_as))


class _Briefing:
    def __init__(self, workspace: Workspace, request: BriefingRequest, ranking: Ranking, budget: int) -> None:
        self._workspace, self._request, self._ranking, self._budget = workspace, request, ranking, budget
        self._excerpts = Excerpts(workspace)
        self._outline = outline = _outline(workspace, request, ranking, budget)
        self._spans = [Span(pin.path, pin.start, pin.end) for pin in request.pins if pin.start] + list(
            outline.code
        )
        if request.detail == "minimal":
            self._spans, self._outline = [], outline._replace(explained=())
        listed = max(outline.files, 5 if request.explain or request.detail == "minimal" else 0)
        self._entries = _entries(workspace, request, ranking, listed)
        self._state = surroundings.project_state(workspace)

    def _line(self, entry: NamedFile, has_code: bool, with_reasons: bool = True) -> str:
        file = entry.file
        line = (
            self._excerpts.label(file.path)
            if has_code
            else self._excerpts.location(file.path, *file.best_lines)
        )
        # That a file holds the task's words goes without saying.
        reasons = [each for each in file.reasons if self._request.explain or not each.startswith(HAS_WORDS)]
        if file.copies:
            reasons.insert(0, f"{counted(file.copies, 'more file')} like it")
        if with_reasons and reasons:
            line += f" - {one_line('; '.join(reasons[:2]), 160)}"
        if self._request.explain and file.parts:
            line += surroundings.explanation(file, self._ranking)
        return f"{entry.related_as}: {line}" if entry.related_as else line

    def blocks(self) -> Iterator[Block]:
        workspace, request, outline = self._workspace, self._request, self._outline
        yield from surroundings.notices(workspace, request, self._ranking, bool(outline.lead))
        yield from (Block((each.text,), _LEAD + min(each.priority, 2), item=each) for each in outline.lead)
        code = list(self._excerpts.blocks(self._spans, _CODE))
        certain_of_code = {block.item.path for block in code[:3]}
        for position, entry in enumerate(self._entries):
            renderings = (
                self._line(entry, entry.file.path in certain_of_code),
                self._excerpts.label(entry.file.path),
            )
            yield Block(
                renderings,
                _RELATED if entry.related_as else _FIRST_FILES,
                reserved=position < 5,
                item=entry,
                overhead=3,
            )
        yield from (block._replace(priority=_BEST_CODE) for block in code[:2])
        yield from code[2:]
        for symbol in outline.explained:
            if said := " ".join(neighbours(workspace, symbol, self._spans)):
                yield Block((f"{title(symbol.definition)}: {said}",), _RELATED, item=Neighbours(symbol.path))
        yield from (Block((each.text,), _OTHERS, item=Neighbours(each.path)) for each in outline.notes)
        yield from (Block((each.text,), _OTHERS, item=Other(each.path)) for each in outline.others)
        paths = [entry.file.path for entry in self._entries] or [
            file.path for file in self._ranking.files[:3]
        ]
        yield from surroundings.decisions(workspace, request.task, paths, _DECISIONS)

    def render(self, selection: Selection) -> str:
        ranges = self._excerpts.merged(each for each in selection.shown if isinstance(each.block.item, Span))
        entries = [
            (each.block.item, each.text == each.block.renderings[0])
            for each in selection.shown
            if isinstance(each.block.item, NamedFile)
        ]
        lines = [
            (entry.related_as, self._line(entry, entry.file.path in ranges or not full, full))
            for entry, full in entries
        ]

        def texts(wanted: object) -> list[str]:
            return [
                each.text
                for each in selection.shown
                if each.block.item is wanted or type(each.block.item) is wanted
            ]

        def neighbours_in(path: str) -> list[str]:
            return [
                each.text
                for each in selection.shown
                if type(each.block.item) is Neighbours and each.block.item.path == path
            ]

        return weave(
            BriefingParts(
                self._state,
                "\n".join(texts(Remark.DRIFT)),
                texts(Remark.NOTE) + texts(AnswerLine),
                [line for related_as, line in lines if not related_as],
                [
                    self._excerpts.excerpt(path, ranges[path], neighbours_in(path))
                    for path in self._named(selection)
                    if path in ranges
                ],
                texts(Other),
                [line for related_as, line in lines if related_as],
                texts(Remark.DECISION),
                _left_out(selection),
                self._budget,
            )
        )

    def _named(self, selection: Selection) -> list[str]:
        """Each file that the text names: the pinned ones, then by rank, and related ones last."""
        items = selection.items()
        entries = [each for each in items if isinstance(each, NamedFile)]
        others = [each.path for each in items if isinstance(each, Span | AnswerLine | Other) and each.path]
        place = {file.path: position for position, file in enumerate(self._ranking.files)}
        if self._ranking.task.form is not Form.HOW_TO:
            others.sort(key=lambda path: place.get(path, len(place)))
        first, last = (
            [each.file.path for each in entries if bool(each.related_as) is related_as]
            for related_as in (False, True)
        )
        return list(dict.fromkeys(first + others + last))

    def data(self, selection: Selection) -> dict[str, Any]:
        view, drift = self._workspace.view, self._workspace.drift
        known = {file.path: file for file in (*self._ranking.files, *(entry.file for entry in self._entries))}
        files = []
        for path in self._named(selection):
            file = known.get(path) or RankedFile(path, Role.SOURCE, 0, {}, ("part of the answer",), (0, 0))
            score = {"score": {name: round(part, 3) for name, part in file.parts.items() if part}}
            files.append(
                {"path": path, "stale": view.is_draft(path), "reasons": list(file.reasons)}
                | (score if self._request.explain else {})
            )
        summary = {
            "drift_score": round(drift.score, 2),
            "severity": drift.severity,
            "stale_files": len(drift.stale),
        }
        return {"drift": summary, "files": files}


def _left_out(selection: Selection) -> list[str]:
    names = {Span: "passage", NamedFile: "file"}
    items = (block.item for block in selection.left_out)
    kinds = Counter(
        item.value if isinstance(item, Remark) else names.get(type(item), "line") for item in items
    )
    return [counted(number, kind) for kind, number in kinds.items()]


def brief(workspace: Workspace, request: BriefingRequest, ranking: Ranking | None = None) -> Reply:
    """`ranking` saves the work for a caller that already has it from `ranking_for`."""
    budget = budget_for(workspace, request)
    briefing = _Briefing(workspace, request, ranking or ranking_for(workspace, request), budget)
    return Reply(
        list(briefing.blocks()),
        render=briefing.render,
        frame=_FRAME_TOKENS,
        budget=budget,
        data_of_shown=briefing.data,
    )
