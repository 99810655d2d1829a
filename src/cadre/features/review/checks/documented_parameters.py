"""Left behind: a function lost a parameter, and its own doc comment still describes that parameter."""

import re
from collections.abc import Iterator

from cadre.base.model import Definition
from cadre.features.review.arguments import parameter_name
from cadre.features.review.change import Change, Context
from cadre.features.review.finding import LEFT_BEHIND, Finding, Location, names_listed
from cadre.features.review.redeclarations import Redeclaration, redeclarations
from cadre.graph.diffs.signatures import parameter_list
from cadre.syntax.languages import family

# JSDoc, Javadoc, YARD and PHPDoc use a tag, Sphinx a field, and C# an element.
_TAGGED = (
    r"@param +(\{.*\} *\[?|\[.*\] *)?NAME\b|@param .*\$NAME\b|:(param|type) ([\w.]+ )?NAME:"
    r'|<param name="NAME"'
)
# The styles of Google and NumPy list the parameters below a heading.
_LISTED = r"^\s+NAME( \(.*\))? ?:"
_HEADING = re.compile(r"\s*([A-Z]\w+)(:| *\n\s*-{3})")
_HEADINGS_OF_PARAMETERS = ("Args", "Arguments", "Parameters")


def _lost_parameters(changed: Redeclaration) -> list[str]:
    """The names that only the old signature has. None are lost if the new one takes any name, as `**options` does."""
    old, new = (parameter_list(own.signature, own.name) for own in (changed.old, changed.new))
    if old is None or new is None or any(re.match(r"\*\*|\.\.\.", parameter) for parameter in new):
        return []
    kept = re.findall(r"\w+", " ".join(new))
    names = (parameter_name(parameter, family(changed.file.language)).lstrip("$") for parameter in old)
    return [name for name in names if name.isidentifier() and name not in kept]


def _is_listed_as_a_parameter(change: Change, function: Definition, place: Location) -> bool:
    lines = change.lines(place.path)
    above = ("\n".join(lines[row : row + 2]) for row in reversed(range(function.line, place.line - 1)))
    heading = next(filter(None, map(_HEADING.match, above)), None)
    return heading is not None and heading[1] in _HEADINGS_OF_PARAMETERS


def _lines_describing(change: Change, changed: Redeclaration, name: str) -> Iterator[Location]:
    path, function = changed.target
    file = change.graph.file(path)
    tagged, listed = (re.compile(pattern.replace("NAME", name)) for pattern in (_TAGGED, _LISTED))
    # Only Python has the comment inside the function.
    for number in range(function.start, function.end if file.family == "python" else function.line):
        place = Location(path, number)
        line = change.line(place)
        is_listed = listed.match(line) and _is_listed_as_a_parameter(change, function, place)
        if (
            (is_listed or tagged.search(line))
            and change.context(place, line.index(name)) is not Context.CODE
            and (number < function.line or next(iter(file.around(number)), None) == function)
            and not change.is_added(place)
        ):
            yield place


def documented_parameters(change: Change) -> Iterator[Finding]:
    for changed in change.once(redeclarations):
        is_overloaded = len(changed.before) > 1 or len(changed.after) > 1
        if changed.has_a_new_signature and not is_overloaded and change.is_kept_current(changed.file.path):
            found = {
                name: list(_lines_describing(change, changed, name)) for name in _lost_parameters(changed)
            }
            if names := [name for name in found if found[name]]:
                function = changed.new.qualified
                message = f"`{function}` no longer takes {names_listed(names)}, which its doc comment still describes."
                places = change.in_order(place for name in names for place in found[name])
                yield Finding(LEFT_BEHIND, message, places, cause=changed.file.path)
