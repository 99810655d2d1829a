"""Pairing endpoints: a request with its route, an event with its listener, a name with its template."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from cadre.base.model import Endpoint, Role
from cadre.store.view import View

Placed = tuple[str, Endpoint]
"""An endpoint with the path of its file."""
_TEMPLATES = ("html", "erb", "blade")
_TEMPLATE_ENDINGS = (".tmpl", ".gohtml", ".twig", ".ejs", ".hbs", ".pug", ".haml", ".slim", ".jbuilder")
_MOST_TIES = 4


def _url_fit(segments: Sequence[str], route_key: str, path: str) -> float:
    """How well a URL's segments fit a route that `path` declares, compared from the right; 0 if not at all.

    Either may lack a prefix that another file adds, so the names of the route's folders count too.
    """
    route = [*filter(None, route_key.split("/"))]
    pairs = list(zip(reversed(segments), reversed(route), strict=False))
    if any(given != declared and declared != "*" for given, declared in pairs):
        return 0
    words = sum(given == declared != "*" for given, declared in pairs)
    prefix = segments[: len(segments) - len(pairs)]
    in_path = [part != "*" and part.rstrip("s").replace("-", "_") in path.lower() for part in prefix]
    if not (words or in_path[-1:] == [True]):
        return 0
    parameters = sum(given != declared for given, declared in pairs)
    return max(4 + 2 * words + sum(in_path) - 1.1 * parameters - 0.5 * abs(len(segments) - len(route)), 0.1)


def _methods_agree(asked: str, offered: str) -> bool:
    return not asked or not offered or asked == offered or {asked, offered} == {"PUT", "PATCH"}


def route_fit(request: Endpoint, route: Endpoint, path: str) -> float:
    """How well a request, or a route's name, fits a route that `path` declares; 0 if not at all."""
    if not _methods_agree(request.method, route.method):
        return 0
    if request.channel != "http":
        return request.key == route.key
    return _url_fit(request.key.split("/"), route.key, path)


def _lookup_key(endpoint: Endpoint) -> str:
    """What endpoints are grouped by: a URL's last segment, or any other key in full."""
    return endpoint.key.rpartition("/")[2] if endpoint.channel == "http" else endpoint.key


class Links:
    def __init__(self, view: View) -> None:
        self._view = view
        self.of = cache(view.endpoints)
        self.all = cache(view.endpoints_on)
        self._by_key = cache(self._grouped)
        self._routes = cache(self._best_routes)

    def _grouped(self, channel: str, offers: bool) -> dict[str, list[Placed]]:
        groups: dict[str, list[Placed]] = {}
        for placed in self.all(channel, offers):
            groups.setdefault(_lookup_key(placed[1]), []).append(placed)
        return groups

    def _best_routes(self, key: str, method: str) -> list[Placed]:
        segments, routes = key.split("/"), self._by_key("http", True)
        scored = [
            (_url_fit(segments, route.key, path) + 0.05 * (route.method == method), (path, route))
            for last in {segments[-1], "*", ""}
            for path, route in routes.get(last, ())
            if _methods_agree(method, route.method) and self._view.files[path].role is not Role.TEST
        ]
        best = max((score for score, _ in scored), default=0)
        return sorted(placed for score, placed in scored if score == best >= 0.1)

    def answering(self, path: str, request: Endpoint) -> list[Placed]:
        """The offers that may answer a request made in `path`. Empty if too many fit equally well."""
        if request.channel == "http":
            offers = self._routes(request.key, request.method)
        else:
            offers = [
                (other, offer)
                for other, offer in self._by_key(request.channel, True).get(request.key, ())
                if _methods_agree(request.method, offer.method)
                if self._view.files[other].role is not Role.TEST or other == path
            ]
        if request.channel == "event" and path.endswith((".vue", ".svelte")):
            # A component's events go to the files that use the component.
            name = path.rpartition("/")[2].rpartition(".")[0]
            users = {user for user, _ in self._view.edges_to([path])} | self._view.holders(f"{name.lower()}_")
            offers = [(other, offer) for other, offer in offers if other in users and other != path]
        return offers if len(offers) <= _MOST_TIES else []

    def asking(self, path: str, offer: Endpoint) -> Iterator[tuple[Placed, bool]]:
        """The requests that an offer may answer, each with whether it is sure to."""
        requests, key = self._by_key(offer.channel, False), _lookup_key(offer)
        for placed in self.all("http", False) if key in ("*", "") else requests.get(key, ()):
            may_fit = offer.channel != "http" or route_fit(placed[1], offer, path)
            if may_fit and (path, offer) in (offers := self.answering(*placed)):
                yield placed, len(offers) == 1 or offer.channel == "event"

    def _template_files(self) -> dict[str, list[str]]:
        """The paths of the templates by `template_name`."""
        by_name: dict[str, list[str]] = {}
        for path, info in self._view.files.items():
            if info.language in _TEMPLATES or path.endswith(_TEMPLATE_ENDINGS) or "/templates/" in path:
                by_name.setdefault(template_name(path), []).append(path)
        return by_name

    def templates(self, path: str, name: str) -> list[str]:
        """The templates that `path` may mean by a name: `shop/cart.html`, Laravel's `shop.cart` or Rails' `cart`."""
        spelled = name.replace(".", "/") if path.endswith(".php") else name
        folder = f"/{spelled}".rpartition("/")[0]
        files = self._view.remember("templates", self._template_files).get(template_name(spelled), ())
        files = [file for file in files if f"/{file}".rpartition("/")[0].endswith(folder)]
        files = [file for file in files if file.endswith(name)] or files
        nearest = re.sub(r"controllers(/.*)_controller\.rb$", r"views\1/", path).rpartition("/")[0]
        files = [file for file in files if file.rpartition("/")[0] == nearest] or files
        return files if len(files) <= _MOST_TIES else []


def template_name(path: str) -> str:
    """A template's file name without its suffixes and a partial's underscore."""
    return path.rpartition("/")[2].partition(".")[0].removeprefix("_")
