"""Left unused: the change took away the last use of a definition or a module, and nothing else names it.

The parser only has to show that the use was there before. That none is left is decided by the text of every file
(`remaining_users.py`), so a use that cf cannot resolve keeps this check silent.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from posixpath import basename, dirname, splitext

from cadre.base.model import Kind, Role
from cadre.base.text.paths import shown
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.terms import terms, whole_word
from cadre.features.review.change import Change, is_compound
from cadre.features.review.dangling import has_auto_imports
from cadre.features.review.finding import LEFT_UNUSED, Finding, Location, same_goes_for
from cadre.features.review.historical_files import seems_generated
from cadre.features.review.outside_users import (
    is_loaded_by_its_path,
    looks_up_by_name,
    may_be_imported_by_other_projects,
    may_be_named_in_an_unread_file,
    may_be_used_by_a_framework,
)
from cadre.features.review.remaining_users import (
    is_a_private_field,
    possible_users,
    private_scope,
    spellings_of,
)
from cadre.graph.code_file import TYPE_KINDS, Binding, CodeFile, spelling
from cadre.graph.diffs.change import FileChange
from cadre.graph.symbols import Symbol
from cadre.graph.testing.suite import subject
from cadre.syntax import name_table as table
from cadre.syntax.languages import STYLESHEETS, is_code

_KINDS = (Kind.FUNCTION, Kind.METHOD, Kind.VARIABLE, *TYPE_KINDS)
_PLAIN_VALUE_OF_GO = lazy_pattern(r"\bvar |^(const )?\s*\w+ +([a-z\[*][\w.\[\]]* +)?= (?!.*\biota\b)")
_MOST_DEFINERS = 8


def _files_that_lost_code(change: Change) -> Iterator[tuple[FileChange, CodeFile]]:
    """Yields each file of code that lost lines, with its old version."""
    for file in change.files:
        if file.removed and is_code(file.language):
            yield file, change.earlier.file(file.old.path)


def _is_a_real_user(change: Change, user: FileChange, path: str) -> bool:
    """Whether a file's use shows that a definition was needed. Source that only tests used has other callers."""
    is_source = change.role(path) is Role.SOURCE or (
        change.role(path) is Role.DATA and path.endswith(STYLESHEETS)
    )
    return change.role(path) is Role.TEST or (is_source and user.role is not Role.TEST)


def _dropped_names(change: Change, file: FileChange, old: CodeFile) -> dict[str, list[int]]:
    """The tokens of the removed lines by their names, without the names that the added lines have too."""
    new = change.graph.file(file.path) if file.added else None
    written = {name for line in file.added for name in new.table.names_on(line, line)} if new else set()
    tokens: dict[str, list[int]] = defaultdict(list)
    for token in (token for line in file.removed for token in old.table.on_lines(line, line)):
        if not (old.table.roles[token] & table.DEFINES or old.table.name(token) in written):
            tokens[old.table.name(token)].append(token)
    return tokens


def _is_its_own_test(change: Change, test: str, path: str) -> bool:
    """Whether a file is the test of a source file, and is named after it."""
    is_a_pair = change.role(test) is Role.TEST and change.role(path) is Role.SOURCE
    return is_a_pair and subject(test) == subject(path)


def _may_have_an_unseen_user(change: Change, symbol: Symbol) -> bool:
    language, definition = change.graph.file(symbol.path).family, symbol.definition
    if definition.exported and may_be_imported_by_other_projects(change, symbol.path):
        return True
    is_visible_to_others = language == "go" or not private_scope(change, symbol)
    return may_be_used_by_a_framework(change, symbol) or (
        is_visible_to_others
        and may_be_named_in_an_unread_file(change, spellings_of(spelling(definition)), language)
    )


def _is_meant_to_stay(change: Change, symbol: Symbol) -> bool:
    """Whether a definition is deprecated, generated, part of an enumeration, or was edited by the change itself."""
    path, definition = symbol
    is_touched = not change.added_lines(path).isdisjoint(range(definition.start, definition.end + 1))
    # An enumeration of Go is kept whole. Its constants have a type of their own, or count on from `iota`.
    is_in_an_enumeration = (
        definition.kind is Kind.VARIABLE
        and path.endswith(".go")
        and not _PLAIN_VALUE_OF_GO.search(change.line(Location(path, definition.line)))
    )
    is_deprecated = "deprecated" in definition.comment.lower()
    is_edited_by_hand = change.is_kept_current(path) and not seems_generated(path, change.text(path))
    return is_touched or is_in_an_enumeration or is_deprecated or not is_edited_by_hand


def _was_used(change: Change, old: CodeFile, tokens: Iterable[int], symbol: Symbol) -> bool:
    """Whether one of these tokens of a file's old version led to the definition."""
    wanted = (change.old_path(symbol.path), symbol.definition.qualified)
    meanings = (change.earlier.names.meaning(old, token) for token in tokens)
    # On an object of unknown type, a plain word such as `increment` may well be a library's method.
    likely = (meaning for meaning in meanings if not meaning.is_open or is_compound(symbol.definition.name))
    return any((path, own.qualified) == wanted for meaning in likely for path, own in meaning.symbols)


def _unused_definitions(change: Change, file: FileChange, old: CodeFile) -> Iterator[Symbol]:
    dropped, modules = _dropped_names(change, file, old), change.graph.modules
    modules.look_up(dropped)
    looks_up = cache(lambda path: path in change.view.files and looks_up_by_name(change.text(path)))
    for name, tokens in dropped.items():
        definers = modules.definers(name, old.family)
        if len(definers) > _MOST_DEFINERS:
            definers = [path for path in definers if path == file.path]
        for symbol in modules.symbols_named(name, definers):
            if (
                (symbol.definition.kind in _KINDS or is_a_private_field(change, symbol))
                and terms(name)  # The index cannot find a name that has no terms.
                and _is_a_real_user(change, file, symbol.path)
                and not _is_meant_to_stay(change, symbol)
                and all(
                    _is_its_own_test(change, path, symbol.path) for path in possible_users(change, symbol)
                )
                and _was_used(change, old, tokens, symbol)
                and not _may_have_an_unseen_user(change, symbol)
                and not (looks_up(symbol.path) or looks_up(file.path))
            ):
                yield symbol


def _may_be_loaded(change: Change, path: str) -> bool:
    """Whether some text may name a module, by the end of its path or by a pattern for its folder."""
    folder, stem = basename(dirname(path)), basename(path).partition(".")[0]
    name = folder if stem == "index" else stem
    if path.endswith(".module" + splitext(path)[1]):
        # `Cart.module.css` stands beside `Cart.tsx`, so only `Cart.module` tells the two apart.
        name = basename(splitext(path)[0])
    if not terms(name) or has_auto_imports(change):
        return True
    in_a_path = re.compile(rf"""[/"'`]{re.escape(name)}(?![\w-])|\b{re.escape(folder)}/(\*|\$\{{|["'`])""")
    holders = (change.holders(name) | change.holders(folder)) - {path}
    others = (
        other for other in holders if not (_is_its_own_test(change, other, path) or other.endswith(".md"))
    )
    return any(in_a_path.search(change.text(other)) for other in others) or may_be_named_in_an_unread_file(
        change, [name], "typescript"
    )


def _is_named_in_a_comment(file: FileChange, name: str) -> bool:
    """Whether a file keeps a name outside its code, as it does if the use was only commented out."""
    word = whole_word(name)
    return (
        is_compound(name)
        and bool(word.search(file.new.plain))
        and not any(map(word.search, file.new.code_lines))
    )


def _unused_modules(change: Change, file: FileChange, old: CodeFile) -> Iterator[str]:
    """The modules of JavaScript and TypeScript, the components and the stylesheets that lost their last importer."""
    removed = set(file.removed) if old.family == "typescript" else set()
    dropped = (imported for imported in old.imports if imported.end in removed and "*" not in imported.module)
    paths = {
        path
        for imported in dropped
        for path in change.earlier.modules.resolve(old.path, Binding(imported, ""))
    }
    for path in sorted(paths & change.view.files.keys() - change.by_path.keys()):
        if (
            (change.graph.file(path).family == "typescript" or path.endswith(STYLESHEETS))
            and all(_is_its_own_test(change, importer, path) for importer in change.importers(path))
            and _is_a_real_user(change, file, path)
            and change.is_kept_current(path)
            and not is_loaded_by_its_path(path)
            and not may_be_imported_by_other_projects(change, path)
            and not _may_be_loaded(change, path)
            and not _is_named_in_a_comment(file, basename(path).partition(".")[0])
        ):
            yield path


def unused_code(change: Change) -> Iterator[Finding]:
    losers = list(_files_that_lost_code(change))
    unused_modules: set[str] = set()
    for file, old in losers:
        for path in _unused_modules(change, file, old):
            if path not in unused_modules:
                unused_modules.add(path)
                but_tests = " but its tests" * bool(change.importers(path))
                message = f"Nothing{but_tests} imports this file any more. Its last import was in {shown(old.path)}."
                yield Finding(LEFT_UNUSED, message, [Location(path, 1)], cause=file.path)
    reported: set[Symbol] = set()
    for file, old in losers:
        symbols = [
            symbol
            for symbol in _unused_definitions(change, file, old)
            if symbol not in reported and symbol.path not in unused_modules
        ]
        if symbols:
            reported.update(symbols)
            first, *others = (symbol.definition.qualified for symbol in symbols)
            where = "this file" if symbols[0].path == file.path else shown(old.path)
            but_tests = " but its tests" * any(any(possible_users(change, symbol)) for symbol in symbols)
            message = f"Nothing{but_tests} uses `{first}` any more. Its last use was in {where}.{same_goes_for(others)}"
            places = [Location(path, definition.line) for path, definition in symbols]
            yield Finding(LEFT_UNUSED, message, places, cause=file.path)
