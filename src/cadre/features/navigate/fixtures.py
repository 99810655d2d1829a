"""Where tests ask for a pytest fixture. They do so by a parameter or a string, which no import ties to it."""

import re
from collections.abc import Iterator

from cadre.base.errors import CadreError
from cadre.base.model import Definition
from cadre.base.text import paths
from cadre.features.navigate.engine import Engine, Spot
from cadre.graph.files import CALLABLE_KINDS, CodeFile
from cadre.graph.symbols import Symbol
from cadre.graph.testing.suite import suite_of
from cadre.graph.uses import files_holding
from cadre.syntax.name_table import MEMBER

_ASKS_BY_STRING = re.compile(r"\b(?:usefixtures|getfixturevalue|lazy_fixture|lf)\(")


def is_fixture(definition: Definition) -> bool:
    """A fixture that is given another name with `name=` is not asked for by its function's name."""
    return any("fixture" in text and not re.search(r"\bname=", text) for text in definition.decorators)


def _files_in_reach(engine: Engine, target: Symbol) -> list[str]:
    """Any other module than a test or a `conftest.py` is a plugin, which every test can use."""
    view, holders = engine.workspace.view, files_holding(engine.graph, target.path, target.definition.name)
    folder, _, name = target.path.rpartition("/")
    if name == "conftest.py":
        return [path for path in holders if path.startswith(f"{folder}/".lstrip("/"))]
    if target.path in suite_of(view) and not view.edges_to([target.path]):
        return [target.path]
    return holders


def _as_parameter(file: CodeFile, target: Symbol) -> Iterator[int]:
    """The parameters of tests and of other fixtures that have its name, and their uses."""
    for token in file.table.tokens_named(target.definition.name):
        rows = [] if file.table.roles[token] & MEMBER else file.table.visible(token, hoists=True)
        first = min((row.token for row in rows if row.first >= 0), default=None)
        around = file.around(file.table.line(first)) if first is not None else ()
        function = next((each for each in around if each.kind in CALLABLE_KINDS), None)
        is_given = function and (
            function.name.startswith("test") or "fixture" in " ".join(function.decorators)
        )
        if (
            is_given
            and function
            and function != target.definition
            and target.definition.name in function.signature
        ):
            yield token


def requests_for(engine: Engine, target: Symbol) -> Iterator[Spot]:
    """Raises where a string may ask for the fixture in a way that is not understood."""
    name = target.definition.name
    quoted = re.compile(rf"""(?<=["', ]){re.escape(name)}(?=["',])""")
    for path in _files_in_reach(engine, target):
        file, lines = engine.graph.file(path), engine.lines(path)
        for token in _as_parameter(file, target):
            yield engine.spot_at(file, token)
        for number, line in enumerate(lines, 1):
            statement = " ".join(lines[max(number - 3, 0) : number])
            strings = [
                found for found in quoted.finditer(line) if line[: found.start()].count(line[found.end()]) % 2
            ]
            if strings and _ASKS_BY_STRING.search(statement):
                yield from (Spot(path, number, found.start(), name) for found in strings)
            elif "parametrize" in statement and quoted.search(line):
                raise CadreError(f"Refused: {paths.shown(path)}:{number} gives tests a {name} of their own.")
