"""Left unused: the change took away the last use of a local variable.

Parameters are left out, as an interface or a caller often fixes them. A private field that a constructor's parameter
declares does count, as it is the usual way to ask for a dependency.
"""

import re
from collections.abc import Iterator

from cadre.base.text.patterns import lazy_pattern
from cadre.features.review.change import Change
from cadre.features.review.dangling import old_line_numbers
from cadre.features.review.finding import Finding, Location
from cadre.features.review.in_file_uses import files_to_tidy, is_excused, unused_finding
from cadre.graph.code_file import CALLABLE_KINDS, CodeFile
from cadre.graph.diffs.change import FileChange, Version
from cadre.syntax.name_table import Declaration, Form

# The text that stands before a variable's name on the line that declares it.
_BEFORE_A_VARIABLE = {
    "java": r"\s+(final )?[\w.]+(<.*>)?(\[\])* ",
    "php": r"\s+",
    "python": r"\s+",
    "ruby": r"\s+",
    "typescript": r"\s*(const|let|var) ",
}
_ASSIGNS = lazy_pattern(r"(: [^=]+)? +=( .*[^,])?$")
# With these, code reaches its variables without naming them.
_SEES_ALL_VARIABLES = lazy_pattern(
    r"\b(locals|vars|get_defined_vars|eval)\(|\bbinding\b|(?m:^\s*(include|require)(_once)?[ (].*\$)"
)
_USES_A_TRAIT = lazy_pattern(r"(?m)^\s+use [A-Z\\]")
_LONGEST_PATTERN = 40


def _mentions(version: Version, lines: range, name: str) -> int:
    """How often these lines have a name. Strings and comments count, and so does the `$name` of Svelte."""
    word = re.compile(rf"(?<!\w){re.escape(name.lstrip('$'))}(?!\w)")
    return len(word.findall("\n".join(version.lines[lines.start - 1 : lines.stop - 1])))


def _lines_that_see(file: CodeFile, version: Version, row: Declaration) -> range:
    """The lines of the outermost function around a declaration, or else those of the whole file."""
    line = file.table.line(row.token)
    functions = [outer for outer in file.around(line) if outer.kind in CALLABLE_KINDS]
    is_a_field = version.lines[line - 1].lstrip().startswith("private ")
    if functions and not is_a_field:
        return range(functions[-1].start, functions[-1].end + 1)
    return range(1, len(version.lines) + 1)


def _is_unpacked(version: Version, line: int, row: Declaration) -> bool:
    """Whether a variable is taken out of an object. Beside `...rest`, it is there to keep a key out of the rest."""
    start = line - 1
    while start > max(line - _LONGEST_PATTERN, 0) and "{" not in version.code_lines[start]:
        start -= 1
    pattern = "\n".join(version.code_lines[start : line + _LONGEST_PATTERN]).partition("} =")[0]
    is_in_a_statement = re.match(r"\s*(const|let|var) \{", pattern)
    return row.form == Form.ALIAS and bool(is_in_a_statement) and "..." not in pattern


def _is_a_variable(file: CodeFile, version: Version, row: Declaration) -> bool:
    """Whether a declaration is a statement of its own inside a function, or anywhere in a module of JavaScript."""
    name, line, column = file.table.name(row.token), file.table.line(row.token), file.table.column(row.token)
    before, after = version.lines[line - 1][:column], version.lines[line - 1][column + len(name) :]
    if before.lstrip().startswith("private "):
        return not _USES_A_TRAIT.search(version.plain)
    innermost = next(iter(file.around(line)), None)
    is_in_a_function = innermost and innermost.kind in CALLABLE_KINDS and innermost.line < line
    if not (is_in_a_function or (file.family == "typescript" and file.imports)):
        return False
    # A parameter with a default and a resource of Java's `try` look like statements, but stand in brackets.
    above = "".join(version.code_lines[line - 2 : line - 1]).strip()
    below = "".join(version.lines[line : line + 1]).strip()
    is_special = (
        above.endswith(("(", ","))
        or above.startswith("@Cleanup")
        or (below.startswith(")") and "(" not in after)
    )
    is_assigned = re.fullmatch(_BEFORE_A_VARIABLE[file.family], before) and _ASSIGNS.match(after)
    return bool(is_assigned and not is_special) or _is_unpacked(version, line, row)


def _was_used(old: CodeFile, file: FileChange, name: str, line: int) -> bool:
    lines = old_line_numbers(file, line)
    rows = (row for row in old.table.declarations(name) if old.table.line(row.token) in lines)
    return any(_mentions(file.old, _lines_that_see(old, file.old, row), name) > 1 for row in rows)


def _is_unnamed(file: CodeFile, version: Version, row: Declaration) -> bool:
    """Whether nothing that can see a variable has its name, or reads all variables at once."""
    seeing = _lines_that_see(file, version, row)
    if _mentions(version, seeing, file.table.name(row.token)) != 1:
        return False
    return not _SEES_ALL_VARIABLES.search("\n".join(version.code_lines[seeing.start - 1 : seeing.stop - 1]))


def _unused_in(change: Change, file: FileChange) -> Iterator[tuple[str, Location]]:
    old, new = change.earlier.file(file.old.path), change.graph.file(file.path)
    if new.is_template or not file.removed:
        return
    removed_words = set(re.findall(r"\w+", " ".join(file.old.lines[line - 1] for line in file.removed)))
    for name in sorted(set(new.table.names_on(1, len(file.new.lines))) - new.bindings.keys()):
        word = name.lstrip("$")
        for row in new.table.declarations(name) if word in removed_words and word[0] != "_" else ():
            line = new.table.line(row.token)
            if (
                row.form in (Form.LOCAL, Form.ALIAS)
                # What the index lists as a definition is judged by `unused_code.py`.
                and not any(own.line == line for own in new.named(name))
                and _is_a_variable(new, file.new, row)
                and not is_excused(file.new, line, line)
                and _is_unnamed(new, file.new, row)
                and _was_used(old, file, name, line)
            ):
                yield name, Location(file.path, line)


def unused_variables(change: Change) -> Iterator[Finding]:
    files = files_to_tidy(change, _BEFORE_A_VARIABLE)
    yield from unused_finding("variable", [entry for file in files for entry in _unused_in(change, file)])
