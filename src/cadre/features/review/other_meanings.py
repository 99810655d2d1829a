"""Judges whether the name of a removed definition lives on with another meaning.

A library, a local variable, a key or a plain word can have the same spelling, and what remains may be about that.
"""

import re
from collections.abc import Collection, Sequence

from cadre.base.model import Kind, Role
from cadre.base.text.terms import whole_word
from cadre.features.review.change import Change, Context, Mention, is_compound
from cadre.features.review.dangling import (
    has_an_outside_meaning,
)
from cadre.features.review.removals import Removal
from cadre.git import lineage
from cadre.graph.code_file import CALLABLE_KINDS, CodeFile
from cadre.syntax import name_table as table
from cadre.syntax.languages import is_embedding
from cadre.syntax.name_table import Form
from cadre.syntax.roles import locale_of

_FEW_FILES, _MANY_FILES = 3, 8
_MOST_COMMITS = 100


def _follows_a_key(change: Change, file: CodeFile, token: int) -> bool:
    line = change.lines(file.path)[file.table.line(token) - 1]
    return line.endswith(": ", 0, file.table.column(token))


def _has_another_meaning_in(change: Change, file: CodeFile, removal: Removal) -> bool:
    """Whether a file declares the name for itself, or imports it from a library."""
    # `const { save } = cart` does use a member named save.
    is_local_to_its_file = removal.file.role is Role.TEST or is_embedding(removal.file.language)
    may_be_unpacked = not is_local_to_its_file and (removal.definition.exported or bool(removal.owner))
    forms = (Form.LOCAL, Form.ATTRIBUTE) if may_be_unpacked else (Form.LOCAL, Form.ATTRIBUTE, Form.ALIAS)
    is_declared = any(row.form in forms for row in file.table.declarations(removal.name))
    # `const { data: total } = query` gives the name to something else.
    is_declared = is_declared or any(
        row.form == Form.ALIAS and _follows_a_key(change, file, row.token)
        for row in file.table.declarations(removal.name)
    )
    is_a_helper_of_rspec = f"let(:{removal.name})" in change.text(file.path)
    return is_declared or is_a_helper_of_rspec or has_an_outside_meaning(change, file, removal.name)


def _is_written_anew(change: Change, mention: Mention) -> bool:
    """Whether the change itself wrote the name as a member, a key or a string, and so kept it on purpose."""
    if not change.is_added(mention.location):
        return False
    if mention.context is Context.STRING:
        return change.role(mention.location.path) is Role.SOURCE
    token = change.token_of(mention) if mention.context is Context.CODE else None
    # A definition can move into code that cf does not parse, such as a script that is a template.
    if token is None and re.match(
        r"( =|:) (async )?(function\b|\()", mention.match.string[mention.match.end() :]
    ):
        return True
    roles = change.graph.file(mention.location.path).table.roles
    return token is not None and bool(roles[token] & (table.MEMBER | table.LABEL))


def _is_a_key_in_source(change: Change, mention: Mention) -> bool:
    """Whether the source gives a value to the name, as in `name: 1` or `config.name = 1`."""
    after, token = mention.match.string[mention.match.end() :], change.token_of(mention)
    roles = 0 if token is None else change.graph.file(mention.location.path).table.roles[token]
    is_a_key = (roles & table.LABEL and after.startswith(": ")) or (
        roles & table.MEMBER and after.startswith(" = ")
    )
    return bool(is_a_key) and change.role(mention.location.path) is Role.SOURCE


def _is_the_definition(change: Change, mention: Mention, removal: Removal) -> bool:
    first_line = removal.file.old.lines[removal.definition.line - 1].strip()
    return change.is_added(mention.location) and first_line in mention.match.string


def _describes_outside_data(removal: Removal, mentions: Sequence[Mention]) -> bool:
    """Whether an interface dropped or respelled a field that only described objects, which may well keep their key."""
    new_name = removal.successor.name if removal.successor else removal.name
    is_the_same_word = new_name.replace("_", "").lower() == removal.name.replace("_", "").lower()
    owners = (
        old for old in removal.file.old.parsed.definitions if old.qualified == removal.definition.parent
    )
    return (
        removal.definition.kind is Kind.FIELD
        and is_the_same_word
        and any(
            owner.kind in (Kind.INTERFACE, Kind.TYPE, Kind.VARIABLE) or "TypedDict" in owner.signature
            for owner in owners
        )
        and any(mention.context not in (Context.DOC, Context.COMMENT) for mention in mentions)
    )


def _is_too_widespread(change: Change, removal: Removal, files_using: int) -> bool:
    """Whether many files still use the name and the change took it out of few, which suggests a library's name."""
    word = whole_word(removal.name)
    files_cleaned = sum(
        bool(word.search(file.old.plain) and not word.search(file.new.plain)) for file in change.files
    )
    is_specific = removal.successor or removal.has_a_long_name
    is_plain_member = removal.is_member or not is_compound(removal.name)
    return is_plain_member and files_using > max(_MANY_FILES if is_specific else _FEW_FILES, files_cleaned)


def is_older_than_its_definition(change: Change, removal: Removal, paths: Collection[str]) -> bool:
    """Whether one of these files had the name before the definition was written, and so means something else by it."""
    repo, definer, word = change.workspace.repo, removal.file.old.path, whole_word(removal.name)
    commits = change.view.history.hashes_of([definer], _MOST_COMMITS)
    if not (first := lineage.first_to_write(repo, commits, definer, removal.name)):
        return False

    def had_it_before(path: str) -> bool:
        return bool(word.search(lineage.content_at(repo, f"{first}^", path).decode(errors="replace")))

    if had_it_before(definer) or not any(map(had_it_before, sorted(paths)[:_MANY_FILES])):
        return False
    # If that commit took the name out of another file, the definition only moved then.
    return not any(line[0] == "-" and word.search(line) for line in lineage.changed_lines(repo, [first], ()))


def _is_made_elsewhere(change: Change, removal: Removal, mentions: Sequence[Mention]) -> bool:
    """Whether a compiler, a query or a script makes the same name, without a definition that cf reads."""
    # Lombok and Kotlin write accessors for the fields of any other class.
    accessor = re.fullmatch(r"(?:get|set|is)([A-Z])(\w*)", removal.name)
    field = accessor[1].lower() + accessor[2] if accessor and removal.file.language == "java" else ""
    if field and any(path != removal.file.path for path in change.graph.modules.definers(field)):
        return True
    # A query can give the name to a table or a value of its own.
    in_strings = (mention.match for mention in mentions if mention.context is Context.STRING)
    if any(match.string[: match.start()].endswith(" AS ") for match in in_strings):
        return True
    # Each script and each makefile has variables of its own.
    assigned = re.compile(rf"\s*(export )?{re.escape(removal.name)} *[?:]?=")
    return removal.file.language == "shell" and any(
        assigned.match(mention.match.string) for mention in mentions
    )


def lives_on(change: Change, removal: Removal, mentions: Sequence[Mention], has_broken_uses: bool) -> bool:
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
    if _is_made_elsewhere(change, removal, mentions):
        return True
    if has_broken_uses:
        return False
    # A variable that held a library is named after that library.
    if re.search(rf"""\b{re.escape(removal.name)} = require\(["']\w""", removal.file.old.plain):
        return True
    # Where types are declared, a field's uses resolve. Those that did not are about a type that cf does not know.
    is_in_typed_code = any(change.graph.file(path).scoping.is_typed for path in in_code)
    if is_in_typed_code and removal.definition.kind is Kind.FIELD:
        return True
    # Text often capitalises a name, or writes a type's name as its variable's.
    other_initial = removal.name[0].swapcase() + removal.name[1:]
    if (
        removal.is_member
        and not (in_code or removal.successor)
        and change.graph.modules.definers(other_initial)
    ):
        return True
    # Compiled code does not look a field up by a string. If it has such a string, that is the key of a setting.
    if removal.file.language in ("go", "rust") and f'["{removal.name}"]' in removal.file.new.plain:
        return True
    # A definition that was only commented out is expected back, as are its uses in comments.
    if not in_code and any(_is_the_definition(change, mention, removal) for mention in mentions):
        return True
    # A test's support code often opens a library's module again, to patch it.
    if removal.is_in_a_test and removal.definition.kind is Kind.MODULE and in_code:
        return True
    # A name that several source files have as a whole string, such as an action's, lives on as that string.
    quoted = re.compile(rf"[\"']{re.escape(removal.name)}[\"']")
    quoting = {mention.location.path for mention in mentions if quoted.search(mention.match.string)}
    in_prose = (Context.DOC, Context.COMMENT)
    outside_prose = {mention.location.path for mention in mentions if mention.context not in in_prose}
    is_an_identifier = sum(change.role(path) is Role.SOURCE for path in quoting) > 1 or any(
        map(locale_of, quoting)
    )
    return (
        (is_an_identifier and removal.definition.kind in CALLABLE_KINDS)
        or any(_is_written_anew(change, mention) for mention in mentions)
        or _is_too_widespread(change, removal, len(outside_prose))
    )
