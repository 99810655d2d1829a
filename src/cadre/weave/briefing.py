"""Words a planned briefing as blocks, and puts together the text from those that fit the budget."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cadre.base.model import DecisionNote, Drift, Role
from cadre.base.reply import Block, Reply, Selection
from cadre.base.text.quoting import counted, one_line
from cadre.govern.answers.outline import AnswerLine, short_name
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
from cadre.weave.neighbours import describe_neighbours
from cadre.weave.remarks import Remark

_FRAME_TOKENS = 62
# The priorities of blocks. File names, which an agent can open by itself, get room before any code.
_FIRST_FILES, _LEAD, _BEST_CODE, _DECISIONS, _RELATED, _CODE, _OTHERS = 12, 9, 7, 6, 5, 4, 2


class _Footnote(NamedTuple):
    path: str


class _Place(NamedTuple):
    path: str


class Briefing:
    def __init__(
        self, checkout: Checkout, request: BriefingRequest, ranking: Ranking, drift: Drift, plan: Plan
    ) -> None:
        self._checkout, self._request, self._ranking, self._drift = checkout, request, ranking, drift
        self._outline, self._spans, self._files, self._budget = plan
        self._excerpts = Excerpts(checkout)
        self._state = remarks.project_state(checkout, drift)

    def reply(self, decisions: Sequence[DecisionNote]) -> Reply:
        blocks = [*self.blocks(), *remarks.decisions(decisions, _DECISIONS)]
        return Reply(
            blocks, render=self.render, frame=_FRAME_TOKENS, budget=self._budget, data_of_shown=self.data
        )

    def _file_line(self, entry: NamedFile, has_code: bool, with_reasons: bool = True) -> str:
        file, excerpts = entry.file, self._excerpts
        line = excerpts.label(file.path) if has_code else excerpts.location(file.path, *file.best_lines)
        # That a file contains the task's words goes without saying.
        reasons = [text for text in file.reasons if self._request.explain or not text.startswith(HAS_WORDS)]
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
        yield from (Block((line.text,), _LEAD + min(line.priority, 2), item=line) for line in outline.lead)
        code = list(self._excerpts.blocks(self._spans, _CODE))
        with_best_code = {block.item.path for block in code[:3]}
        for position, entry in enumerate(self._files):
            path = entry.file.path
            renderings = self._file_line(entry, path in with_best_code), self._excerpts.label(path)
            priority = _RELATED if entry.related_as else _FIRST_FILES
            yield Block(renderings, priority, reserved=position < 5, item=entry, overhead=3)
        yield from (block._replace(priority=_BEST_CODE) for block in code[:2])
        yield from code[2:]
        for symbol in outline.explained:
            if neighbours := describe_neighbours(checkout, symbol, self._spans):
                text = f"{short_name(symbol.definition)}: {neighbours}"
                yield Block((text,), _RELATED, item=_Footnote(symbol.path))
        yield from (Block((line.text,), _OTHERS, item=_Footnote(line.path)) for line in outline.notes)
        yield from (Block((line.text,), _OTHERS, item=_Place(line.path)) for line in outline.others)

    def render(self, selection: Selection) -> str:
        code = (chosen for chosen in selection.shown if isinstance(chosen.block.item, Span))
        ranges = self._excerpts.merged(code)
        files, related = list[str](), list[str]()
        # Footnotes are grouped by their file, remarks by their kind, and other texts by the type of their item.
        texts: dict[object, list[str]] = defaultdict(list)
        for block, text in selection.shown:
            item = block.item
            if isinstance(item, NamedFile):
                is_full = text == block.renderings[0]
                line = self._file_line(item, item.file.path in ranges or not is_full, is_full)
                (related if item.related_as else files).append(line)
            else:
                texts[item if isinstance(item, _Footnote | Remark) else type(item)].append(text)
        excerpts = [
            self._excerpts.excerpt(path, ranges[path], texts[_Footnote(path)])
            for path in self._named_paths(selection)
            if path in ranges
        ]
        return lay_out(
            BriefingParts(
                state=self._state,
                drift_warning="\n".join(texts[Remark.DRIFT]),
                notes=texts[Remark.NOTE] + texts[AnswerLine],
                files=files,
                excerpts=excerpts,
                others=texts[_Place],
                related=related,
                decisions=texts[Remark.DECISION],
                left_out=_left_out(selection),
                budget=self._budget,
            )
        )

    def _named_paths(self, selection: Selection) -> list[str]:
        """Return each file that the text names: the pinned ones, then the others by rank, and related ones last."""
        items = selection.items()
        files = [item for item in items if isinstance(item, NamedFile)]
        others = [item.path for item in items if isinstance(item, Span | AnswerLine | _Place) and item.path]
        ranks = {file.path: position for position, file in enumerate(self._ranking.files)}
        if self._ranking.task.form is not Form.HOW_TO:
            others.sort(key=lambda path: ranks.get(path, len(ranks)))
        listed = [file.path for file, related_as in files if not related_as]
        related = [file.path for file, related_as in files if related_as]
        return list(dict.fromkeys(listed + others + related))

    def data(self, selection: Selection) -> dict[str, Any]:
        view, drift = self._checkout.view, self._drift
        known = {file.path: file for file in (*self._ranking.files, *(entry.file for entry in self._files))}
        files = []
        for path in self._named_paths(selection):
            file = known.get(path) or RankedFile(path, Role.SOURCE, 0, {}, ("part of the answer",), (0, 0))
            fields = {"path": path, "stale": view.is_draft(path), "reasons": list(file.reasons)}
            if self._request.explain:
                fields["score"] = {name: round(part, 3) for name, part in file.parts.items() if part}
            files.append(fields)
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
