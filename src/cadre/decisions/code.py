"""Anchored code, on disk and in earlier commits. A "shape" is a hash of code that ignores layout and comments."""

import hashlib
import re
from collections.abc import Collection, Sequence

from cadre.base import workers
from cadre.base.errors import CadreError
from cadre.base.model import Definition
from cadre.base.text.terms import whole_word
from cadre.decisions.model import Place
from cadre.drift.past import Past, Version, excerpt, spans, text_at
from cadre.git import lineage
from cadre.git.repo import Repo
from cadre.graph.code_file import CALLABLE_KINDS
from cadre.workspace.workspace import Workspace

_BODY = " (body)"
_DEFAULT_VALUE = re.compile(r"=\s*([^\s,)>]+)")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _body_start(function: Definition, lines: Sequence[str]) -> int:
    """The number of the line that follows the end of a function's parameters."""
    depth = 0
    for number in range(function.line, function.end):
        depth += lines[number - 1].count("(") - lines[number - 1].count(")")
        if depth <= 0:
            return number + 1
    return function.line + 1


def _shapes_by_name(file: tuple[str, str]) -> dict[str, str]:
    """For a (path, text) pair, the shape of each definition, of each function's body, and under "" of the file."""
    from cadre.syntax.parse import parse
    from cadre.syntax.shape import shapes

    path, text = file
    definitions, lines = parse(path, text).definitions, text.split("\n")
    named = spans(definitions) | {"": [(1, len(lines))]}
    functions = [item for item in definitions if item.kind in CALLABLE_KINDS and item.line < item.end]
    named |= spans(
        item._replace(name=item.name + _BODY, start=_body_start(item, lines)) for item in functions
    )
    span_shapes = iter(shapes(path, text, [span for ranges in named.values() for span in ranges]))
    by_name = {name: " ".join(sorted(next(span_shapes) for _ in ranges)) for name, ranges in named.items()}
    for function in functions:
        by_name[function.qualified + _BODY] += " ".join(_DEFAULT_VALUE.findall(function.signature))
    return {name: _digest(shape) for name, shape in by_name.items()}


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
        """A hash of the file's content. None if there is no such file."""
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
        """Compute the shapes of these files in advance, with one worker for all that are not cached."""
        new = []
        for path in (self.workspace.view.files.keys() & wanted) - self._shapes.keys():
            if (known := self.past.memo.get(self._key(path))) is not None:
                self._shapes[path] = known
            else:
                new.append((path, self.text(Place(path))))
        for (path, text), shapes in workers.map_unordered(_shapes_by_name, new):
            self._shapes[path] = {"": _digest(text)} if isinstance(shapes, workers.Crash) else shapes
        self.past.memo.put((self._key(path), self._shapes[path]) for path, _ in new)

    def shapes_at(self, versions: Collection[Version]) -> dict[Version, tuple[str, dict[str, str]]]:
        """For each (commit, path), the hash of the file's content and the shape of each of its symbols."""
        keys = {version: ("shapes at", *version) for version in versions}
        return self.past.recall_many(keys, lambda missing: self.past.in_worker(_shapes_at, missing, ("", {})))

    def defines(self, place: Place) -> bool:
        return any(
            definition.qualified == place.symbol for definition in self.workspace.view.definitions(place.path)
        )

    def is_hidden(self, path: str) -> bool:
        return bool(self.workspace.why_withheld(path))

    def shape(self, place: Place) -> str | None:
        """The shape of the code that is at a place now. None if there is no such file or symbol."""
        if place.path not in self._shapes and place.path in self.workspace.view.files:
            self.load([place.path])
        return self._shapes.get(place.path, {}).get(place.symbol)

    def body_shape(self, place: Place) -> str | None:
        """Like `shape`, but a function's modifiers and type hints do not count."""
        return self.shape(place._replace(symbol=place.symbol + _BODY)) or self.shape(place)

    def shape_if_called(self, place: Place, name: str) -> str | None:
        """The shape that a symbol would have under another name."""
        parent, dot, current_name = place.symbol.rpartition(".")

        def renamed() -> str:
            text = whole_word(current_name).sub(lambda _: name, self.text(Place(place.path)))
            return workers.run_one(_shapes_by_name, (place.path, text)).get(parent + dot + name, "")

        return self.past.memo.recall((*self._key(place.path), place.symbol, name), renamed) or None

    def text(self, place: Place) -> str:
        """The masked code that is at a place now. Empty if the file cannot be read as text."""
        try:
            source = self.workspace.source(place.path)
        except CadreError:
            return ""
        if not place.symbol:
            return source.text
        return excerpt(source.lines, spans(self.workspace.view.definitions(place.path)).get(place.symbol, ()))
