"""Anchored code, as it is on disk and as it was in earlier commits."""

import hashlib
import re
from collections.abc import Collection, Sequence
from functools import partial

from cadre.base import workers
from cadre.base.errors import CadreError
from cadre.base.model import Definition
from cadre.base.text.terms import whole_word
from cadre.decisions.model import Place
from cadre.drift.past import Past, Version, excerpt, spans, text_at
from cadre.git import lineage
from cadre.git.repo import Repo
from cadre.graph.files import CALLABLE_KINDS
from cadre.workspace.workspace import Workspace

_BODY = " (body)"
_DEFAULT_VALUE = re.compile(r"=\s*([^\s,)>]+)")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _after_heading(function: Definition, lines: Sequence[str]) -> int:
    """The first line after the one that closes its parameters."""
    depth = 0
    for number in range(function.line, function.end):
        depth += lines[number - 1].count("(") - lines[number - 1].count(")")
        if depth <= 0:
            return number + 1
    return function.line + 1


def _shapes_by_name(file: tuple[str, str]) -> dict[str, str]:
    from cadre.syntax.parse import parse
    from cadre.syntax.shape import shapes

    path, text = file
    definitions, lines = parse(path, text).definitions, text.split("\n")
    named = spans(definitions) | {"": [(1, len(lines))]}
    bodies = [each for each in definitions if each.kind in CALLABLE_KINDS and each.line < each.end]
    named |= spans(
        each._replace(name=each.name + _BODY, start=_after_heading(each, lines)) for each in bodies
    )
    each = iter(shapes(path, text, [span for ranges in named.values() for span in ranges]))
    found = {name: " ".join(sorted(next(each) for _ in ranges)) for name, ranges in named.items()}
    for body in bodies:
        found[body.qualified + _BODY] += " ".join(_DEFAULT_VALUE.findall(body.signature))
    return {name: _digest(shape) for name, shape in found.items()}


def _shapes_at(repo: Repo, encodings: Sequence[str], version: Version) -> tuple[str, dict[str, str]]:
    if not (content := lineage.content_at(repo, *version)):
        return "", {}
    return version_of(content), _shapes_by_name((version[1], text_at(repo, encodings, version)))


def version_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


class Code:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.past = Past(workspace)
        self._shapes: dict[str, dict[str, str]] = {}

    def version(self, path: str) -> str | None:
        """A hash of the file's content; None if there is no such file."""
        info = self.workspace.view.files.get(path)
        if info is None or info.sha256:
            return info and info.sha256[:32]
        try:
            return self.workspace.source(path).sha256[:32]
        except CadreError:
            return info.blob[:32]

    def _key(self, path: str) -> tuple[str, str, str | None]:
        return "shapes", path.rpartition("/")[2], self.version(path)

    def load(self, wanted: Collection[str]) -> None:
        """Get the shapes of these files ready, with one worker for all whose content is new."""
        new = []
        for path in (self.workspace.view.files.keys() & wanted) - self._shapes.keys():
            if (known := self.past.memo.get(self._key(path))) is not None:
                self._shapes[path] = known
            else:
                new.append((path, self.text(Place(path))))
        for (path, text), shapes in workers.each(_shapes_by_name, new):
            self._shapes[path] = {"": _digest(text)} if isinstance(shapes, workers.Crash) else shapes
        self.past.memo.put((self._key(path), self._shapes[path]) for path, _ in new)

    def load_earlier(self, versions: Collection[Version]) -> None:
        """Get `shapes_at` ready for many versions, with one worker."""
        new = [version for version in versions if self.past.memo.get(("shapes at", *version)) is None]
        read = partial(_shapes_at, self.workspace.repo, self.workspace.settings.encodings)
        self.past.memo.put(
            (("shapes at", *version), ("", {}) if isinstance(found, workers.Crash) else found)
            for version, found in workers.each(read, new)
        )

    def shapes_at(self, commit: str, path: str) -> tuple[str, dict[str, str]]:
        """The version of a file in a commit, and the shape of each of its symbols there."""
        self.load_earlier([(commit, path)])
        version, shapes = self.past.memo.get(("shapes at", commit, path))
        return version, shapes

    def defines(self, place: Place) -> bool:
        return any(each.qualified == place.symbol for each in self.workspace.view.definitions(place.path))

    def is_hidden(self, path: str) -> bool:
        return bool(self.workspace.why_withheld(path))

    def shape(self, place: Place) -> str | None:
        """None if there is no such file or symbol."""
        if place.path not in self._shapes and place.path in self.workspace.view.files:
            self.load([place.path])
        return self._shapes.get(place.path, {}).get(place.symbol)

    def behaviour(self, place: Place) -> str | None:
        """Like `shape`, but a function's modifiers and type hints do not count."""
        return self.shape(place._replace(symbol=place.symbol + _BODY)) or self.shape(place)

    def shape_if_called(self, place: Place, name: str) -> str | None:
        """The shape that a symbol would have under another name."""
        parent, dot, own = place.symbol.rpartition(".")

        def renamed() -> str:
            text = whole_word(own).sub(lambda _: name, self.text(Place(place.path)))
            return workers.one(_shapes_by_name, (place.path, text)).get(parent + dot + name, "")

        return self.past.memo.recall((*self._key(place.path), place.symbol, name), renamed) or None

    def text(self, place: Place) -> str:
        """Masked; empty for what cannot be read as text."""
        try:
            source = self.workspace.source(place.path)
        except CadreError:
            return ""
        if not place.symbol:
            return source.text
        return excerpt(source.lines, spans(self.workspace.view.definitions(place.path)).get(place.symbol, ()))
