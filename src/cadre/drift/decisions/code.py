"""Anchored code as it is on disk now."""

import hashlib
from collections.abc import Collection
from typing import NamedTuple

from cadre.base import workers
from cadre.base.errors import CadreError
from cadre.base.text import paths
from cadre.drift.past import Past, excerpt, spans
from cadre.graph.checkout import Checkout


class Place(NamedTuple):
    path: str
    symbol: str = ""
    """The qualified name; empty for a whole file."""

    def __str__(self) -> str:
        return paths.shown(f"{self.path}::{self.symbol}" if self.symbol else self.path)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _shapes_by_name(file: tuple[str, str]) -> dict[str, str]:
    from cadre.syntax.parse import parse
    from cadre.syntax.shape import shapes

    path, text = file
    named = spans(parse(path, text).definitions) | {"": [(1, text.count("\n") + 1)]}
    each = iter(shapes(path, text, [span for ranges in named.values() for span in ranges]))
    return {name: _digest(" ".join(sorted(next(each) for _ in ranges))) for name, ranges in named.items()}


class Code:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.past = Past(checkout)
        self._shapes: dict[str, dict[str, str]] = {}

    def version(self, path: str) -> str | None:
        """A hash of the file's content; None if there is no such file."""
        info = self.checkout.view.files.get(path)
        if info is None or info.sha256:
            return info and info.sha256[:32]
        try:
            return self.checkout.source(path).sha256[:32]
        except CadreError:
            return info.blob[:32]

    def _key(self, path: str) -> tuple[str, str, str | None]:
        return "shapes", path.rpartition("/")[2], self.version(path)

    def load(self, wanted: Collection[str]) -> None:
        """Get the shapes of these files ready, with one worker for all whose content is new."""
        new = []
        for path in (self.checkout.view.files.keys() & wanted) - self._shapes.keys():
            if (known := self.past.memo.get(self._key(path))) is not None:
                self._shapes[path] = known
            else:
                new.append((path, self.text(Place(path))))
        for (path, text), shapes in workers.each(_shapes_by_name, new):
            self._shapes[path] = {"": _digest(text)} if isinstance(shapes, workers.Crash) else shapes
        self.past.memo.put((self._key(path), self._shapes[path]) for path, _ in new)

    def shape(self, place: Place) -> str | None:
        """None if there is no such file or symbol."""
        if place.path not in self._shapes and place.path in self.checkout.view.files:
            self.load([place.path])
        return self._shapes.get(place.path, {}).get(place.symbol)

    def text(self, place: Place) -> str:
        """Masked; empty for what cannot be read as text."""
        try:
            source = self.checkout.source(place.path)
        except CadreError:
            return ""
        if not place.symbol:
            return source.text
        return excerpt(source.lines, spans(self.checkout.view.definitions(place.path)).get(place.symbol, ()))
