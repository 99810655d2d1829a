"""Words a planned briefing as blocks, and puts together the text from those that fit the budget."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cadre.base.model import DecisionNote, Drift, Role
from cadre.base.reply import Block, Reply, Selection
from cadre.base.text.quoting import counted, one_line
from cadre.govern.answers.outline import AnswerLine, title
from cadre.govern.packing import Span
from cadre.govern.plan import NamedFile, Plan
from cadre.graph.checkout import Checkout
from cadre.route.ranking import RankedFile, Ranking
from cadre.route.request import BriefingRequest
from cadre.route.signals.reasons import HAS_WORDS
from cadre.route.task import Form
from cadre.weave import remarks
from cadre.weave.excerpts import Excerpts
from cadre.weave.layout import BriefingParts, lay_out
from cadre.weave.neighbours import neighbours
from cadre.weave.remarks import Remark

_FRAME_TOKENS = 62
# Who gets room first. The places that an agent could open by itself come before any code.
_FIRST_FILES, _LEAD, _BEST_CODE, _DECISIONS, _RELATED, _CODE, _OTHERS = 12, 9, 7, 6, 5, 4, 2


class Neighbours(NamedTuple):
    path: str


class Other(NamedTuple):
    path: str


class Briefing:
    def __init__(
        self, checkout: Checkout, request: BriefingRequest, ranking: Ranking, drift: Drift, plan: Plan
    ) -> None:
        self._checkout, self._request, self._ranking, self._drift = checkout, request, ranking, drift
        self._outline, self._spans, self._entries, self._budget = plan
        self._excerpts = Excerpts(checkout)
        self._state = remarks.project_state(checkout, drift)

    def reply(self, decisions: Sequence[DecisionNote]) -> Reply:
        blocks = [*self.blocks(), *remarks.decisions(decisions, _DECISIONS)]
        return Reply(
            blocks, render=self.render, frame=_FRAME_TOKENS, budget=self._budget, data_of_shown=self.data
        )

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
            line += remarks.explanation(file, self._ranking)
        return f"{entry.related_as}: {line}" if entry.related_as else line

    def blocks(self) -> Iterator[Block]:
        checkout, request, outline = self._checkout, self._request, self._outline
        yield from remarks.notices(checkout, request, self._ranking, bool(outline.lead))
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
            if said := " ".join(neighbours(checkout, symbol, self._spans)):
                yield Block((f"{title(symbol.definition)}: {said}",), _RELATED, item=Neighbours(symbol.path))
        yield from (Block((each.text,), _OTHERS, item=Neighbours(each.path)) for each in outline.notes)
        yield from (Block((each.text,), _OTHERS, item=Other(each.path)) for each in outline.others)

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

        return lay_out(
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
        view, drift = self._checkout.view, self._drift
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
