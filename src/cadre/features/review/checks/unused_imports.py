"""Left unused: the change added an import that nothing uses, or took away the last use of one.

Go and Rust are left out, as their compilers say so on every build. So are the languages in which an import is commonly
used without its name being written.
"""

import re
import sys
from collections.abc import Iterator
from posixpath import basename

from cadre.base.model import Definition, Role
from cadre.base.text.patterns import lazy_pattern
from cadre.features.review.change import Change
from cadre.features.review.dangling import old_line_numbers
from cadre.features.review.finding import Finding, Location
from cadre.features.review.in_file_uses import files_to_tidy, is_excused, unused_finding
from cadre.graph.code_file import Binding, CodeFile
from cadre.graph.diffs.change import FileChange, Version

_FAMILIES = ("java", "php", "python", "typescript")
_STARTS_AN_IMPORT = lazy_pattern(r"\s*(import|from|use)\b")
# A compiler writes calls of these in the place of JSX.
_USED_BY_JSX = ("React", "Fragment", "createElement", "h", "jsx", "preact")
_ACT_WHEN_LOADED = ("readline", "rlcompleter")


def _words(text: str, file: CodeFile) -> set[str]:
    """The words of a text. PHP ignores their case, and a template may write `DatePicker` as `date-picker`."""
    if file.is_embedding:
        text += " " + text.replace("-", "")
    return set(re.findall(r"\w+", text.lower() if file.is_embedding or file.family == "php" else text))


def _unnamed_imports(version: Version, file: CodeFile) -> list[str]:
    """The imported names that no other line has. Comments and strings count, as they can name types."""
    statements = (own for own in file.imports if _STARTS_AN_IMPORT.match(version.lines[own.line - 1]))
    numbers = {number for own in statements for number in range(own.line, own.end + 1)}
    # Other code may follow an import on its line.
    lines = (
        line.partition(";")[2] if number in numbers else line for number, line in enumerate(version.lines, 1)
    )
    words = _words("\n".join(lines), file)
    return [name for name in file.bindings if not _words(name, file) <= words]


def _is_used_without_its_name(file: CodeFile, name: str, binding: Binding) -> bool:
    if file.family == "typescript":
        return name in _USED_BY_JSX
    # Kotlin calls imported operators such as `getValue` for its own syntax, and Scala applies implicit values.
    is_implicit = file.language == "scala" or (file.language == "kotlin" and name[0].islower())
    return is_implicit or binding.imported.module == "__future__"


def _may_be_passed_on(change: Change, file: CodeFile, name: str) -> bool:
    """Whether other code may take a name from a module of Python, which offers whatever it imports."""
    stem = basename(file.path).removesuffix(".py")
    if stem in ("__init__", "conftest") or not file.definitions or "settings" in file.path:
        return True
    module, word = re.escape(stem), re.escape(name)
    takes_it = re.compile(rf"""\b{module}(\.|, ["']| import (\([^)]*|.*)\b){word}\b""")
    users = (change.holders(name) & change.holders(stem)) - {file.path}
    stars = (
        star for path in change.importers(file.path) for star in change.graph.file(path).bindings.get("*", ())
    )
    return any(takes_it.search(change.text(path)) for path in users) or any(
        star.imported.module.rpartition(".")[2] == stem for star in stars
    )


def _may_work_by_being_loaded(
    change: Change, file: CodeFile, name: str, definitions: list[Definition]
) -> bool:
    """Whether an import of Python may be there to register something, such as a model, a task or a plug-in."""
    package = file.bindings[name][0].imported.module.partition(".")[0]
    if package in sys.stdlib_module_names or package == "pytest":
        return package in _ACT_WHEN_LOADED
    is_a_class_in_source = (
        name[0].isupper() and not name.isupper() and change.role(file.path) is not Role.TEST
    )
    return not definitions or is_a_class_in_source or any(definition.decorators for definition in definitions)


def _is_needed_in_python(change: Change, file: CodeFile, name: str, statement: str, is_new: bool) -> bool:
    definitions = [definition for _, definition in change.graph.modules.bound(file, name).symbols]
    is_a_fixture = any("fixture" in decorator for own in definitions for decorator in own.decorators)
    # An indented import may test whether a package is installed, or load a module at the right moment.
    if (
        is_a_fixture
        or statement[0].isspace()
        or (is_new and _may_work_by_being_loaded(change, file, name, definitions))
    ):
        return True
    return f"{name} as {name}" in statement or _may_be_passed_on(change, file, name)


def _newly_unused(change: Change, file: FileChange) -> Iterator[tuple[str, bool]]:
    """Yields each imported name that the change leaves unused, and whether its import is new."""
    old, new = change.earlier.file(file.old.path), change.graph.file(file.path)
    if not (unused := _unnamed_imports(file.new, new)):
        return
    was_imported = {} if file.status == "added" else old.bindings
    unused_before = set(_unnamed_imports(file.old, old) if was_imported else ())
    # An import that only takes the place of an unused one is no worse than before.
    replaced_lines = {was_imported[name][0].imported.line for name in unused_before - new.bindings.keys()}
    for name in (name for name in unused if name not in unused_before):
        if name in was_imported:
            yield name, False
        elif replaced_lines.isdisjoint(old_line_numbers(file, new.bindings[name][0].imported.line)):
            yield name, True


def _unused_in(change: Change, file: FileChange) -> Iterator[tuple[str, Location]]:
    new = change.graph.file(file.path)
    for name, is_new in _newly_unused(change, file):
        binding = new.bindings[name][0]
        first, last = binding.imported.line, binding.imported.end
        statement = "\n".join(file.new.lines[first - 1 : last])
        if (
            _STARTS_AN_IMPORT.match(statement)
            and not (name.startswith("_") or is_excused(file.new, first, last))
            and not _is_used_without_its_name(new, name, binding)
            and not (new.family == "python" and _is_needed_in_python(change, new, name, statement, is_new))
        ):
            lines = (new.table.line(token) for token in new.table.tokens_named(name))
            yield name, Location(file.path, next((line for line in lines if first <= line <= last), first))


def unused_imports(change: Change) -> Iterator[Finding]:
    files = files_to_tidy(change, _FAMILIES)
    yield from unused_finding("import", [entry for file in files for entry in _unused_in(change, file)])
