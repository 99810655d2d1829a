"""Finds the references that resolved to a definition before a change, and resolve to nothing after it."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname

from cadre.base.model import Kind, Role
from cadre.features.review.change import Change
from cadre.features.review.finding import Location
from cadre.graph.code_file import CALLABLE_KINDS, CodeFile
from cadre.graph.diffs.change import FileChange
from cadre.graph.modules import Meaning
from cadre.graph.symbols import Symbol
from cadre.syntax import name_table as table
from cadre.syntax.languages import is_code
from cadre.syntax.name_table import Form

_SIGNS_OF_AUTO_IMPORTS = ("auto-imports.d.ts", "nuxt.config.ts", "nuxt.config.js")
_MANY_FILES = 60
_LONGEST_PATTERN = 15
_MOST_FILES = 600


def old_line_numbers(file: FileChange, line: int) -> range:
    """Maps a line of the new version to the old version: the same line, or the lines that its hunk replaced."""
    shift = 0
    for hunk in file.hunks:
        if line in hunk.added:
            return hunk.removed
        # A hunk that adds nothing is numbered by the line above it.
        if hunk.added.start < line:
            shift += len(hunk.removed) - len(hunk.added)
    return range(line + shift, line + shift + 1)


def receiver_name(file: CodeFile, token: int) -> str:
    """The name of a token's receiver, such as `cart` in `cart.total`. Empty if the token has none."""
    receiver = file.table.receivers[token]
    return file.table.name(receiver) if receiver >= 0 else ""


def _access_of(file: CodeFile, token: int) -> tuple[int, str]:
    """How a name is accessed: whether it is bare, a member or a label, and the name of its receiver."""
    return file.table.roles[token] & (table.MEMBER | table.LABEL), receiver_name(file, token)


def earlier_tokens(change: Change, file: CodeFile, token: int) -> list[int]:
    """The old version's tokens for a use of a name: on the same line, or on the lines that its line replaced."""
    changed = change.by_path.get(file.path)
    if changed is None:
        return [token]
    if changed.status == "added":
        return []
    old = change.earlier.file(changed.old.path)
    return [
        old_token
        for line in old_line_numbers(changed, file.table.line(token))
        for old_token in old.tokens_at(line, file.table.name(token))
        if _access_of(old, old_token) == _access_of(file, token)
        and not old.table.roles[old_token] & table.DEFINES
    ]


def _meanings_before(change: Change, file: CodeFile, token: int) -> list[Meaning]:
    old = change.earlier.file(change.old_path(file.path))
    return [change.earlier.names.meaning(old, old_token) for old_token in earlier_tokens(change, file, token)]


def has_auto_imports(change: Change) -> bool:
    """Whether the project's build adds imports, as Nuxt does, so that a function can be used from any file."""
    return any(path.endswith(_SIGNS_OF_AUTO_IMPORTS) for path in change.view.files)


def is_declared_locally(file: CodeFile, token: int) -> bool:
    """Whether a token declares its name, or is a bare name that refers to a local variable."""
    names = file.table
    declarations = names.declarations(names.name(token))
    if names.roles[token] & (table.DEFINES | table.DECLARES) or any(
        row.token == token and row.form == Form.DEFINED for row in declarations
    ):
        return True
    is_bare = not names.roles[token] & (table.MEMBER | table.LABEL | table.IMPORTED)
    return is_bare and any(row.form == Form.LOCAL for row in names.visible(token, file.scoping.hoists))


def is_from_a_library(change: Change, file: CodeFile, name: str) -> bool:
    """Whether a file imports a name from a module that is outside the repository both before and after the change."""
    return any(
        name in (local, binding.name)
        and not binding.imported.module.startswith(".")
        and binding.imported.module.partition("::")[0] not in ("crate", "self", "super")
        and not change.graph.modules.resolve(file.path, binding)
        and not change.earlier.modules.resolve(change.old_path(file.path), binding)
        for local, bindings in file.bindings.items()
        for binding in bindings
    )


def has_an_outside_meaning(change: Change, file: CodeFile, name: str) -> bool:
    """Whether a file takes a name from a library, either itself or through one module of the project."""
    resolve = change.graph.modules.resolve
    modules = [path for binding in file.bindings.get(name, ()) for path in resolve(file.path, binding)]
    return any(is_from_a_library(change, change.graph.file(path), name) for path in (file.path, *modules))


def _is_unresolved(change: Change, file: CodeFile, token: int) -> bool:
    meaning = change.graph.names.meaning(file, token)
    if meaning.modules or (meaning.symbols and not meaning.is_open) or is_declared_locally(file, token):
        return False
    if file.table.roles[token] & (table.MEMBER | table.LABEL):
        receiver = change.graph.names.value(file, file.table.receivers[token])
        # A member is known to be missing only if its receiver is surely a module or a type of the project.
        return bool(receiver.modules or (receiver.symbols and receiver.sure and not receiver.is_open))
    name = file.table.name(token)
    # Without its import, a name such as Rust's `Result` means the language's own.
    is_predefined = name in file.scoping.predefined and not file.table.roles[token] & table.IMPORTED
    return not (meaning.symbols or is_predefined or has_an_outside_meaning(change, file, name))


def _files_that_may_use(change: Change, name: str, path: str, owner: str) -> list[str]:
    """The code files to search for uses of a name that `path` defined.

    A common name is searched for only in that file's folder, its importers, and files that name its type or module.
    """
    paths = {other for other in change.holders(name) if is_code(change.view.files[other].language)}
    if len(paths) > _MANY_FILES:
        folder, _, file_name = path.rpartition("/")
        module = basename(folder) if file_name.startswith(("index.", "__init__.")) else file_name
        siblings = {other for other in paths if dirname(other) == folder}
        qualifiers = [owner] if owner else [module.partition(".")[0], basename(folder)]
        paths &= siblings.union(change.importers(path), *map(change.holders, qualifiers))
    if len(paths) > _MOST_FILES:
        change.unfinished.append(
            f"Uses of `{name}` were looked for in {_MOST_FILES} of {len(paths):,} files."
        )
    # A template calls helpers without importing them, but never those of a test.
    if any(file.old.path == path and file.role is Role.TEST for file in change.files):
        paths = {other for other in paths if not change.graph.file(other).is_template}
    return sorted(filter(change.is_kept_current, paths))[:_MOST_FILES]


def _is_unpacked_anew(change: Change, file: CodeFile, token: int) -> bool:
    """Whether a bare name is a variable, as `url` is in `({ url }: Options)`, whose declaration the change touched."""
    names, added = file.table, change.added_lines(file.path)
    rows = () if names.roles[token] & table.MEMBER else names.visible(token, file.scoping.hoists)
    return any(
        row.form == Form.ALIAS
        and not added.isdisjoint(range(names.line(row.token), names.line(row.token) + _LONGEST_PATTERN))
        for row in rows
    )


def _has_another_receiver(change: Change, file: CodeFile, token: int, owner: str) -> bool:
    """Whether a member's type is gone and its receiver now has an interface, which may be joined with a library's."""
    if not (owner and file.table.roles[token] & table.MEMBER) or change.graph.modules.definers(owner):
        return False
    receiver = change.graph.names.value(file, file.table.receivers[token])
    return any(symbol.definition.kind is Kind.INTERFACE for symbol in receiver.symbols)


def _is_a_callback(file: CodeFile, token: int, definer: str) -> bool:
    """Whether a Ruby symbol stands in the body of the class that had the method. Elsewhere it may name anything."""
    line = file.table.line(token)
    is_in_a_method = any(outer.kind in CALLABLE_KINDS and outer.line < line for outer in file.around(line))
    # In `State = Struct.new(:name)`, the symbol is given to no macro of the class.
    starts_with_a_macro = next(file.table.names_on(line, line))[0].islower()
    return file.path == definer and starts_with_a_macro and not is_in_a_method


def _may_be_a_member_of_an_enum(change: Change, file: CodeFile, token: int) -> bool:
    """Whether a bare name is defined elsewhere and follows Java's `case`, or stands below Rust's `use Enum::*`."""
    name, line = file.table.name(token), change.line(Location(file.path, file.table.line(token)))
    is_a_label = file.language == "java" and line.lstrip().startswith("case ")
    has_a_star = file.language == "rust" and re.search(r"\buse .*\b[A-Z]\w*::\*", change.text(file.path))
    is_bare = not file.table.roles[token] & (table.MEMBER | table.IMPORTED)
    return bool(is_bare and (is_a_label or has_a_star)) and any(
        definition.kind is Kind.FIELD for _, definition in change.view.named([name])
    )


def _labels_another_struct(change: Change, file: CodeFile, token: int, owner: str) -> bool:
    """Whether a line of Rust sets the field of another struct. Inside a macro, the parser cannot tell."""
    line, lines = file.table.line(token), change.lines(file.path)
    if not (
        file.family == "rust" and owner and lines[line - 1].lstrip().startswith(f"{file.table.name(token)}:")
    ):
        return False
    indent = " " * file.table.column(token)
    opening = next(
        (text for text in reversed(lines[: line - 1]) if text.strip() and not text.startswith(indent)), ""
    )
    struct = re.search(r"(\w+) \{$", opening)
    return bool(struct and struct[1] not in (owner, "Self"))


def dangling_uses(change: Change, gone: Symbol, name: str, module: str = "") -> Iterator[Location]:
    """The places where `name` resolved to the old definition `gone`, and now resolves to nothing.

    `module` is the file from which other files imported the name, if that is not the file of the definition.
    """
    path, definition = module or gone.path, gone.definition
    owner = definition.parent.rpartition(".")[2] if definition.kind in (Kind.METHOD, Kind.FIELD) else ""
    for file in map(change.graph.file, _files_that_may_use(change, name, path, owner)):
        for token in file.table.tokens_named(name):
            if definition.kind is Kind.FIELD and file.table.roles[token] & table.IMPORTED:
                continue  # No language imports a field.
            if _is_unpacked_anew(change, file, token) or _has_another_receiver(change, file, token, owner):
                continue
            if file.table.roles[token] & table.QUOTED and not _is_a_callback(file, token, path):
                continue
            if (
                _is_unresolved(change, file, token)
                and any(
                    not meaning.is_open and meaning.sure and gone in meaning.symbols
                    for meaning in _meanings_before(change, file, token)
                )
                and not _may_be_a_member_of_an_enum(change, file, token)
                and not _labels_another_struct(change, file, token, owner)
            ):
                yield Location(file.path, file.table.line(token))
