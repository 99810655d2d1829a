"""Left behind: nothing sets an attribute such as `self.total` or `@total` any more, and code still reads it."""

import re
from collections.abc import Iterator

from cadre.base.model import Definition
from cadre.base.text.paths import shown
from cadre.base.text.patterns import lazy_pattern
from cadre.features.review.change import Change
from cadre.features.review.finding import LEFT_BEHIND, Finding, Location
from cadre.graph.code_file import OWNER_KINDS, CodeFile
from cadre.graph.diffs.change import FileChange
from cadre.graph.symbols import Symbol
from cadre.syntax import name_table as table
from cadre.syntax.name_table import Form

_SETS_ANY_ATTRIBUTE = lazy_pattern(
    r"setattr\(|__getattr|__dict__|Object\.assign\(this|instance_variable_set|load_(and_authorize_)?resource"
)
_MANY_FILES = 60


def _dropped_attributes(change: Change, file: FileChange) -> dict[str, Definition]:
    """Maps each attribute that a removed line set, and that the file no longer sets, to its class in the new file."""
    old, new, removed = change.earlier.file(file.old.path), change.graph.file(file.path), set(file.removed)
    names = {name for number in removed for name in old.table.names_on(number, number)}
    classes = {own.qualified: own for own in new.definitions if own.kind in OWNER_KINDS}
    return {
        name: classes[owner.qualified]
        for name in sorted(names)
        for row in old.table.declarations(name)
        if row.form == Form.ATTRIBUTE and (line := old.table.line(row.token)) in removed
        if not (new.named(name) or any(kept.form == Form.ATTRIBUTE for kept in new.table.declarations(name)))
        if (owner := next((outer for outer in old.around(line) if outer.kind in OWNER_KINDS), None))
        if owner.qualified in classes
    }


def _may_be_set_in(change: Change, path: str, name: str) -> bool:
    """Whether a file assigns to the name in any way, or gives it to code that may, as a string or a symbol."""
    word, code = re.escape(name.lstrip("@")), change.graph.modules.code(path, keep_strings=True)
    assigned = rf"[.@]{word}(, [\w.@, ]+)? *(:[^=\n]+|\|\||\?\?)?=[^=~>]|(\bas |\bfor |=> )[\w.@]*\b{word}\b"
    # PHP sets a property for each parameter of a constructor that has a visibility.
    assigned += rf"|[(,]\s*(private|protected|public) [^,()]*\${word}\b"
    return bool(re.search(rf"""{assigned}|["':]{re.escape(name)}\b["',)\]\n]""", code))


def _sets_attributes_by_name(change: Change, owner: Symbol) -> bool:
    lines = change.code_lines(owner.path)[owner.definition.start - 1 : owner.definition.end]
    return any(map(_SETS_ANY_ATTRIBUTE.search, lines))


def _has_a_base_from_a_library(change: Change, owner: Symbol) -> bool:
    file, names = change.graph.file(owner.path), change.graph.names
    return any(not names.meaning(file, base).symbols for base in names.base_tokens(owner))


def _may_inherit_it(change: Change, owner: Symbol, name: str) -> bool:
    """Whether a class has the name as a member, sets attributes by name, or has a base that cf cannot read."""
    # Libraries seldom set a private attribute, or one of Ruby's, for their subclasses to read.
    is_public = not name.startswith(("_", "@"))
    return bool(change.graph.names.member(owner, name.lstrip("@"))) or any(
        _sets_attributes_by_name(change, ancestor)
        or (is_public and _has_a_base_from_a_library(change, ancestor))
        for ancestor in change.graph.names.ancestors(owner)
    )


def _is_read_from(change: Change, file: CodeFile, token: int, owner: Symbol) -> bool:
    names = change.graph.names
    if file.family == "ruby":
        # The views of `OrdersController` are in `views/orders`. Its partials may be rendered by other controllers too.
        views = re.sub(r"controllers(/.*)_controller\.rb$", r"views\1", owner.path)
        is_inside = file.path == owner.path and owner.definition in file.around(file.table.line(token))
        return is_inside or (file.folder == views and "/_" not in file.path)
    if not file.table.roles[token] & table.MEMBER:
        return False
    receiver, name = names.value(file, file.table.receivers[token]), file.table.name(token)
    return (
        receiver.sure
        and not (receiver.is_open or receiver.many)
        and len(receiver.symbols) == 1
        and owner in names.ancestors(receiver.symbols[0])
        and not _may_inherit_it(change, receiver.symbols[0], name)
    )


def _reads_left(change: Change, owner: Symbol, name: str) -> list[Location]:
    language, knows_the_class = change.graph.file(owner.path).family, change.holders(owner.definition.name)
    holders = {path for path in change.files_with(name) if change.graph.file(path).family == language}
    if len(holders) > _MANY_FILES:
        holders &= knows_the_class | change.importers(owner.path)
    reads = [
        Location(file.path, file.table.line(token))
        for file in map(change.graph.file, holders)
        for token in file.table.tokens_named(name)
        if _is_read_from(change, file, token, owner)
    ]
    if not reads or _may_inherit_it(change, owner, name):
        return []
    # An unrelated class may set an attribute of its own with that name.
    related = {path for path, _ in (*change.graph.names.ancestors(owner), *reads)}
    setters = related | (holders & knows_the_class)
    return [] if any(_may_be_set_in(change, path, name) for path in setters) else change.in_order(reads)


def removed_attributes(change: Change) -> Iterator[Finding]:
    for file in change.files:
        if file.removed and not file.skip and file.path in change.view.files and file.status != "deleted":
            for name, owner in _dropped_attributes(change, file).items():
                if owner.line in file.added:
                    continue  # The class has another base now, which may set the attribute.
                if places := _reads_left(change, Symbol(file.path, owner), name):
                    message = f"`{owner.name}` in {shown(file.path)} no longer sets `{name}`, which is still read here."
                    yield Finding(LEFT_BEHIND, message, places, cause=file.path, subject=name)
