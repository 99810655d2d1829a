"""Which end answers which: a request and its route, an event and its listener, a name and its template."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from cadre.base.model import Endpoint, Role
from cadre.store.view import View

Placed = tuple[str, Endpoint]
"""With its file."""
_TEMPLATES = ("html", "erb", "blade")
_TEMPLATE_ENDINGS = (".tmpl", ".gohtml", ".twig", ".ejs", ".hbs", ".pug", ".haml", ".slim", ".jbuilder")
_MOST_TIES = 4


def _fit(asked: Sequence[str], route: Sequence[str], path: str) -> float:
    """How well a request fits a route, from the right; 0 if not at all.

    Either may lack a prefix that another file adds, so the names of the route's folders count too.
    """
    shared = min(len(asked), len(route))
    pairs = list(zip(asked[len(asked) - shared :], route[len(route) - shared :], strict=True))
    if any(own != other and other != "*" for own, other in pairs):
        return 0
    words = sum(own == other != "*" for own, other in pairs)
    before = asked[: len(asked) - shared]
    in_path = [each != "*" and each.rstrip("s").replace("-", "_") in path.lower() for each in before]
    if not (words or in_path[-1:] == [True]):
        return 0
    filled = sum(own != other for own, other in pairs)
    return max(4 + 2 * words + sum(in_path) - 1.1 * filled - 0.5 * abs(len(asked) - len(route)), 0.1)


def _methods_agree(asked: str, offered: str) -> bool:
    return not asked or not offered or asked == offered or {asked, offered} == {"PUT", "PATCH"}


def route_fit(asked: Endpoint, route: Endpoint, path: str) -> float:
    """How well a request, or a route's name, fits a route that `path` declares; 0 if not at all."""
    if not _methods_agree(asked.method, route.method):
        return 0
    if asked.channel != "http":
        return asked.key == route.key
    return _fit(asked.key.split("/"), [*filter(None, route.key.split("/"))], path)


class Links:
    def __init__(self, view: View) -> None:
        self._view = view
        self.of = cache(view.endpoints)
        self.all = cache(view.endpoints_on)
        self._by_key = cache(self._grouped)
        self._routes = cache(self._best_routes)

    def _grouped(self, channel: str, offers: bool) -> dict[str, list[Placed]]:
        """A URL is filed under its last segment."""
        found: dict[str, list[Placed]] = {}
        for placed in self.all(channel, offers):
            key = placed[1].key
            found.setdefault(key.rpartition("/")[2] if channel == "http" else key, []).append(placed)
        return found

    def _best_routes(self, key: str, method: str) -> list[Placed]:
        asked, routes = key.split("/"), self._by_key("http", True)
        scored = [
            (
                _fit(asked, [*filter(None, route.key.split("/"))], path) + 0.05 * (route.method == method),
                (path, route),
            )
            for last in {asked[-1], "*", ""}
            for path, route in routes.get(last, ())
            if _methods_agree(method, route.method) and self._view.files[path].role is not Role.TEST
        ]
        best = max((score for score, _ in scored), default=0)
        return sorted(placed for score, placed in scored if score == best >= 0.1)

    def answering(self, path: str, asked: Endpoint) -> list[Placed]:
        """Several mean that it is one of them. Nothing, where too many would fit."""
        if asked.channel == "http":
            found = self._routes(asked.key, asked.method)
        else:
            found = self._by_key(asked.channel, True).get(asked.key, [])
            found = [each for each in found if _methods_agree(asked.method, each[1].method)]
            found = [
                each for each in found if self._view.files[each[0]].role is not Role.TEST or each[0] == path
            ]
        if asked.channel == "event" and path.endswith((".vue", ".svelte")):
            # A component's events go to those that use it.
            users = {user for user, _ in self._view.edges_to([path])}
            name = path.rpartition("/")[2].rpartition(".")[0]
            holders = users | self._view.holders(f"{name.lower()}_")
            found = [each for each in found if each[0] in holders and each[0] != path]
        return found if len(found) <= _MOST_TIES else []

    def asking(self, path: str, offer: Endpoint) -> Iterator[tuple[Placed, bool]]:
        """With whether nothing else answers it."""
        asks = self._by_key(offer.channel, False)
        last = offer.key.rpartition("/")[2] if offer.channel == "http" else offer.key
        for placed in self.all("http", False) if last in ("*", "") else asks.get(last, ()):
            may_fit = offer.channel != "http" or route_fit(placed[1], offer, path)
            if may_fit and (path, offer) in (found := self.answering(*placed)):
                yield placed, len(found) == 1 or offer.channel == "event"

    def _template_files(self) -> dict[str, list[str]]:
        """By file name, without its endings and a partial's underscore."""
        found: dict[str, list[str]] = {}
        for path, info in self._view.files.items():
            if info.language in _TEMPLATES or path.endswith(_TEMPLATE_ENDINGS) or "/templates/" in path:
                found.setdefault(template_name(path), []).append(path)
        return found

    def templates(self, path: str, name: str) -> list[str]:
        """`shop/cart.html`, Laravel's `shop.cart`, or Rails' `cart` beside the file that asks."""
        spelled = name.replace(".", "/") if path.endswith(".php") else name
        folder = f"/{spelled}".rpartition("/")[0]
        by_name = self._view.remember("templates", self._template_files)
        found = [
            each
            for each in by_name.get(template_name(spelled), ())
            if f"/{each}".rpartition("/")[0].endswith(folder)
        ]
        found = [each for each in found if each.endswith(name)] or found
        own = re.sub(r"controllers(/.*)_controller\.rb$", r"views\1/", path).rpartition("/")[0]
        found = [each for each in found if each.rpartition("/")[0] == own] or found
        return found if len(found) <= _MOST_TIES else []


def template_name(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0].removeprefix("_")
