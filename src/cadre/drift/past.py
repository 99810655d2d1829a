"""Questions about earlier commits. Their answers never change, so each is worked out once and kept."""

import zlib
from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from functools import cached_property, partial

from cadre.base import workers
from cadre.base.model import Definition, Kind
from cadre.base.secrets.files import context_of, is_secret_path
from cadre.base.secrets.masking import mask
from cadre.base.text.decoding import decode, split_lines, unix_newlines
from cadre.git import lineage
from cadre.git.lineage import PathChange
from cadre.git.repo import Repo
from cadre.graph.checkout import Checkout
from cadre.store.memo import MEMO_FILE, Memo
from cadre.syntax.manifests import task_kind, tasks

# Raise it with any change to what is remembered, or to how docs and history are read.
_MEMO_FORMAT = 8
_LARGEST_FILE = 2 << 20

Version = tuple[str, str]
"""A commit and a path."""


def spans(definitions: Iterable[Definition]) -> dict[str, list[tuple[int, int]]]:
    """The line ranges of each qualified name. Overloads, or a struct and its `impl`, share one."""
    found: dict[str, list[tuple[int, int]]] = {}
    for definition in definitions:
        found.setdefault(definition.qualified, []).append((definition.start, definition.end))
    return found


def excerpt(lines: Sequence[str], ranges: Iterable[tuple[int, int]]) -> str:
    return "\n".join(line for start, end in ranges for line in lines[start - 1 : end])


def named_code(path: str, text: str, definitions: Iterable[Definition]) -> dict[str, str]:
    """The text of each qualified name, make target or package script, and under "" the whole file's."""
    lines = split_lines(text)
    named = {name: excerpt(lines, ranges) for name, ranges in spans(definitions).items()}
    return {"": text} | named | (tasks(path, text) if task_kind(path) else {})


def text_at(repo: Repo, encodings: Sequence[str], version: Version) -> str:
    """Masked; empty if the file was not there, or was not text of a usual size."""
    data = b"" if is_secret_path(version[1]) else lineage.content_at(repo, *version)
    decoded = decode(data, encodings) if 0 < len(data) <= _LARGEST_FILE else None
    return mask(unix_newlines(decoded.text), context_of(version[1])) if decoded else ""


def code_at(repo: Repo, encodings: Sequence[str], version: Version) -> dict[str, str]:
    """`named_code` of an earlier version. Call this in a worker."""
    from cadre.syntax.parse import parse

    text = text_at(repo, encodings, version)
    return named_code(version[1], text, parse(version[1], text).definitions)


def _outline_at(repo: Repo, encodings: Sequence[str], version: Version) -> dict[str, str]:
    from cadre.syntax.parse import parse

    path, text = version[1], text_at(repo, encodings, version)
    if kind := task_kind(path):
        return dict.fromkeys(tasks(path, text), kind)
    # An `impl` has its type's name, and must not hide the type.
    definitions = sorted(parse(path, text).definitions, key=lambda each: each.kind != Kind.IMPL)
    return {each.qualified: each.kind.value for each in definitions}


class Past:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._repo = checkout.repo

    @cached_property
    def memo(self) -> Memo:
        version = zlib.crc32(f"{_MEMO_FORMAT} {self._checkout.index.marker().format}".encode()) >> 1
        return self._checkout.enter_context(closing(Memo(self._checkout.cache_folder / MEMO_FILE, version)))

    @cached_property
    def head(self) -> str:
        """Stands for all the history that is known here, which grows when a shallow clone is deepened."""
        marker = self._checkout.index.marker()
        return marker.commit and f"{marker.commit} {marker.shallow}"

    def code(self, versions: Collection[Version]) -> dict[Version, dict[str, str]]:
        """`code_at` for each version; empty where the parser fails. Not cached."""
        read = partial(code_at, self._repo, self._checkout.settings.encodings)
        found = workers.each(read, list(versions))
        return {version: {} if isinstance(code, workers.Crash) else code for version, code in found}

    def outlines(self, versions: Collection[Version]) -> dict[Version, dict[str, str]]:
        """For each version, the kind of each qualified name. Ask for many at once, as a worker is slow to start."""
        known = {version: self.memo.get(("outline", *version)) for version in versions}
        read = partial(_outline_at, self._repo, self._checkout.settings.encodings)
        found = workers.each(read, [version for version, outline in known.items() if outline is None])
        new = {version: {} if isinstance(outline, workers.Crash) else outline for version, outline in found}
        self.memo.put((("outline", *version), outline) for version, outline in new.items())
        return known | new

    def changes(self, *commits: str) -> list[PathChange]:
        found = self.memo.recall(("changes", *commits), lambda: lineage.file_changes(self._repo, *commits))
        return list(map(PathChange._make, found))

    def last_change(self, path: str, since: str = "") -> str:
        """The newest commit after `since` that changed the path; empty if there is none."""
        key = ("last change", self.head, path, since)
        return self.memo.recall(key, lambda: "".join(lineage.touching(self._repo, [path], since, 1)))

    def outside_head(self, commits: Collection[str]) -> set[str]:
        """Those that are on some other branch."""
        known = {commit: self.memo.get(("outside", self.head, commit)) for commit in commits}
        if unknown := [commit for commit, answer in known.items() if answer is None]:
            outside = lineage.outside_head(self._repo, unknown)
            known |= {commit: commit in outside for commit in unknown}
            self.memo.put((("outside", self.head, commit), commit in outside) for commit in unknown)
        return {commit for commit, answer in known.items() if answer}
