"""Left behind: a definition was removed, renamed or moved, and its old name is still used or mentioned."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from cadre.base.model import Definition, Kind, Role
from cadre.base.text.paths import shown
from cadre.base.text.terms import whole_word
from cadre.features.review.change import Change, Context, Mention, is_compound
from cadre.features.review.dangling import dangling_uses, is_declared_locally, is_from_a_library
from cadre.features.review.finding import LEFT_BEHIND, Finding, Location
from cadre.graph.code_file import CALLABLE_KINDS, TYPE_KINDS, CodeFile, spelling
from cadre.graph.diffs.change import FileChange
from cadre.graph.diffs.definitions import without_locals
from cadre.graph.symbols import Symbol
from cadre.syntax import name_table as table
from cadre.syntax.languages import family, is_code
from cadre.syntax.name_table import Form
from cadre.syntax.roles import is_migration
from cadre.syntax.scoping import can_see, is_distinctive

_NOT_NAMED_IN_CODE = (Kind.TEST, Kind.IMPL, Kind.HEADING, Kind.KEY, Kind.BLOCK)
_OVERRIDES = re.compile(r"\bsuper\b|\bparent::|\bbase\.|\b[oO]verride\b")
_MOST_FILES = 200
_FEW_FILES, _MANY_FILES = 4, 8
_ALIKE = 0.6


def _own_definitions(definitions: Sequence[Definition]) -> list[Definition]:
    return [
        definition
        for definition in without_locals(definitions)
        if definition.kind not in _NOT_NAMED_IN_CODE and re.fullmatch(r"[\w$]{2,}[?!]?", spelling(definition))
    ]


def removed_definitions(file: FileChange) -> list[Definition]:
    """Those of the old version that the new one lacks, also the members of a removed type."""
    if file.skip or not is_code(file.language) or is_migration(file.old.path):
        return []
    kept = {definition.qualified for definition in file.new.parsed.definitions}
    gone = (each for each in _own_definitions(file.old.parsed.definitions) if each.qualified not in kept)
    # A member whose own line stays has not gone. Only the type around it has changed.
    removed = set(file.removed)
    return list({each.qualified: each for each in gone if each.line in removed or not each.parent}.values())


def _successor(file: FileChange, gone: Definition) -> Definition | None:
    """The new definition in the same file that is the old one under another name."""
    known = {definition.name for definition in file.old.parsed.definitions}
    old_code = "\n".join(file.old.lines[gone.line - 1 : gone.end][:40])
    hunks = [hunk for hunk in file.hunks if gone.line in hunk.removed]

    def likeness(new: Definition) -> float:
        code = "\n".join(file.new.lines[new.line - 1 : new.end][:40]).replace(new.name, gone.name)
        is_in_place = any(new.line in hunk.added for hunk in hunks)
        if gone.line == gone.end and not is_in_place:
            return 0
        same_code = SequenceMatcher(None, re.findall(r"\w+", old_code), re.findall(r"\w+", code)).ratio()
        return same_code + SequenceMatcher(None, gone.name, new.name).ratio() / 10

    candidates = [
        new
        for new in _own_definitions(file.new.parsed.definitions)
        if new.name not in known and new.kind is gone.kind
    ]
    near = sorted(candidates, key=lambda new: abs(new.line - gone.line))[:8]
    best = max(near, key=likeness, default=None)
    return best if best and likeness(best) >= _ALIKE + 0.1 else None


def _new_home(change: Change, file: FileChange, gone: Definition) -> str:
    for other in change.files:
        had_it = any(old.qualified == gone.qualified for old in other.old.parsed.definitions)
        if not had_it and any(new.qualified == gone.qualified for new in other.new.parsed.definitions):
            return other.path
    return ""


def _is_provided_otherwise(change: Change, file: FileChange, gone: Definition) -> bool:
    """Whether a member may still exist without a definition: as an attribute, by a macro, or from a base class."""
    name, now = spelling(gone), change.graph.file(file.path)
    if not gone.parent:
        return any(row.first < 0 for row in now.table.declarations(name))
    providing = table.DEFINES | table.DECLARES | table.QUOTED
    is_assigned = any(row.form == Form.ATTRIBUTE for row in now.table.declarations(name))
    is_named_anew = any(
        now.table.roles[token] & providing and now.table.line(token) in change.added_lines(file.path)
        for token in now.table.tokens_named(name)
    )
    old_code = "\n".join(file.old.lines[gone.start - 1 : gone.end])
    if is_assigned or is_named_anew or (gone.kind in CALLABLE_KINDS and _OVERRIDES.search(old_code)):
        return True
    if gone.kind not in CALLABLE_KINDS:
        return False
    earlier = change.earlier.file(file.old.path)
    heads = (
        earlier.table.on_lines(owner.line, owner.line + 2)
        for owner in earlier.owners(gone)
        if owner.kind in TYPE_KINDS
    )
    bases = (token for head in heads for token in earlier.table.tokens_with(table.BASE, head))
    # A common name, or one that other classes have too, is likely to be the base class's.
    is_conventional = not is_distinctive(name) or len(change.graph.modules.definers(name)) > 1
    is_owner_gone = not any(now.owners(gone))
    return (is_conventional or is_owner_gone) and any(
        not change.earlier.names.meaning(earlier, token).symbols for token in bases
    )


def _declares(change: Change, file: CodeFile, name: str) -> bool:
    """Whether a file gives the name a meaning of its own, so that other mentions may be about that."""
    return is_from_a_library(change, file, name) or any(
        row.form in (Form.LOCAL, Form.ATTRIBUTE) for row in file.table.declarations(name)
    )


def _looks_like_code(mention: Mention, gone: Definition) -> bool:
    """For a name that is also a plain word: whether the text spells it as code."""
    before, after = mention.match.string[: mention.match.start()], mention.match.string[mention.match.end() :]
    owner = gone.parent.rpartition(".")[2]
    if owner and re.search(rf"\b{re.escape(owner)}(\.|::|#)$", before):
        return True
    return (gone.kind in CALLABLE_KINDS and after.startswith("()")) or (
        before.endswith("`") and after.startswith(("`", "(")) and not gone.parent
    )


def _is_of_another_type(change: Change, user: CodeFile, token: int, gone: Definition) -> bool:
    """`order.total` is taken for a member of `Order`, which may get it from a macro or a column."""
    receiver, owner = user.table.receivers[token], re.split(r"\.|::", gone.parent)[-1]
    called = user.table.name(receiver).lstrip("@$") if receiver >= 0 and owner else ""
    type_name = "".join(word[:1].upper() + word[1:] for word in called.split("_"))
    is_a_type = (called[:1].isupper() and is_from_a_library(change, user, called)) or bool(
        called and change.graph.modules.types_named(type_name, user.family)
    )
    return is_a_type and type_name not in owner


def _is_use(change: Change, mention: Mention, file: FileChange, gone: Definition) -> bool:
    """Whether an occurrence in code can be a use of the removed definition."""
    path, line = mention.location
    user = change.graph.file(path)
    tokens = [
        token
        for token in user.tokens_at(line, mention.match[0])
        if user.table.column(token) == mention.match.start()
    ]
    if not tokens:
        return is_compound(gone.name)
    roles, is_member = (
        user.table.roles[tokens[0]],
        gone.kind in (Kind.METHOD, Kind.FIELD) or bool(gone.parent),
    )
    meant = change.graph.names.meaning(user, tokens[0])
    if meant.symbols or meant.modules or is_declared_locally(user, tokens[0]):
        return False
    if not can_see(user.family, family(file.language)):
        return is_compound(gone.name) and gone.kind is Kind.FIELD
    if roles & table.MEMBER:
        is_possible = meant.is_open and (is_member or is_compound(gone.name))
        receiver = user.table.receivers[tokens[0]]
        if not is_member and receiver >= 0 and is_from_a_library(change, user, user.table.name(receiver)):
            return False
        # Where types are declared, a value of a type that is gone would have to be named somewhere in the file.
        owner = gone.parent.rpartition(".")[2]
        is_owner_gone = user.scoping.is_typed and owner and not change.graph.modules.definers(owner)
        if is_owner_gone and path not in change.holders(owner):
            return False
        return is_possible and not _is_of_another_type(change, user, tokens[0], gone)
    if roles & table.LABEL:
        return is_compound(gone.name) and meant.is_open and bool(_successor(file, gone))
    return not is_member or user.scoping.implicit_self or user.is_embedding


def _describes_outside_data(
    change: Change, file: FileChange, gone: Definition, found: Sequence[Mention]
) -> bool:
    """A field of an interface only describes objects. If it is dropped, the objects may well keep their key."""
    owners = [each for each in file.old.parsed.definitions if each.qualified == gone.parent]
    is_description = gone.kind is Kind.FIELD and any(
        each.kind in (Kind.INTERFACE, Kind.TYPE, Kind.VARIABLE) for each in owners
    )
    is_in_use = any(mention.context not in (Context.DOC, Context.COMMENT) for mention in found)
    return is_description and is_in_use and not _successor(file, gone)


def _mentions(change: Change, file: FileChange, gone: Definition, is_still_used: bool) -> list[Location]:
    """Where a name that nothing defines any more still stands."""
    paths = change.files_with(name := spelling(gone))
    if file.role is Role.EXAMPLE:
        paths = [path for path in paths if change.role(path) is not Role.SOURCE]
    if len(paths) > _MOST_FILES or not (is_compound(name) or is_distinctive(name)):
        return []
    found = list(change.occurrences(whole_word(name), paths))
    in_code = {mention.location.path for mention in found if mention.context is Context.CODE}
    if any(_declares(change, change.graph.file(path), name) for path in in_code):
        return []
    # A change that writes the name anew in a string or as a key has kept it on purpose.
    if any(
        change.is_added(mention.location)
        and mention.context is Context.STRING
        and change.role(mention.location.path) is Role.SOURCE
        for mention in found
    ):
        return []

    if _describes_outside_data(change, file, gone, found):
        return []

    # A name that several source files have as a whole string, such as an action's, lives on as that string.
    quoting = {
        mention.location.path
        for mention in found
        if re.search(rf"[\"']{re.escape(name)}[\"']", mention.match.string)
        and change.role(mention.location.path) is Role.SOURCE
    }
    if gone.kind in CALLABLE_KINDS and len(quoting) > 1 and not is_still_used:
        return []
    # A member's name that is all over the code, and never on its own type, is likely to be a library's too.
    if gone.parent and len(in_code) > _MANY_FILES and not is_still_used:
        return []

    def is_left_behind(mention: Mention) -> bool:
        if mention.context is Context.CODE:
            is_rare = is_compound(name) or len(in_code) <= _FEW_FILES
            return is_rare and _is_use(change, mention, file, gone)
        return not change.is_deliberate(mention) and (is_compound(name) or _looks_like_code(mention, gone))

    return [mention.location for mention in found if is_left_behind(mention)]


def _other_spelling(name: str) -> str:
    """`giftNote` for `gift_note`, and the reverse. A client often spells a server's field in its own way."""
    if "_" in name.strip("_"):
        return re.sub(r"(?<=.)_([a-z])", lambda match: match[1].upper(), name)
    return re.sub(r"(?<=[a-z\d])[A-Z]", lambda match: f"_{match[0].lower()}", name)


def _in_other_spelling(change: Change, gone: Definition, successor: Definition) -> list[Location]:
    old, new = _other_spelling(gone.name), _other_spelling(successor.name)
    found = list(change.occurrences(whole_word(old), change.files_with(old))) if old != gone.name else []
    paths = {mention.location.path for mention in found}
    is_mapped = any(whole_word(new).search(change.graph.modules.text(path)) for path in paths)
    if is_mapped or any(change.is_added(mention.location) for mention in found):
        return []
    return [mention.location for mention in found if not change.is_deliberate(mention)]


def left_behind(change: Change, file: FileChange, gone: Definition) -> list[Location]:
    """The uses and mentions of a definition that the file no longer has."""
    name, symbol = spelling(gone), Symbol(file.old.path, gone)
    if _is_provided_otherwise(change, file, gone):
        return []
    places = list(dangling_uses(change, symbol, name))
    if not any(
        definition.kind is not Kind.HEADING
        and is_code(change.view.files[path].language)
        and not is_migration(path)
        for path, definition in change.view.named([name])
    ):
        places += _mentions(change, file, gone, is_still_used=bool(places))
        if gone.kind is Kind.FIELD and (successor := _successor(file, gone)):
            places += _in_other_spelling(change, gone, successor)
    return change.in_order(places)


def _fate(change: Change, file: FileChange, gone: Definition) -> str:
    if successor := _successor(file, gone):
        return f"was renamed to `{successor.name}` in {shown(file.path)}"
    if home := _new_home(change, file, gone):
        return f"moved from {shown(file.old.path)} to {shown(home)}"
    return f"was removed from {shown(file.old.path)}"


def removed_names(change: Change) -> Iterator[Finding]:
    for file in change.files:
        for gone in removed_definitions(file):
            if places := left_behind(change, file, gone):
                verb = "used" if change.is_code_naming(places[0], spelling(gone)) else "named"
                message = f"`{gone.qualified}` {_fate(change, file, gone)}, and is still {verb} here."
                yield Finding(LEFT_BEHIND, message, places, cause=file.path)
