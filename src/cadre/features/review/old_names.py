"""Finds text that still spells the name of a removed definition, once nothing in the repository has that name.

This is the weakest evidence of a leftover, because a library, a local variable or a plain word can have the same
spelling. So the first question is whether the name lives on with another meaning. If it may, nothing is reported.
"""

import re
from collections.abc import Sequence
from posixpath import dirname

from cadre.base.model import Kind, Role
from cadre.base.text.terms import whole_word
from cadre.features.review.change import Change, Context, Mention, is_compound
from cadre.features.review.dangling import (
    has_an_outside_meaning,
    is_declared_locally,
    is_from_a_library,
    receiver_name,
)
from cadre.features.review.finding import Location
from cadre.features.review.removals import Removal
from cadre.graph.code_file import CALLABLE_KINDS, CodeFile
from cadre.syntax import name_table as table
from cadre.syntax.languages import family, is_embedding
from cadre.syntax.name_table import Form
from cadre.syntax.roles import locale_of
from cadre.syntax.scoping import can_see, is_distinctive

_FILE_EXTENSION = re.compile(r"\.(vue|svelte|[jt]sx?|py|rb|go|rs|html|css)\b")
_STANDARD_MODULES = ("std", "env", "fs", "io", "mem", "process", "str", "thread")
_MOST_FILES = 200
_SHORTEST_WORD = 4
_FEW_FILES, _MANY_FILES = 3, 8
# In these languages, an object of unknown type may be a module that offers a top-level function.
_MODULES_ARE_VALUES = ("python", "typescript", "ruby", "php", "lua", "html")


def _token_of(change: Change, mention: Mention) -> int | None:
    file = change.graph.file(mention.location.path)
    tokens = file.tokens_at(mention.location.line, mention.match[0])
    return next((token for token in tokens if file.table.column(token) == mention.match.start()), None)


def _has_another_meaning_in(change: Change, file: CodeFile, removal: Removal) -> bool:
    """Whether a file declares the name for itself, or imports it from a library."""
    # `const { save } = cart` does use a member named save.
    is_local_to_its_file = removal.file.role is Role.TEST or is_embedding(removal.file.language)
    may_be_unpacked = not is_local_to_its_file and (removal.definition.exported or bool(removal.owner))
    forms = (Form.LOCAL, Form.ATTRIBUTE) if may_be_unpacked else (Form.LOCAL, Form.ATTRIBUTE, Form.ALIAS)
    is_declared = any(row.form in forms for row in file.table.declarations(removal.name))
    return is_declared or has_an_outside_meaning(change, file, removal.name)


def _is_written_anew(change: Change, mention: Mention) -> bool:
    """Whether the change itself wrote the name as a member, a key or a string, and so kept it on purpose."""
    if not change.is_added(mention.location):
        return False
    if mention.context is Context.STRING:
        return change.role(mention.location.path) is Role.SOURCE
    token = _token_of(change, mention) if mention.context is Context.CODE else None
    roles = change.graph.file(mention.location.path).table.roles
    return token is not None and bool(roles[token] & (table.MEMBER | table.LABEL))


def _is_a_key_in_source(change: Change, mention: Mention) -> bool:
    """Whether the source gives a value to the name, as in `name: 1` or `config.name = 1`."""
    after, token = mention.match.string[mention.match.end() :], _token_of(change, mention)
    roles = 0 if token is None else change.graph.file(mention.location.path).table.roles[token]
    is_a_key = (roles & table.LABEL and after.startswith(": ")) or (
        roles & table.MEMBER and after.startswith(" = ")
    )
    return bool(is_a_key) and change.role(mention.location.path) is Role.SOURCE


def _is_the_definition(change: Change, mention: Mention, removal: Removal) -> bool:
    first_line = removal.file.old.lines[removal.definition.line - 1].strip()
    return change.is_added(mention.location) and first_line in mention.match.string


def _describes_outside_data(removal: Removal, mentions: Sequence[Mention]) -> bool:
    """Whether a dropped field of an interface only described objects, which may well keep their key."""
    owners = (
        old for old in removal.file.old.parsed.definitions if old.qualified == removal.definition.parent
    )
    return (
        removal.definition.kind is Kind.FIELD
        and not removal.successor
        and any(owner.kind in (Kind.INTERFACE, Kind.TYPE, Kind.VARIABLE) for owner in owners)
        and any(mention.context not in (Context.DOC, Context.COMMENT) for mention in mentions)
    )


def _has_three_words(name: str) -> bool:
    """Whether a name has three words or more. Two authors seldom choose the same name of that length."""
    return len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)) > 2


def _is_too_widespread(change: Change, removal: Removal, files_using: int) -> bool:
    """Whether many files still use the name and the change took it out of few, which suggests a library's name."""
    word = whole_word(removal.name)
    files_cleaned = sum(
        bool(word.search(file.old.plain) and not word.search(file.new.plain)) for file in change.files
    )
    is_specific = removal.successor or _has_three_words(removal.name)
    is_plain_member = removal.is_member or not is_compound(removal.name)
    return is_plain_member and files_using > max(_MANY_FILES if is_specific else _FEW_FILES, files_cleaned)


def _lives_on(change: Change, removal: Removal, mentions: Sequence[Mention], has_broken_uses: bool) -> bool:
    """Whether the name seems to have another meaning, which the remaining mentions may be about."""
    in_code = {mention.location.path for mention in mentions if mention.context is Context.CODE}
    if _describes_outside_data(removal, mentions) or any(
        _has_another_meaning_in(change, change.graph.file(path), removal) for path in in_code
    ):
        return True
    # A function's name that the source also uses as a key is likely to be the parameter of another service.
    if removal.definition.kind in CALLABLE_KINDS and any(
        _is_a_key_in_source(change, mention) for mention in mentions
    ):
        return True
    if has_broken_uses:
        return False
    # Where types are declared, a field's uses resolve. Those that did not are about a type that cf does not know.
    is_in_typed_code = any(change.graph.file(path).scoping.is_typed for path in in_code)
    if is_in_typed_code and removal.definition.kind is Kind.FIELD:
        return True
    # A definition that was only commented out is expected back, as are its uses in comments.
    if not in_code and any(_is_the_definition(change, mention, removal) for mention in mentions):
        return True
    # A test's support code often opens a library's module again, to patch it.
    if _is_in_a_test(removal) and removal.definition.kind is Kind.MODULE and in_code:
        return True
    # A name that several source files have as a whole string, such as an action's, lives on as that string.
    in_data = {mention.location.path for mention in mentions if mention.context is Context.DATA}
    quoted = re.compile(rf"[\"']{re.escape(removal.name)}[\"']")
    quoting = {mention.location.path for mention in mentions if quoted.search(mention.match.string)}
    is_an_identifier = sum(change.role(path) is Role.SOURCE for path in quoting) > 1 or any(
        map(locale_of, quoting)
    )
    return (
        (is_an_identifier and removal.definition.kind in CALLABLE_KINDS)
        or any(_is_written_anew(change, mention) for mention in mentions)
        or _is_too_widespread(change, removal, len(in_code if removal.successor else in_code | in_data))
    )


def _is_in_a_test(removal: Removal) -> bool:
    return removal.file.role is Role.TEST or bool(re.match(r"tests?\b", removal.definition.qualified))


def _needs_an_object(change: Change, removal: Removal) -> bool:
    """Whether other files can reach the name only as a member, because its component or module does not export it."""
    old, definition = change.earlier.file(removal.file.old.path), removal.definition
    return old.is_embedding or (old.family == "typescript" and bool(old.imports) and not definition.exported)


def _is_of_another_type(change: Change, user: CodeFile, receiver: str, removal: Removal) -> bool:
    """Whether the receiver seems to be a library's class, or an object of a type other than the removed member's.

    `order.total` is taken for a member of `Order`, if `Order` has a base class that may supply it, as a model has.
    """
    type_name = "".join(word[:1].upper() + word[1:] for word in receiver.lstrip("@$").split("_"))
    types = change.graph.modules.types_named(type_name, user.family) if type_name else []
    has_a_base = any(True for named in types for _ in change.graph.names.base_tokens(named))
    is_from_outside = receiver[:1].isupper() and not change.graph.modules.definers(receiver)
    return (has_a_base or is_from_outside) and type_name not in removal.owner


def _may_be_the_removed_member(change: Change, user: CodeFile, receiver: str, removal: Removal) -> bool:
    """Whether `receiver.name`, with a receiver of unknown type, can be a use of the removed definition."""
    if not removal.is_member:
        is_a_library = is_from_a_library(change, user, receiver)
        return user.family in _MODULES_ARE_VALUES and is_compound(removal.name) and not is_a_library
    # Where types are declared, a value of a type that is gone would have to be named somewhere in the file.
    is_owner_gone = removal.owner and not change.graph.modules.definers(removal.owner)
    declares_types = user.family not in _MODULES_ARE_VALUES
    if (
        is_owner_gone
        and declares_types
        and not _has_three_words(removal.name)
        and user.path not in change.holders(removal.owner)
    ):
        return False
    return not (removal.owner and _is_of_another_type(change, user, receiver, removal))


def _is_part_of_a_longer_name(mention: Mention) -> bool:
    """Whether a sign makes another name of it, as in `#total` or `save!`."""
    line, (start, end) = mention.match.string, mention.match.span()
    return line[:start].endswith("#") or bool(re.match(r"[!?](?![=.?])", line[end:]))


def _may_be_on_its_module(change: Change, user: CodeFile, token: int, removal: Removal) -> bool:
    """Whether the receiver of a top-level name may stand for the module, and is not just some object."""
    receiver = user.table.receivers[token]
    if user.path == removal.file.path:
        return receiver_name(user, token) in (*user.scoping.own_object, "exports")
    is_a_variable = receiver >= 0 and is_declared_locally(user, receiver)
    is_unmistakable = _has_three_words(removal.name) and removal.definition.exported
    return not is_a_variable or is_unmistakable or user.path in _importers(change, removal)


def _importers(change: Change, removal: Removal) -> set[str]:
    return {importer for importer, _ in change.view.edges_to([removal.file.old.path])}


def _may_be_a_use(change: Change, mention: Mention, removal: Removal) -> bool:
    """Whether a mention in code that did not resolve to the removed definition can still have meant that definition."""
    user, token = change.graph.file(mention.location.path), _token_of(change, mention)
    is_elsewhere = user.path != removal.file.path
    # Where other files reach a test's helper by an import, their uses would have been resolved.
    if is_elsewhere and _is_in_a_test(removal) and user.scoping.imports_every_name:
        return False
    if token is None:
        return is_compound(removal.name) and not _is_part_of_a_longer_name(mention)
    meaning, roles = change.graph.names.meaning(user, token), user.table.roles[token]
    if meaning.symbols or meaning.modules or is_declared_locally(user, token):
        return False
    if is_elsewhere and is_embedding(removal.file.language) and removal.definition.kind is Kind.VARIABLE:
        return False
    if is_elsewhere and _needs_an_object(change, removal) and not roles & (table.MEMBER | table.LABEL):
        return False
    is_field = removal.definition.kind is Kind.FIELD
    if not can_see(user.family, family(removal.file.language)):
        return is_field and is_compound(removal.name)
    if roles & table.MEMBER:
        receiver = receiver_name(user, token)
        is_on_its_owner = bool(receiver) and receiver == removal.owner
        is_possible = meaning.is_open or _has_three_words(removal.name)
        # `shop::total` is a path through modules, which may be those of another crate of this project.
        if not removal.is_member and mention.match.string[: mention.match.start()].endswith("::"):
            return (
                is_compound(removal.name) or receiver in ("crate", "super")
            ) and receiver not in _STANDARD_MODULES
        if not (removal.is_member or _may_be_on_its_module(change, user, token, removal)):
            return False
        return is_on_its_owner or (
            is_possible and _may_be_the_removed_member(change, user, receiver, removal)
        )
    if roles & table.LABEL:
        return meaning.is_open and is_field and is_compound(removal.name) and bool(removal.successor)
    if is_elsewhere and not is_compound(removal.name) and not _may_see_a_plain_word(change, user, removal):
        return False
    return not removal.is_member or user.scoping.implicit_self or user.is_embedding


def _may_see_a_plain_word(change: Change, user: CodeFile, removal: Removal) -> bool:
    """Whether a bare name of one word may be the removed one, and not a framework's, such as `capture` or `lock!`."""
    if user.scoping.imports_every_name:
        return False
    is_a_helper = user.scoping.is_template and re.search(r"helper|controller", removal.file.path)
    is_a_method = removal.owner and removal.definition.kind in CALLABLE_KINDS
    return not is_a_method or bool(is_a_helper) or user.path in change.holders(removal.owner)


def _is_spelled_as_code(mention: Mention, removal: Removal) -> bool:
    """Whether prose writes a name that is also a plain word as code: `Meter.reset`, `reset()` or in backticks."""
    before, after = mention.match.string[: mention.match.start()], mention.match.string[mention.match.end() :]
    is_qualified = removal.owner and re.search(rf"\b{re.escape(removal.owner)}(\.|::|#)$", before)
    is_called = removal.definition.kind in CALLABLE_KINDS and after.startswith("()")
    is_in_backticks = before.endswith("`") and after.startswith(("`", "(")) and not removal.owner
    return bool(is_qualified or is_called or (is_in_backticks and len(removal.name) >= _SHORTEST_WORD))


def _is_left_behind(change: Change, mention: Mention, removal: Removal) -> bool:
    if mention.context is Context.CODE:
        return _may_be_a_use(change, mention, removal)
    is_a_file_name = _FILE_EXTENSION.match(mention.match.string, mention.match.end())
    if is_a_file_name or change.is_deliberate(mention):
        return False
    # An example that defines the name for itself does not speak of the project's definition.
    is_in_a_doc = mention.context is Context.DOC
    if (
        is_in_a_doc
        and not removal.successor
        and change.names_of_examples(mention.location.path).get(removal.name) == ""
    ):
        return False
    # Nothing reaches a test's helper by a string or a key, and `env::temp_dir` is a library's function.
    is_qualified = mention.match.string[: mention.match.start()].endswith(("::", "."))
    if _is_in_a_test(removal) and (is_qualified or mention.context in (Context.STRING, Context.DATA)):
        return False
    return is_compound(removal.name) or _is_spelled_as_code(mention, removal)


def _in_other_case(name: str) -> str:
    """Converts snake case to camel case, and the reverse: `giftNote` for `gift_note`."""
    if "_" in name.strip("_"):
        return re.sub(r"(?<=.)_([a-z])", lambda match: match[1].upper(), name)
    return re.sub(r"(?<=[a-z\d])[A-Z]", lambda match: f"_{match[0].lower()}", name)


def _mentions_in_other_case(change: Change, old_name: str, new_name: str) -> list[Location]:
    """Where a renamed field is still spelled in the other case style, as a client often spells a server's field."""
    old, new = _in_other_case(old_name), _in_other_case(new_name)
    mentions = list(change.occurrences(whole_word(old), change.files_with(old))) if old != old_name else []
    paths = {mention.location.path for mention in mentions}
    knows_both = any(whole_word(new).search(change.text(path)) for path in paths)
    if knows_both or any(change.is_added(mention.location) for mention in mentions):
        return []
    return [mention.location for mention in mentions if not change.is_deliberate(mention)]


def _files_that_know_the_owner(change: Change, removal: Removal) -> set[str]:
    """The files that name a member's type, import its file or stand in its folder, and templates, which need not."""
    path = removal.file.old.path
    holders = change.holders(removal.name)
    beside = {other for other in holders if dirname(other) == dirname(path)}
    templates = {other for other in holders if change.graph.file(other).scoping.is_template}
    return _importers(change, removal) | beside | templates | change.holders(removal.owner)


def _is_a_private_value(removal: Removal) -> bool:
    """Whether a variable belonged to its own module, component or script."""
    language, definition = removal.file.language, removal.definition
    is_private = not definition.exported or is_embedding(language) or family(language) == "shell"
    return definition.kind is Kind.VARIABLE and not removal.owner and is_private


def remaining_mentions(change: Change, removal: Removal, has_broken_uses: bool) -> list[Location]:
    """The places that still spell a removed name.

    `has_broken_uses` says that some references are known to have led to the definition, and now lead nowhere.
    """
    places = []
    if removal.definition.kind is Kind.FIELD and removal.successor:
        places += _mentions_in_other_case(change, removal.name, removal.successor.name)
    paths = change.files_with(removal.name)
    if removal.file.role is Role.EXAMPLE or _is_in_a_test(removal):
        other_roles = (Role.SOURCE, Role.CONFIG)
        paths = [path for path in paths if change.role(path) not in other_roles or path == removal.file.path]
    if len(paths) > _MOST_FILES and is_compound(removal.name) and is_distinctive(removal.name):
        change.unfinished.append(
            f"Mentions of `{removal.name}` were not listed, as {len(paths):,} files may have it."
        )
    if len(paths) <= _MOST_FILES and is_distinctive(removal.name):
        mentions = list(change.occurrences(whole_word(removal.name), paths))
        if _lives_on(change, removal, mentions, has_broken_uses):
            return places
        if _is_a_private_value(removal):
            users = {removal.file.path, *_importers(change, removal)}
            mentions = [
                mention
                for mention in mentions
                if mention.location.path in users or mention.context in (Context.DOC, Context.COMMENT)
            ]
        # Libraries and other types have members called `set_port` or `createdAt` too.
        is_of_a_type = removal.owner and removal.definition.kind in (Kind.METHOD, Kind.FIELD)
        if is_of_a_type and not (has_broken_uses or removal.successor or _has_three_words(removal.name)):
            related = _files_that_know_the_owner(change, removal)
            mentions = [mention for mention in mentions if mention.location.path in related]
        left = [mention for mention in mentions if _is_left_behind(change, mention, removal)]
        # Text may be about any code that has the name, and some of that code has another meaning for it.
        if any(mention.context is Context.CODE and mention not in left for mention in mentions):
            left = [mention for mention in left if mention.context is Context.CODE]
        places += [mention.location for mention in left]
    return places
