"""Finds requests for routes that the change removed, and new requests for routes that do not exist."""

import re
from collections.abc import Iterator, Sequence

from cadre.base.model import Endpoint, Role
from cadre.base.text.paths import shown
from cadre.base.text.patterns import lazy_pattern
from cadre.features.review.change import Change, Mention
from cadre.features.review.dangling import old_line_numbers
from cadre.features.review.finding import DOES_NOT_FIT, LEFT_BEHIND, Finding, Location
from cadre.graph.diffs.change import FileChange, Version
from cadre.graph.links import route_fit
from cadre.syntax.endpoints import endpoints

# A request gives a route's path on the channel "http", and a route's name on the channel "route".
_CHANNELS = ("http", "route")
# The second argument of `links.all`, which selects one end of the links.
_ROUTES, _REQUESTS = True, False
_ROUTES_OF_A_LIBRARY = lazy_pattern(
    r"^\s*(use_\w+|\w+_for|\w+(\.|::)routes\()|\binclude\([\"']", re.MULTILINE
)
_LINK = lazy_pattern(r"link_to|redirect_to|url:|href|button_to")
_ASSET_HELPER = lazy_pattern(r"(image|asset|font)_(path|url)")
_ROUTER_OF_A_CLIENT = lazy_pattern(r"<Route\b|\b(component|element): ")
_ANY_SEGMENT = r"[^/\s\"'`]+"
# Routers and libraries make up such names, so no line of the project declares them.
_MADE_BY_A_LIBRARY = lazy_pattern(
    r"-(list|detail)$|\.(index|show|create|store|edit|update|destroy)$"
    r"|^(filament\.|livewire\.|rails_|password|log(in|out)$|account_)|_(changelist|change|add|index)$"
)


def _declared_routes(version: Version) -> list[Endpoint]:
    ends = endpoints(version.path, version.parsed.language, "\n".join(version.lines), version.parsed.comments)
    return [end for end in ends if end.offers and end.channel in _CHANNELS]


def _label(route: Endpoint) -> str:
    return f"{route.method} /{route.key}".strip() if route.channel == "http" else route.key


def _is_answered(change: Change, request: Endpoint) -> bool:
    routes = change.graph.links.all(request.channel, _ROUTES)
    return any(route_fit(request, route, path) for path, route in routes)


def _was_meant_for(request: Endpoint, route: Endpoint, path: str) -> bool:
    """Whether a request fits a route. A shorter URL with the route's own first segment is another route's."""
    asked, declared = request.key.split("/"), route.key.split("/")
    return bool(route_fit(request, route, path)) and not (
        asked[0] == declared[0] != "*" and len(asked) < len(declared)
    )


def _lost_requests(change: Change, file: FileChange, route: Endpoint) -> Iterator[Location]:
    """The requests that a removed route answered, and that no route answers now."""
    for path, request in change.graph.links.all(route.channel, _REQUESTS):
        if _was_meant_for(request, route, file.old.path) and not _is_answered(change, request):
            place = Location(path, request.line)
            # A new test may check that the route is gone.
            is_new_test = change.role(path) is Role.TEST and change.is_added(place)
            if change.line(place).lstrip().startswith(("{#", "<%#", "<!--")):
                continue  # The request is commented out.
            if not is_new_test and change.is_kept_current(path) and not _is_ruby_name(change, path, request):
                yield place


def _is_ruby_name(change: Change, path: str, request: Endpoint) -> bool:
    """Whether what looks like a Rails route helper, such as `file_path`, is a variable or a method of the project."""
    file, names = change.graph.file(path), (f"{request.key}_path", f"{request.key}_url")
    return file.family == "ruby" and any(
        file.table.declarations(name) or change.graph.modules.definers(name) for name in names
    )


def _declares_a_page(change: Change, mention: Mention) -> bool:
    """Whether the router of a web client has a page at the path, so that other text may be about that page."""
    is_a_path = re.search(r"""\bpath(=|: )["']$""", mention.match.string[: mention.match.start()])
    return bool(is_a_path and _ROUTER_OF_A_CLIENT.search(change.text(mention.location.path)))


def _mentions(change: Change, route: Endpoint) -> Iterator[Location]:
    """The places where text spells out the path of a route."""
    segments = route.key.split("/")
    words = [segment for segment in segments if segment != "*"]
    if route.channel != "http" or not words or segments[0] == "*":
        return
    spelled = "/".join(_ANY_SEGMENT if segment == "*" else re.escape(segment) for segment in segments)
    # The path must not be the end of a file's path, or of another site's address.
    start = r"(?:(?<![\w./~*}-])|(?<=/api)|(?<=/v\d)|(?<=:\d{4})|(?<=localhost)|(?<=\}))"
    pattern = re.compile(rf"{start}/{spelled}(?![\w-]|[./][\w{{:$*<\[])")
    mentions = list(change.occurrences(pattern, change.files_with(" ".join(words))))
    # A link in a doc leads to another page of the docs.
    mentions = [
        mention for mention in mentions if not mention.match.string.endswith("](", 0, mention.match.start())
    ]
    if not any(_declares_a_page(change, mention) for mention in mentions):
        yield from (mention.location for mention in mentions if not change.is_deliberate(mention))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z\d]+", text.lower()))


def _is_declared_anew(file: FileChange, route: Endpoint, added: Sequence[Endpoint]) -> bool:
    """Whether a route only changed its case, gained an optional part, or moved where cf does not read it."""
    added_text = " ".join(file.new.lines[number - 1] for number in file.new.code_line_numbers(file.added))
    if route.channel != "http":
        scopes = re.findall(r"""\bscope\b[^=]*?\bas(?::| =>) [:"'](\w+)""", added_text)
        if any(new.key.endswith(".") and route.key.startswith(new.key) for new in added):
            return True  # Laravel puts the name of a group before those of its routes.
        if _MADE_BY_A_LIBRARY.search(route.key) and re.search(r"\.register\(|[rR]esource\(", added_text):
            return True
        return route.key in scopes or any(route.key.startswith(f"{scope}_") for scope in scopes)
    # A new last segment such as `/:id?` may be left out.
    optional = {
        new.key.removesuffix("/*")
        for new in added
        if re.search(r"""\?\}?["'`]""", file.new.lines[new.line - 1])
    }
    if route.key in optional or any(new.key.lower() == route.key.lower() for new in added):
        return True
    has_a_longer_path = any(_words(route.key) <= _words(new.key) for new in added)
    return _words(route.key) <= _words(added_text) and not has_a_longer_path


def _is_only_unread(file: FileChange, route: Endpoint, added: Sequence[Endpoint]) -> bool:
    """Whether a route is still written in its file, in a form that cf does not read, such as behind a wrapper."""
    literal = re.search(
        r"""(["'`])[\w/][^"'`]+\1""", " ".join(file.old.lines[route.line - 1 : route.line + 1])
    )
    # A route that is read under another prefix or method keeps its literal too.
    is_read = any(new.key.rpartition("/")[2] == route.key.rpartition("/")[2] for new in added)
    if not literal or is_read or route.channel != "http" or route.line not in file.removed:
        return False
    old, new = (
        sum(
            literal[0] in side.lines[number - 1]
            for number in side.code_line_numbers(range(1, len(side.lines) + 1))
        )
        for side in (file.old, file.new)
    )
    return new >= old


def _has_moved_away(change: Change, file: FileChange, route: Endpoint) -> bool:
    """Whether another source file now spells out the path, on a new line that is no request for it."""
    # The start of the path may have become the prefix under which the other file is mounted.
    mounts = re.findall(
        r"""["']/([\w/-]+)["']""", " ".join(file.new.lines[number - 1] for number in file.added)
    )
    keys = {route.key, *(route.key.removeprefix(mount).lstrip("/") for mount in mounts)}
    spelled = "|".join(re.escape(key).replace(re.escape("*"), "[^/]+") for key in keys)
    path_literal = re.compile(rf"""["'`]/({spelled})["'`]""")
    for other in change.files:
        if other.role is Role.SOURCE and other.path != file.path and route.channel == "http":
            # With a router of any name, `books.get("/new")` reads like a request.
            ends = () if "Router(" in other.new.plain else change.view.endpoints(other.path)
            requests = {request.line for request in ends if not request.offers}
            if any(
                path_literal.search(other.new.lines[number - 1]) for number in set(other.added) - requests
            ):
                return True
    return False


def _are_served_elsewhere(change: Change, file: FileChange, routes: Sequence[Endpoint]) -> bool:
    """Whether a deleted file was one of two that served these paths. The other may list them in a plain table."""
    literals = {f'"/{route.key}",' for route in routes if route.channel == "http" and route.key}
    return file.status == "deleted" and any(
        line.strip() in literals
        for literal in literals
        for path in change.files_with(literal)
        if change.role(path) is Role.SOURCE and change.view.files[path].language == file.language
        for line in change.lines(path)
    )


def _fate(file: FileChange, route: Endpoint, added: Sequence[Endpoint]) -> str:
    """What became of a route, for a message. It was renamed if exactly one route of its kind took its line."""
    same_kind = [new for new in added if (new.channel, new.method) == (route.channel, route.method)]
    successors = [new for new in same_kind if route.line in old_line_numbers(file, new.line)]
    return f"became `{_label(successors[0])}` in" if len(successors) == 1 else "was removed from"


def removed_routes(change: Change) -> Iterator[Finding]:
    for file in change.files:
        if file.role is not Role.SOURCE or not file.removed or not (old := _declared_routes(file.old)):
            continue
        if _are_served_elsewhere(change, file, old):
            continue
        new = _declared_routes(file.new)
        if not new and not any(route.line in file.removed for route in old):
            continue  # The routes are all still there. Only the import by which cf knew the framework has gone.
        added = [route for route in new if route.key not in {before.key for before in old}]
        had, kept = ({(route.channel, route.key, route.method) for route in side} for side in (old, new))
        unseen = [route for route in new if (route.channel, route.key, route.method) not in had]
        for route in (route for route in old if (route.channel, route.key, route.method) not in kept):
            request = route._replace(offers=False)
            if (
                _is_answered(change, request)
                or _is_declared_anew(file, route, added)
                or _is_only_unread(file, route, unseen)
                or _has_moved_away(change, file, route)
            ):
                continue
            places = list(_lost_requests(change, file, route))
            if not _is_answered(change, request._replace(method="")):
                places += _mentions(change, route)
            if places:
                fate = _fate(file, route, added)
                message = f"The route `{_label(route)}` {fate} {shown(file.path)}, and is still used here."
                subject = "" if fate.startswith("became") else _label(route)
                yield Finding(LEFT_BEHIND, message, change.in_order(places), cause=file.path, subject=subject)


def _may_come_from_a_library(change: Change, request: Endpoint) -> bool:
    """Whether a macro such as `devise_for` or `include("app.urls")` may add the route, for a noun of its own."""
    routes = change.graph.links.all("route", _ROUTES)
    has_macro = any(_ROUTES_OF_A_LIBRARY.search(change.text(path)) for path in {path for path, _ in routes})
    noun = re.split(r"[_.-]", request.key)[-1].rstrip("s")
    return has_macro and not any(noun in re.split(r"s?(?:[_.-]|$)", route.key) for _, route in routes)


def _may_be_nested(change: Change, path: str, request: Endpoint) -> bool:
    """Whether Rails may build a route's name from a resource and a quoted action inside it, as in `story_hide`."""
    action = re.compile(
        rf"""\b(get|post|put|patch|delete) ["':]{re.escape(request.key.rpartition("_")[2])}\b"""
    )
    route_files = {route_file for route_file, _ in change.graph.links.all("route", _ROUTES)}
    return change.graph.file(path).family == "ruby" and any(change.occurrences(action, route_files))


def _is_in_a_group(change: Change, request: Endpoint) -> bool:
    """Whether Laravel may build a route's name from that of a group, which ends in a dot, and that of a route."""
    names = {route.key for _, route in change.graph.links.all("route", _ROUTES)}
    return any(name.endswith(".") and request.key.startswith(name) for name in names) and any(
        request.key.endswith(f".{name}") for name in names
    )


def _is_in_a_foreign_namespace(change: Change, line: str, request: Endpoint) -> bool:
    """Whether a route's name follows a namespace, as in `admin:index`, that no `app_name` of the project declares."""
    if not (namespace := re.search(rf"([\w-]*):{re.escape(request.key)}", line)):
        return False
    declared = re.compile(rf"""^app_name = ["']{namespace[1]}["']""", re.MULTILINE)
    return not any(declared.search(change.text(path)) for path in change.holders("app_name"))


def _is_for_this_project(change: Change, path: str, request: Endpoint) -> bool:
    """Whether a request seems meant for a route of this project, and not for another server or a library."""
    links, line = change.graph.links, change.line(Location(path, request.line))
    if request.channel == "http":
        prefix = request.key.partition("/")[0]
        is_declared = any(route.key.partition("/")[0] == prefix for _, route in links.all("http", _ROUTES))
        in_file = [other for other_path, other in links.all("http", _REQUESTS) if other_path == path]
        siblings = [other for other in in_file if other.key.partition("/")[0] == prefix]
        is_known_prefix = is_declared or any(_is_answered(change, sibling) for sibling in siblings)
        return is_known_prefix and "://" not in line and prefix != "*"
    if request.key and (_is_in_a_foreign_namespace(change, line, request) or not links.all("route", _ROUTES)):
        return False
    if change.graph.file(path).family == "ruby" and (not _LINK.search(line) or _ASSET_HELPER.search(line)):
        return False
    return not (_may_come_from_a_library(change, request) or _may_be_nested(change, path, request))


def _is_unknown(change: Change, path: str, request: Endpoint) -> bool:
    """Whether no route answers a request, and no older request, other line or file path has its last word.

    The search for the word is needed because routes can be declared in ways that cf does not read.
    """
    if _is_answered(change, request) or _MADE_BY_A_LIBRARY.search(request.key):
        return False
    if _is_ruby_name(change, path, request) or _is_in_a_group(change, request):
        return False
    if not _is_for_this_project(change, path, request):
        return False
    word = request.key.rstrip("/*").rpartition("/")[2] if request.channel == "http" else request.key
    requests = change.graph.links.all(request.channel, _REQUESTS)
    places = {Location(other_path, other.line) for other_path, other in requests if other.key == request.key}
    searched = [
        other for other in change.files_with(word) if change.role(other) in (Role.SOURCE, Role.CONFIG)
    ]
    mentions = change.occurrences(re.compile(rf"""(?<=[/"':]){re.escape(word)}(?![\w-])"""), searched)
    return (
        all(map(change.is_added, places))
        and all(mention.location in places for mention in mentions)
        and not any(f"/{word}" in other for other in change.holders(word))
    )


def _are_routes_known(change: Change, path: str, request: Endpoint) -> bool:
    """Whether the older requests all find their routes, which shows that cf reads how this project declares them.

    The requests in the same file decide. If it has none, those of all source files do, and the URL must have no host.
    """
    older = [
        (other_path, other)
        for other_path, other in change.graph.links.all(request.channel, _REQUESTS)
        if change.role(other_path) is Role.SOURCE and not change.is_added(Location(other_path, other.line))
    ]
    in_file = [(other_path, other) for other_path, other in older if other_path == path]
    line = change.line(Location(path, request.line))
    has_no_host = request.channel != "http" or re.search(r"""["'`]/""", line)
    can_tell = bool(re.fullmatch(r"[\w*/.:-]+", request.key) and (in_file or has_no_host))
    return can_tell and all(_is_answered(change, other) for _, other in in_file or older)


def unknown_routes(change: Change) -> Iterator[Finding]:
    unknown: dict[tuple[str, bool], list[Location]] = {}
    for path in (file.path for file in change.files if file.role is Role.SOURCE):
        for request in (end for end in change.view.endpoints(path) if not end.offers):
            place = Location(path, request.line)
            if request.channel in _CHANNELS and change.is_added(place) and _is_unknown(change, path, request):
                is_certain = _are_routes_known(change, path, request)
                unknown.setdefault((_label(request), is_certain), []).append(place)
    for (label, is_certain), places in unknown.items():
        message = f"No route answers `{label}`."
        if not is_certain:
            message += " It may be another server's, or be declared in a way that cf does not read."
        yield Finding(DOES_NOT_FIT, message, places, is_certain)
