"""The baseline for `cf replay`: plain BM25 ranks whole files by their words, and then chunks of the best files."""

import re
import sys
from collections.abc import Mapping, Sequence

from rank_bm25 import BM25Okapi

from cadre.base.model import FileInfo, Role
from cadre.base.text import tokens
from cadre.base.text.decoding import split_lines, unix_newlines
from cadre.git.objects import blob_reader
from cadre.tools.replay.measures import BUDGETS, Answer
from cadre.workspace.workspace import Workspace

_MAX_FILES = 10
_CHUNK_LINES = 40


def _words(text: str) -> list[str]:
    return list(map(sys.intern, re.findall(r"\w+", text.lower())))


def _rank_by_bm25(query: str, documents: Mapping[str, Sequence[str]]) -> list[str]:
    if not documents:
        return []
    scores = dict(zip(documents, BM25Okapi(documents.values()).get_scores(_words(query)), strict=True))
    return sorted(scores, key=lambda name: -scores[name])


def _join_within_budget(chunks: Sequence[str], budget: int) -> str:
    kept = []
    for chunk in chunks:
        if (cost := tokens.count(chunk)) <= budget:
            kept.append(chunk)
            budget -= cost
    return "".join(kept)


class Baseline:
    """Answers queries with plain BM25, and caches the words of each file from one commit to the next."""

    def __init__(self) -> None:
        self._words: dict[FileInfo, list[str]] = {}

    def answer(self, workspace: Workspace, query: str) -> Answer:
        def text(info: FileInfo) -> str:
            return unix_newlines(blob_reader(workspace.repo)(info.blob).decode(info.encoding, "replace"))

        files = workspace.view.files
        self._words = {
            info: self._words.get(info) or _words(f"{path}\n{text(info)}")
            for path, info in sorted(files.items())
            if not info.skip and info.role != Role.DATA
        }
        best = _rank_by_bm25(query, {info.path: words for info, words in self._words.items()})[:_MAX_FILES]
        chunks = []
        for path in best:
            lines = split_lines(text(files[path]))
            chunks += [
                "\n".join([f"{path}:{start + 1}", *lines[start : start + _CHUNK_LINES], ""])
                for start in range(0, len(lines), _CHUNK_LINES)
            ]
        ranked = _rank_by_bm25(query, {chunk: _words(chunk) for chunk in chunks})
        texts = {budget: _join_within_budget(ranked[: budget // 100], budget) for budget in BUDGETS}
        return Answer(best, texts)
