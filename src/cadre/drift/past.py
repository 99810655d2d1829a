"""Reading earlier commits. What a commit holds never changes, so most answers are cached in `memo.db`."""

import zlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import closing
from functools import cached_property, partial
from typing import Any, TypeVar

from cadre.base import workers
from cadre.base.model import Definition, Kind
from cadre.base.secrets.file_kinds import is_secret_path, text_kind_of
from cadre.base.secrets.masking import mask
from cadre.base.text.decoding import decode, split_lines, unix_newlines
from cadre.git import lineage
from cadre.git.lineage import PathChange
from cadre.git.repo import Repo
from cadre.graph.checkout import Checkout
from cadre.store.memo import MEMO_FILE, Memo
from cadre.syntax.manifests import task_kind, tasks

# Raise this number with any change to what is cached, or to how docs and history are read.
_MEMO_FORMAT = 10
MOST_RENAMES = 10
_LARGEST_FILE = 2 << 20

Item = TypeVar("Item")
Value = TypeVar("Value")
Version = tuple[str, str]
"""A commit and a path."""


def spans(definitions: Iterable[Definition]) -> dict[str, list[tuple[int, int]]]:
    """The line ranges of each qualified name. Overloads, or a struct and its `impl`, share one name."""
    ranges: dict[str, list[tuple[int, int]]] = {}
    for definition in definitions:
        ranges.setdefault(definition.qualified, []).append((definition.start, definition.end))
    return ranges


def excerpt(lines: Sequence[str], ranges: Iterable[tuple[int, int]]) -> str:
    return "\n".join(line for start, end in ranges for line in lines[start - 1 : end])


def named_code(path: str, text: str, definitions: Iterable[Definition]) -> dict[str, str]:
    """The text of each qualified name, make target or package script, and under "" the whole file's."""
    lines = split_lines(text)
    named = {name: excerpt(lines, ranges) for name, ranges in spans(definitions).items()}
    return {"": text} | named | (tasks(path, text) if task_kind(path) else {})


def text_at(repo: Repo, encodings: Sequence[str], version: Version) -> str:
    """A file's masked text in a commit. Empty if the file was absent, secret, binary or too large."""
    data = b"" if is_secret_path(version[1]) else lineage.content_at(repo, *version)
    decoded = decode(data, encodings) if 0 < len(data) <= _LARGEST_FILE else None
    return mask(unix_newlines(decoded.text), text_kind_of(version[1])) if decoded else ""


def _code_at(repo: Repo, encodings: Sequence[str], version: Version) -> dict[str, str]:
    """`named_code` of a file in a commit. This parses the file, so call it in a worker."""
    from cadre.syntax.parse import parse

    text = text_at(repo, encodings, version)
    return named_code(version[1], text, parse(version[1], text).definitions)


def _outline_at(repo: Repo, encodings: Sequence[str], version: Version) -> dict[str, str]:
    from cadre.syntax.parse import parse

    path, text = version[1], text_at(repo, encodings, version)
    if kind := task_kind(path):
        return dict.fromkeys(tasks(path, text), kind)
    # An `impl` has its type's name, and must not hide the type.
    definitions = sorted(parse(path, text).definitions, key=lambda definition: definition.kind != Kind.IMPL)
    return {definition.qualified: definition.kind.value for definition in definitions}


class Past:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.repo = checkout.repo

    @cached_property
    def memo(self) -> Memo:
        version = zlib.crc32(f"{_MEMO_FORMAT} {self.checkout.index.marker().format}".encode()) >> 1
        return self.checkout.enter_context(closing(Memo(self.checkout.cache_folder / MEMO_FILE, version)))

    @cached_property
    def head(self) -> str:
        """A cache key for HEAD's history, which grows when a shallow clone is deepened. Empty without any commit."""
        marker = self.checkout.index.marker()
        return marker.commit and f"{marker.commit} {marker.shallow}"

    def recall_many(
        self, keys: Mapping[Item, Sequence[object]], compute: Callable[[list[Item]], Mapping[Item, Any]]
    ) -> dict[Item, Any]:
        """The cached answer for each item. One call of `compute` supplies all the answers that are missing."""
        answers = {item: self.memo.get(key) for item, key in keys.items()}
        if missing := [item for item, answer in answers.items() if answer is None]:
            answers |= compute(missing)
            self.memo.put((keys[item], answers[item]) for item in missing)
        return answers

    def text(self, version: Version) -> str:
        return text_at(self.repo, self.checkout.settings.encodings, version)

    def in_worker(
        self, read: Callable[..., Value], versions: Collection[Version], on_crash: Value
    ) -> dict[Version, Value]:
        """`read(repo, encodings, version)` for each version. Pass many at once, as a worker is slow to start."""
        read_version = partial(read, self.repo, self.checkout.settings.encodings)
        results = workers.map_unordered(read_version, list(versions))
        return {
            version: on_crash if isinstance(value, workers.Crash) else value for version, value in results
        }

    def code(self, versions: Collection[Version]) -> dict[Version, dict[str, str]]:
        """`named_code` of each version, or an empty dict where the parser crashes. This is not cached."""
        return self.in_worker(_code_at, versions, {})

    def outlines(self, versions: Collection[Version]) -> dict[Version, dict[str, str]]:
        """For each version, the kind of each qualified name that it defines."""
        keys = {version: ("outline", *version) for version in versions}
        return self.recall_many(keys, lambda missing: self.in_worker(_outline_at, missing, {}))

    def changes(self, *commits: str) -> list[PathChange]:
        pairs = self.memo.recall(("changes", *commits), lambda: lineage.file_changes(self.repo, *commits))
        return list(map(PathChange._make, pairs))

    def last_change(self, path: str, since: str = "") -> str:
        """The newest commit after `since` that changed the path. Empty if there is none."""
        key = ("last change", self.head, path, since)
        return self.memo.recall(key, lambda: "".join(lineage.commits_touching(self.repo, [path], since, 1)))

    def follow_file(self, path: str, since: str) -> tuple[str, list[str]]:
        """Follows a file of the commit `since` through the renames that git sees.

        Returns its last path, and the files that appeared when that path vanished, as it may be one of them.
        """
        checkout = self.checkout
        for _ in range(MOST_RENAMES):
            if path in checkout.view.files or path in checkout.index.files or not self.head:
                break
            if commit := self.last_change(path, since):
                changes, untracked = self.changes(commit), list[str]()
            elif since:  # The file was renamed before it was ever committed.
                changes = self.changes(since, checkout.index.marker().commit)
                untracked = list(checkout.drift.untracked)
            else:
                return path, list(checkout.view.files)
            if not (renamed := dict(changes).get(path)):
                return path, [after for before, after in changes if not before] + untracked
            path = renamed
        return path, list(checkout.drift.untracked)

    def outside_head(self, commits: Collection[str]) -> set[str]:
        """The commits, of those given, that are only on other branches."""

        def ask_git(missing: list[str]) -> dict[str, bool]:
            outside = lineage.outside_head(self.repo, missing)
            return {commit: commit in outside for commit in missing}

        answers = self.recall_many({commit: ("outside", self.head, commit) for commit in commits}, ask_git)
        return {commit for commit, is_outside in answers.items() if is_outside}
