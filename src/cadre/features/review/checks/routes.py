"""Routes that are gone and still asked for, and new requests for routes that do not exist."""

import re
from collections.abc import Iterator, Sequence

from cadre.base.model import Endpoint, Role
from cadre.base.text.paths import shown
from cadre.features.review.change import Change
from cadre.features.review.finding import DOES_NOT_FIT, LEFT_BEHIND, Finding, Location
from cadre.graph.diffs.change import FileChange, Version
from cadre.graph.links import route_fit
from cadre.syntax.endpoints import endpoints

_CHANNELS = ("http", "route")
_ROUTES_OF_A_LIBRARY = re.compile(r"^\s*(use_\w+|\w+_for|\w+(\.|::)routes\()|\binclude\([\"']", re.MULTILINE)
_ANY_SEGMENT = r"[^/\s\"'`]+"
# Routers and libraries make up such names, so no line of the project declares them.
_MADE_BY_A_LIBRARY = re.compile(
    r"-(list|detail)$|\.(index|show|create|store|edit|update|destroy)$|^(rails_|password|log(in|out)$|account_)|_(changelist|change|add|index)$"
)


def _routes(version: Version) -> list[Endpoint]:
    found = endpoints(
        version.path, version.parsed.language, "\n".join(version.lines), version.parsed.comments
    )
    return [route for route in found if route.offers and route.channel in _CHANNELS]


def _label(route: Endpoint) -> str:
    return f"{route.method} /{route.key}".strip() if route.channel == "http" else route.key


def _is_answered(change: Change, path: str, asked: Endpoint) -> bool:
    return any(route_fit(asked, route, other) for other, route in change.graph.links.all(asked.channel, True))


def _lost_requests(change: Change, file: FileChange, route: Endpoint) -> Iterator[Location]:
    for path, asked in change.graph.links.all(route.channel, False):
        is_lost = route_fit(asked, route, file.old.path) and not _is_answered(change, path, asked)
        place = Location(path, asked.line)
        # A new test may check that the route is gone.
        is_new_test = change.role(path) is Role.TEST and change.is_added(place)
        if (
            is_lost
            and not is_new_test
            and change.is_kept_current(path)
            and not _is_ruby_name(change, path, asked)
        ):
            yield place


def _is_ruby_name(change: Change, path: str, asked: Endpoint) -> bool:
    """`file_path` may be a variable or a method, and not the helper of a route."""
    file, names = change.graph.file(path), (f"{asked.key}_path", f"{asked.key}_url")
    return file.family == "ruby" and any(
        file.table.declarations(name) or change.graph.modules.definers(name) for name in names
    )


def _mentions(change: Change, route: Endpoint) -> Iterator[Location]:
    """Where text spells out the path, and no route that is left fits what it spells."""
    segments = route.key.split("/")
    words = [segment for segment in segments if segment != "*"]
    if route.channel != "http" or not words or segments[0] == "*":
        return
    spelled = "/".join(_ANY_SEGMENT if segment == "*" else re.escape(segment) for segment in segments)
    # Behind the path of a file, or another site's address, it is not this route.
    start = r"(?:(?<![\w./~*}-])|(?<=/api)|(?<=/v\d)|(?<=:\d{4})|(?<=localhost)|(?<=\}))"
    pattern = re.compile(rf"{start}/{spelled}(?![\w-]|[./][\w{{:$*<\[])")
    for mention in change.occurrences(pattern, change.files_with(" ".join(words))):
        if not change.is_deliberate(mention):
            yield mention.location


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z\d]+", text.lower()))


def _is_declared_anew(file: FileChange, route: Endpoint, added: Sequence[Endpoint]) -> bool:
    """Whether a path has only changed its case, or has moved into a table that is not read as routes."""
    if route.channel != "http":
        return False
    if any(new.key.lower() == route.key.lower() for new in added):
        return True
    added_text = " ".join(file.new.lines[number - 1] for number in file.added)
    has_a_longer_path = any(_words(route.key) <= _words(new.key) for new in added)
    return _words(route.key) <= _words(added_text) and not has_a_longer_path


def removed_routes(change: Change) -> Iterator[Finding]:
    for file in change.files:
        if file.role is not Role.SOURCE or not file.removed or not (old := _routes(file.old)):
            continue
        new = _routes(file.new)
        added = [route for route in new if route.key not in {before.key for before in old}]
        for route in old:
            if any(kept[:3] == route[:3] and kept.method == route.method for kept in new):
                continue
            as_request = route._replace(offers=False)
            if _is_answered(change, file.path, as_request) or _is_declared_anew(file, route, added):
                continue
            places = list(_lost_requests(change, file, route))
            if not _is_answered(change, file.path, as_request._replace(method="")):
                places += _mentions(change, route)
            if places:
                lines = [
                    line for hunk in file.hunks if route.line in hunk.removed for line in hunk.added
                ] or [route.line]
                heirs = [
                    heir
                    for heir in added
                    if heir.line in lines and (heir.channel, heir.method) == (route.channel, route.method)
                ]
                fate = f"became `{_label(heirs[0])}` in" if len(heirs) == 1 else "was removed from"
                message = f"The route `{_label(route)}` {fate} {shown(file.path)}, and is still used here."
                yield Finding(LEFT_BEHIND, message, change.in_order(places), cause=file.path)


def _may_come_from_a_library(change: Change, asked: Endpoint) -> bool:
    """`devise_for` or `include("app.urls")` can add routes that are not read, for nouns of their own."""
    routes = change.graph.links.all("route", True)
    has_macro = any(
        _ROUTES_OF_A_LIBRARY.search(change.graph.modules.text(path)) for path in {path for path, _ in routes}
    )
    noun = re.split(r"[_.-]", asked.key)[-1].rstrip("s")
    return has_macro and not any(noun in re.split(r"s?(?:[_.-]|$)", route.key) for _, route in routes)


def _is_unknown(change: Change, path: str, asked: Endpoint) -> bool:
    """Only if no older line and no path has one of its words, as routes can be declared in ways that are not read."""
    if (
        _is_answered(change, path, asked)
        or _MADE_BY_A_LIBRARY.search(asked.key)
        or _is_ruby_name(change, path, asked)
    ):
        return False
    links, line = change.graph.links, change.line(Location(path, asked.line))
    if asked.channel == "http":
        start, word = asked.key.partition("/")[0], asked.key.rstrip("/*").rpartition("/")[2]
        siblings = [
            other
            for other_path, other in links.all("http", False)
            if other.key.partition("/")[0] == start and other_path == path
        ]
        offered = {route.key.partition("/")[0] for _, route in links.all("http", True)}
        is_ours = start in offered or any(_is_answered(change, path, other) for other in siblings)
        if not is_ours or "://" in line or start == "*":
            return False
    elif (word := asked.key) and (f":{word}" in line or not links.all("route", True)):
        return False
    is_ruby_helper = change.graph.file(path).family == "ruby" and asked.channel == "route"
    is_link = re.search(r"link_to|redirect_to|url:|href|button_to", line) and not re.search(
        r"(image|asset|font)_(path|url)", line
    )
    if is_ruby_helper and not is_link:
        return False
    if asked.channel == "route" and _may_come_from_a_library(change, asked):
        return False
    asking = {
        (other_path, other.line)
        for other_path, other in links.all(asked.channel, False)
        if other.key == asked.key
    }
    pattern = re.compile(rf"""(?<=[/"':]){re.escape(word)}(?![\w-])""")
    elsewhere = (
        mention.location
        for mention in change.occurrences(
            pattern,
            [other for other in change.files_with(word) if change.role(other) in (Role.SOURCE, Role.CONFIG)],
        )
    )
    is_old = any(not change.is_added(Location(*place)) for place in asking)
    return (
        not is_old
        and asking.issuperset(elsewhere)
        and not any(f"/{word}" in other for other in change.holders(word))
    )


def _are_routes_known(change: Change, path: str, asked: Endpoint) -> bool:
    """Whether the older requests all find their routes, which shows that cf reads how this project declares them.

    Those of the same file decide. If it has none, those of all source files do, and the path must have no host.
    """
    older = [
        (other_path, other)
        for other_path, other in change.graph.links.all(asked.channel, False)
        if change.role(other_path) is Role.SOURCE and not change.is_added(Location(other_path, other.line))
    ]
    in_file = [request for request in older if request[0] == path]
    has_no_host = asked.channel != "http" or re.search(r"""["'`]/""", change.line(Location(path, asked.line)))
    is_plain = re.fullmatch(r"[\w*/.:-]+", asked.key)
    return bool(is_plain and (in_file or has_no_host)) and all(
        _is_answered(change, *request) for request in in_file or older
    )


def unknown_routes(change: Change) -> Iterator[Finding]:
    unknown: dict[tuple[str, bool], list[Location]] = {}
    for file in change.files:
        for asked in change.view.endpoints(file.path) if file.role is Role.SOURCE else ():
            is_new = (
                not asked.offers
                and asked.channel in _CHANNELS
                and asked.line in change.added_lines(file.path)
            )
            if is_new and _is_unknown(change, file.path, asked):
                unknown.setdefault((_label(asked), _are_routes_known(change, file.path, asked)), []).append(
                    Location(file.path, asked.line)
                )
    for (label, is_certain), places in unknown.items():
        doubt = (
            ""
            if is_certain
            else " It may be another server's, or be declared in a way that cf does not read."
        )
        yield Finding(DOES_NOT_FIT, f"No route answers `{label}`.{doubt}", places, is_certain)
