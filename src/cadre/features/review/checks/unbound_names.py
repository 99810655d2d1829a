"""Left behind: a file still uses a name, though the change took away its import, its variable or its parameter.

Code that moves to another file without the import that it needs has the same fault.
"""

import builtins
import re
from collections import defaultdict
from collections.abc import Iterator

from cadre.base.text.paths import shown
from cadre.base.text.terms import whole_word
from cadre.features.review.change import Change, is_compound
from cadre.features.review.dangling import earlier_tokens, has_auto_imports
from cadre.features.review.equal_lines import is_substantial, normalized
from cadre.features.review.finding import LEFT_BEHIND, Finding, Location, same_goes_for
from cadre.features.review.surviving_names import is_declared_in_an_unread_form
from cadre.graph.code_file import CodeFile
from cadre.graph.diffs.change import FileChange
from cadre.syntax import name_table as table
from cadre.syntax.name_table import Form

_NO_BARE_USE = table.MEMBER | table.LABEL | table.DEFINES | table.IMPORTED | table.QUOTED | table.DECLARES
_MOST_FILES_ASKED = 20


def _bare_uses(file: CodeFile, name: str) -> list[int]:
    tokens = (token for token in file.table.tokens_named(name) if not file.table.roles[token] & _NO_BARE_USE)
    return [token for token in tokens if not file.in_import(file.table.line(token))]


def _must_be_declared(change: Change, file: CodeFile, token: int) -> bool:
    """Whether a bare name stands where only a declaration or an import in its own file can give it a meaning."""
    number = file.table.line(token)
    line = change.line(Location(file.path, number)).lstrip()
    if file.family == "php":
        # Outside a function, a variable can come from the file that includes or renders this one.
        return bool(file.around(number))
    if file.family == "rust":
        # An attribute gives its own meaning to its words, and an included file brings its imports along.
        is_in_an_attribute = line.startswith("#[") and file.table.name(token).islower()
        # Inside a macro, the parser cannot tell that a name after a dot at the start of a line is a method,
        # or that one before `=` or `:` is a label.
        is_a_method = line.startswith(f".{file.table.name(token)}")
        is_a_label = re.search(rf"[(,] ?{re.escape(file.table.name(token))}( = |: )", line)
        return not (is_in_an_attribute or is_a_method or is_a_label) and "include!(" not in change.text(
            file.path
        )
    # Java finds the member of an enum after `case` without an import.
    return not line.startswith("package ") and not (file.language == "java" and line.startswith("case "))


def _is_bound(file: CodeFile, token: int) -> bool:
    """Whether the file itself gives a bare name its meaning, by an import, a variable or a definition."""
    name = file.table.name(token)
    return bool(name in file.bindings or file.named(name) or file.table.visible(token, hoists=True))


def _unbound_uses(change: Change, file: CodeFile, name: str) -> list[int]:
    """The uses of a name to which neither their file, nor the language, nor another file gives a meaning."""
    if (
        name == "_"
        or name in file.scoping.predefined
        or (file.family == "python" and hasattr(builtins, name))
    ):
        return []
    # A star may bring in any name. Rust's tests take only the names of their own file with `super::*`.
    stars = (binding.imported for binding in file.bindings.get("*", ()))
    if any(star.module != "super" or not file.around(star.line) for star in stars):
        return []
    tokens = [
        token
        for token in _bare_uses(file, name)
        if not _is_bound(file, token) and _must_be_declared(change, file, token)
    ]
    meanings = ((token, change.graph.names.meaning(file, token)) for token in tokens)
    return [token for token, meaning in meanings if not (meaning.symbols or meaning.modules)]


def _needs_no_import(change: Change, file: CodeFile, name: str) -> bool:
    """Whether the build or the platform supplies a name, as other files show by using it without an import."""
    if file.family == "python":
        return False
    if file.scoping.has_globals and has_auto_imports(change):
        return True
    others = map(change.graph.file, sorted(change.holders(name) - {file.path}))
    peers = [other for other in others if other.family == file.family][:_MOST_FILES_ASKED]
    return any(_unbound_uses(change, other, name) for other in peers)


def _may_be_declared_anew(change: Change, file: FileChange, name: str) -> bool:
    """Whether an added line has the name in code that cf cannot read, which may declare it."""
    new, word = change.graph.file(file.path), whole_word(name)
    read = {new.table.line(token) for token in new.table.tokens_named(name)}
    return is_declared_in_an_unread_form(change, file, name) or any(
        (number not in read and word.search(file.new.code_lines[number - 1]))
        # To the parser, a declaration inside one of Rust's macros is only a row of words.
        or (
            new.family == "rust"
            and re.search(
                rf"\b(use .*|(const|let|mut|static) ){word.pattern}", file.new.code_lines[number - 1]
            )
        )
        # The name of a Go package need not be the last part of its path.
        or (new.family == "go" and new.in_import(number) and name in file.new.lines[number - 1])
        for number in file.added
    )


def _needs_no_declaration(file: FileChange, name: str) -> bool:
    """Whether RSpec's `let` supplies a variable, or PHP makes it when code adds to it as to an array."""
    made = {"ruby": r"\blet!?\(:NAME\)", "php": r"NAME\[[^=\n]*\] = "}.get(file.language)
    return bool(made and re.search(made.replace("NAME", re.escape(name)), file.new.plain))


def _uses_left(change: Change, file: FileChange, name: str) -> list[int]:
    """The uses of a name to which the old version of a file gave a meaning, and the new one does not."""
    old, new = change.earlier.file(file.old.path), change.graph.file(file.path)
    uses = _unbound_uses(change, new, name)
    if not uses or _may_be_declared_anew(change, file, name) or _needs_no_declaration(file, name):
        return []
    earlier = [old_token for token in uses for old_token in earlier_tokens(change, new, token)]
    # A use that had no meaning before either shows that the name comes from somewhere else. A declaration that
    # seems to have become a use was only rewritten in a form that cf does not know.
    old_uses = _bare_uses(old, name)
    return uses if all(token in old_uses and _is_bound(old, token) for token in earlier) else []


def _finding(change: Change, path: str, message: str, uses: dict[str, list[int]], cause: str) -> Finding:
    """One finding for the uses of several names in a file. `message` is about the first name."""
    line_of = change.graph.file(path).table.line
    lines = dict.fromkeys(line_of(token) for tokens in uses.values() for token in tokens)
    places = [Location(path, line) for line in lines]
    return Finding(LEFT_BEHIND, message + same_goes_for(list(uses)[1:]), places, cause=cause)


def _dropped_imports(change: Change, file: FileChange) -> Iterator[Finding]:
    old, new = change.earlier.file(file.old.path), change.graph.file(file.path)
    dropped = old.bindings.keys() - new.bindings.keys() - {"*"}
    uses = {}
    for name in sorted(dropped) if new.scoping.imports_every_name or new.family == "java" else ():
        # Rust reaches a crate by its name, with or without a line such as `use serde;`.
        is_a_crate = new.scoping.bare_modules and (
            old.bindings[name][0].imported.module in (name, "")
            or (name.islower() and any(path.endswith("Cargo.toml") for path in change.holders(name)))
        )
        tokens = [] if is_a_crate else _uses_left(change, file, name)
        # Svelte reads the store `cart` as `$cart`.
        if new.language == "svelte" and not (new.named(name) or new.table.declarations(name)):
            tokens = [*tokens, *new.table.tokens_named(f"${name}")]
        if tokens and not _needs_no_import(change, new, name):
            uses[name] = tokens
    if uses:
        message = f"{shown(file.path)} no longer imports `{next(iter(uses))}`, which is still used here."
        yield _finding(change, file.path, message, uses, file.path)


def _dropped_declarations(old: CodeFile, file: FileChange) -> dict[str, int]:
    """Maps the variables and parameters that the removed lines declared to their lines."""
    removed = set(file.removed)
    names = {name for number in removed for name in old.table.names_on(number, number)}
    return {
        name: line
        for name in sorted(names)
        for row in old.table.declarations(name)
        if row.form in (Form.LOCAL, Form.ALIAS) and (line := old.table.line(row.token)) in removed
        if not (old.named(name) or name in old.bindings)
    }


def _new_name(file: FileChange, name: str, line: int) -> str:
    """The name that stands in the place of `name` on an otherwise equal line. Empty if there is none."""
    hunk = next(hunk for hunk in file.hunks if line in hunk.removed)
    before, _, after = whole_word(name).sub("\0", normalized(file.old.lines[line - 1]), 1).partition("\0")
    pattern = re.compile(rf"{re.escape(before)}([\w$]+){re.escape(after)}")
    matches = (pattern.fullmatch(normalized(file.new.lines[number - 1])) for number in hunk.added)
    return next((match[1] for match in matches if match and match[1] != name), "")


def _is_still_assigned(file: FileChange, name: str, line: int) -> bool:
    """Whether an added line starts as the old declaration did. A syntax error further on hides it from the parser."""
    start, equals_sign, _ = file.old.code_lines[line - 1].partition("= ")
    is_a_declaration = equals_sign and whole_word(name).search(start) and "(" not in start
    hunk = next(hunk for hunk in file.hunks if line in hunk.removed)
    added = (file.new.code_lines[number - 1] for number in hunk.added)
    return bool(is_a_declaration) and any(code.startswith(start + equals_sign) for code in added)


def _dropped_variables(change: Change, file: FileChange) -> Iterator[Finding]:
    old, new = change.earlier.file(file.old.path), change.graph.file(file.path)
    if new.is_template or new.family == "shell":
        return  # Their variables can come from whatever renders or runs them.
    declared, uses = _dropped_declarations(old, file), {}
    for name in declared:
        tokens = _uses_left(change, file, name)
        if not any(earlier_tokens(change, new, token) for token in tokens):
            continue
        if _is_still_assigned(file, name, declared[name]):
            continue
        # Where a bare name can mean an inherited member, only a name that no other file has is surely lost.
        if new.scoping.implicit_self and not (is_compound(name) and len(change.holders(name)) == 1):
            continue
        if not (new.scoping.has_globals and _needs_no_import(change, new, name)):
            uses[name] = tokens
    for name in list(uses):
        if successor := _new_name(file, name, declared[name]):
            message = f"The variable `{name}` was renamed to `{successor}`, and is still used here."
            yield _finding(change, file.path, message, {name: uses.pop(name)}, file.path)
    if uses:
        message = f"The variable `{next(iter(uses))}` is no longer declared, and is still used here."
        yield _finding(change, file.path, message, uses, file.path)


def _removed_lines(change: Change) -> dict[str, list[Location]]:
    """The lines that the change took out of code, by their text, with their places in the old files."""
    places: dict[str, list[Location]] = defaultdict(list)
    for file in change.files:
        for number in file.removed:
            if is_substantial(text := normalized(file.old.lines[number - 1])):
                places[text].append(Location(file.old.path, number))
    return places


def _names_of_moved_lines(change: Change, file: FileChange) -> Iterator[tuple[str, str, int]]:
    """Yields each name that an added line took along from the top level of another file, that file, and the line."""
    new = change.graph.file(file.path)
    # A component's markup also gets names from its props, which may be declared in a type of another file.
    takes_props = new.is_embedding and "defineProps" in file.new.plain
    for number in file.added if new.scoping.imports_every_name and not takes_props else ():
        for path, line in change.once(_removed_lines).get(normalized(file.new.lines[number - 1]), ())[:1]:
            old = change.earlier.file(path)
            if path != file.old.path and old.family == new.family:
                for name in old.table.names_on(line, line):
                    if name in old.bindings or any(not defined.parent for defined in old.named(name)):
                        yield name, path, number


def _moved_without_imports(change: Change, file: FileChange) -> Iterator[Finding]:
    new, moved = change.graph.file(file.path), defaultdict[tuple[str, str], set[int]](set)
    for name, origin, number in _names_of_moved_lines(change, file):
        moved[origin, name].add(number)
    uses_by_origin: dict[str, dict[str, list[int]]] = defaultdict(dict)
    for (origin, name), lines in sorted(moved.items()):
        tokens = _unbound_uses(change, new, name)
        if lines.isdisjoint(map(new.table.line, tokens)) or _may_be_declared_anew(change, file, name):
            continue
        if new.is_embedding and new.table.declarations(name):
            continue  # A component's `setup` may return the variable to the markup.
        was_used = any(earlier_tokens(change, new, token) for token in tokens)
        if not (was_used or _needs_no_import(change, new, name)):
            uses_by_origin[origin][name] = tokens
    for origin, uses in uses_by_origin.items():
        name = next(iter(uses))
        message = f"This code came from {shown(origin)} and uses `{name}`, which this file does not import."
        yield _finding(change, file.path, message, uses, origin)


def unbound_names(change: Change) -> Iterator[Finding]:
    for file in change.files:
        if file.path in change.view.files and not file.skip and change.is_kept_current(file.path):
            if file.removed:
                yield from _dropped_imports(change, file)
                yield from _dropped_variables(change, file)
            yield from _moved_without_imports(change, file)
