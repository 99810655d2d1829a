"""Finding where tests request a pytest fixture: by a parameter or a string, which no import links to the fixture."""

import re
from collections.abc import Iterator

from cadre.base.errors import CadreError
from cadre.base.model import Definition
from cadre.base.text import paths
from cadre.features.navigate.engine import Engine, Spot
from cadre.graph.code_file import CALLABLE_KINDS, CodeFile
from cadre.graph.symbols import Symbol
from cadre.graph.testing.suite import suite_of
from cadre.graph.uses import files_holding
from cadre.syntax.name_table import MEMBER

_ASKS_BY_STRING = re.compile(r"\b(?:usefixtures|getfixturevalue|lazy_fixture|lf)\(")


def has_fixture_decorator(definition: Definition) -> bool:
    return any("fixture" in decorator for decorator in definition.decorators)


def is_fixture(definition: Definition) -> bool:
    """Whether tests request this function by its own name, which they do not if its decorator has `name=`."""
    return any("fixture" in text and not re.search(r"\bname=", text) for text in definition.decorators)


def _files_in_reach(engine: Engine, target: Symbol) -> list[str]:
    """The files that may request the fixture. One outside a test or `conftest.py` is a plugin, open to all tests."""
    view, holders = engine.workspace.view, files_holding(engine.graph, target.path, target.definition.name)
    folder, _, name = target.path.rpartition("/")
    if name == "conftest.py":
        return [path for path in holders if path.startswith(f"{folder}/".lstrip("/"))]
    if target.path in suite_of(view) and not view.edges_to([target.path]):
        return [target.path]
    return holders


def _parameter_tokens(file: CodeFile, fixture: Definition) -> Iterator[int]:
    """The parameters of tests and other fixtures that have the fixture's name, and the uses of those parameters."""
    for token in file.table.tokens_named(fixture.name):
        bindings = [] if file.table.roles[token] & MEMBER else file.table.visible(token, hoists=True)
        declaration = min((binding.token for binding in bindings if binding.first >= 0), default=None)
        scopes = file.around(file.table.line(declaration)) if declaration is not None else ()
        function = next((scope for scope in scopes if scope.kind in CALLABLE_KINDS), None)
        if function is None or function == fixture or fixture.name not in function.signature:
            continue
        if function.name.startswith("test") or has_fixture_decorator(function):
            yield token


def requests_for(engine: Engine, target: Symbol) -> Iterator[Spot]:
    """Every place that requests the fixture. Raises if a `parametrize` string has the same name."""
    name = target.definition.name
    quoted = re.compile(rf"""(?<=["', ]){re.escape(name)}(?=["',])""")
    for path in _files_in_reach(engine, target):
        file, lines = engine.graph.file(path), engine.lines(path)
        for token in _parameter_tokens(file, target.definition):
            yield engine.spot_at(file, token)
        for number, line in enumerate(lines, 1):
            statement = " ".join(lines[max(number - 3, 0) : number])
            # A name is in a string if the quote that follows it occurs an odd number of times before it.
            strings = [
                hit for hit in quoted.finditer(line) if line.count(line[hit.end()], 0, hit.start()) % 2
            ]
            if strings and _ASKS_BY_STRING.search(statement):
                yield from (Spot(path, number, hit.start(), name) for hit in strings)
            elif "parametrize" in statement and quoted.search(line):
                raise CadreError(f"Refused: {paths.shown(path)}:{number} gives tests a {name} of their own.")
