"""Finds the uses of a removed definition that a framework makes by its name, and that no reference leads to."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname

from cadre.base.model import Kind, Role
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.terms import whole_word
from cadre.features.review.change import Change, Context, is_compound
from cadre.features.review.finding import Location
from cadre.features.review.removals import Removal
from cadre.graph.code_file import CALLABLE_KINDS

_LISTS_FIELDS = lazy_pattern(
    r"\b(fields|list_display|list_filter|ordering|search_fields) = |\.(only|order_by|\w+_related|values\w*)\("
)


def routes_to(change: Change, removal: Removal) -> Iterator[Location]:
    """The routes that name a removed action of a controller, as `to: "orders#refund"` and `only: [:refund]` do."""
    if removal.definition.kind is not Kind.METHOD or not removal.owner.endswith("Controller"):
        return
    # Rails shows the template of an action that has no method.
    template = removal.file.old.path.replace("/controllers/", "/views/").replace(
        "_controller.rb", f"/{removal.name}."
    )
    if removal.file.language == "ruby" and any(path.startswith(template) for path in change.view.files):
        return
    for placed in change.graph.links.all("http", True):
        place = Location(placed[0], placed[1].line)
        is_named = placed[1].handler.endswith(f"#{removal.name}") and whole_word(removal.name).search(
            change.line(place)
        )
        if (
            is_named
            and removal.symbol in change.earlier.handlers(placed)
            and not change.graph.handlers(placed)
        ):
            yield place


def _requests_for_a_fixture(change: Change, removal: Removal) -> Iterator[Location]:
    """The tests that take a removed pytest fixture as a parameter. A plugin may have a fixture with a short name."""
    is_a_fixture = any("fixture" in text and "name=" not in text for text in removal.definition.decorators)
    if not is_a_fixture or not (removal.successor or is_compound(removal.name)):
        return
    home = removal.file.path
    in_reach = f"{dirname(home)}/".lstrip("/") if basename(home) == "conftest.py" else home
    paths = change.files_with(removal.name)
    if any(change.occurrences(re.compile(rf"""fixture\(.*name=["']{removal.name}["']"""), paths)):
        return
    for path in paths:
        file = change.graph.file(path)
        is_supplied = re.search(rf"""parametrize\([^@]*?\b{removal.name}\b[\w, ]*["']""", change.text(path))
        if path.startswith(in_reach) and change.role(path) is Role.TEST and not is_supplied:
            for line in (file.table.line(row.token) for row in file.table.declarations(removal.name)):
                test = next((outer for outer in file.around(line) if outer.kind in CALLABLE_KINDS), None)
                if test and test.name.startswith("test") and whole_word(removal.name).search(test.signature):
                    yield Location(path, line)


def _links_to_a_view(change: Change, removal: Removal) -> Iterator[Location]:
    """The calls such as `url_for("auth.login")`, by which Flask finds a view."""
    is_a_view = any('("/' in text.replace("'", '"') for text in removal.definition.decorators)
    if is_a_view and not re.search(rf"""["']{removal.name}["']""", removal.file.new.plain):
        for path, request in change.graph.links.all("procedure", False):
            place = Location(path, request.line)
            if request.key == removal.name and "url_for(" in change.line(place):
                yield place


def _queries_of_a_field(change: Change, removal: Removal) -> Iterator[Location]:
    """Where Django is given a model's field as the start of a lookup, or as a string in a list of fields."""
    if removal.definition.kind is not Kind.FIELD or "models." not in removal.old_code:
        return
    name = re.escape(removal.name)
    paths = [path for path in change.files_with(removal.owner) if path.endswith(".py")]
    mentions = list(change.occurrences(re.compile(rf"(?<![\w.]){name}(?=__[a-z]|\b)"), paths))
    # A query can compute a value of that name, and a serializer can declare it.
    if any(re.match(r" ?=[^=]", mention.match.string[mention.match.end() :]) for mention in mentions):
        return
    for mention in mentions:
        before, after = (
            mention.match.string[: mention.match.start()],
            mention.match.string[mention.match.end() :],
        )
        is_listed = (
            mention.context is Context.STRING and before.endswith(("'", '"', "-")) and after[:1] in "'\""
        )
        if re.match(r"__\w+=", after) or (is_listed and _LISTS_FIELDS.search(before)):
            yield mention.location


def _runs_of_a_test(change: Change, removal: Removal) -> Iterator[Location]:
    """The commands that pick a test of Go by its name. They pass without running anything."""
    if not removal.name.startswith(("Test", "Fuzz", "Benchmark", "Example")):
        return
    picks_it = re.compile(rf"-(run|fuzz|bench)[= ]\W*{re.escape(removal.name)}\b")
    # The argument is a pattern, which may also match the start of a new name.
    if not (removal.successor and removal.successor.name.startswith(removal.name)):
        mentions = change.occurrences(picks_it, change.files_with(removal.name))
        yield from (mention.location for mention in mentions if not change.is_deliberate(mention))


_SEARCHES_BY_LANGUAGE = {
    "python": (_requests_for_a_fixture, _links_to_a_view, _queries_of_a_field),
    "go": (_runs_of_a_test,),
}


def framework_uses(change: Change, removal: Removal) -> list[Location]:
    """Call this only if nothing else has the removed name."""
    searches = _SEARCHES_BY_LANGUAGE.get(removal.file.language, ())
    return [place for search in searches for place in search(change, removal)]
