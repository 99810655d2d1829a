"""The definitions that a change took out of a file, and the new name of each one that was only renamed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from cadre.base.model import Definition, Kind, Role
from cadre.features.review.successors import successor_of
from cadre.graph.code_file import spelling
from cadre.graph.diffs.change import FileChange, Version
from cadre.graph.diffs.definitions import without_locals
from cadre.graph.symbols import Symbol
from cadre.syntax.languages import family, is_code
from cadre.syntax.roles import is_a_module_of_tests, is_migration

_NOT_NAMED_IN_CODE = (Kind.TEST, Kind.IMPL, Kind.HEADING, Kind.KEY, Kind.BLOCK)
# In these languages, a type has only the members that it declares or visibly inherits.
OWNERS_ARE_PLAIN = ("go", "java", "python", "rust")
_NAME = re.compile(r"[\w$]{2,}[?!]?")


def _handed_out(version: Version) -> Iterator[Definition]:
    """The inner functions that a top-level function returns in an object, as a hook or a factory does."""
    definitions = version.parsed.definitions
    outer = {own.name: own for own in definitions if own.kind is Kind.FUNCTION and not own.parent}
    for inner in definitions if family(version.parsed.language) == "typescript" else ():
        if inner.kind is Kind.FUNCTION and (maker := outer.get(inner.parent)):
            rest = "\n".join(version.code_lines[inner.end : maker.end])
            if re.search(rf"\breturn \{{(?:[^{{}}]*,)?\s*{re.escape(inner.name)}\s*[,}}]", rest):
                yield inner


def _usable_by_name(version: Version) -> list[Definition]:
    return [
        definition
        for definition in (*without_locals(version.parsed.definitions), *_handed_out(version))
        if definition.kind not in _NOT_NAMED_IN_CODE and _NAME.fullmatch(spelling(definition))
        if not (definition.kind is Kind.MODULE and is_a_module_of_tests(definition.name))
    ]


def _only_in(version: Version, other: Version) -> list[Definition]:
    """The definitions of one version of a file whose names the other version does not have."""
    other_names = {definition.name for definition in other.parsed.definitions}
    return [own for own in _usable_by_name(version) if own.name not in other_names]


@dataclass(frozen=True)
class Removal:
    file: FileChange
    definition: Definition
    """The definition as the old version of the file had it."""

    @property
    def name(self) -> str:
        return spelling(self.definition)

    @property
    def owner(self) -> str:
        """The unqualified name of the type or module around the definition. Empty for a top-level definition."""
        return re.split(r"\.|::", self.definition.parent)[-1]

    @property
    def is_member(self) -> bool:
        return self.definition.kind in (Kind.METHOD, Kind.FIELD) or bool(self.owner)

    @property
    def is_in_a_test(self) -> bool:
        return self.file.role is Role.TEST or is_a_module_of_tests(self.definition.parent.partition(".")[0])

    @property
    def has_a_long_name(self) -> bool:
        """Whether the name has three words or more. Two authors seldom choose the same name of that length."""
        return len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+", self.name)) > 2

    @property
    def symbol(self) -> Symbol:
        return Symbol(self.file.old.path, self.definition)

    @property
    def old_code(self) -> str:
        return "\n".join(self.file.old.code_lines[self.definition.start - 1 : self.definition.end])

    @cached_property
    def successor(self) -> Definition | None:
        """The new definition in the same file that is the removed one under another name, if there is one."""
        old, new = self.file.old, self.file.new
        return successor_of(self.file, self.definition, _only_in(old, new), _only_in(new, old))


def _is_only_unread(file: FileChange, gone: Definition) -> bool:
    """Whether a definition is still written, on a line where the parser lost its way and saw none."""
    line = file.old.lines[gone.line - 1]
    keywords, name, _ = line.partition(gone.name)
    # Without a keyword, the start of the line may as well be a use of the name.
    if not (name and keywords.strip()) and gone.line == gone.end:
        return False
    start = re.compile(
        rf"\s*{re.escape(keywords.lstrip() + name)}\b" if keywords.strip() else rf"{re.escape(line)}$"
    )
    read = {definition.line for definition in file.new.parsed.definitions}
    return any(start.match(text) for number, text in enumerate(file.new.lines, 1) if number not in read)


def removals_in(file: FileChange) -> list[Removal]:
    """The definitions of a file's old version that its new version lacks, including the members of a removed type."""
    if file.skip or not is_code(file.language) or is_migration(file.old.path):
        return []
    kept = {definition.qualified for definition in file.new.parsed.definitions}
    removed_lines = set(file.removed)
    # A definition whose own line stays has not gone. The type around it has changed, or a syntax error hides it.
    code = {line.strip() for line in file.new.code_lines}
    members = {definition.name for definition in file.new.parsed.definitions if definition.parent}

    def has_changed_its_owner(member: Definition) -> bool:
        return member.parent in kept and member.name in members and file.language in OWNERS_ARE_PLAIN

    gone = {
        definition.qualified: definition
        for definition in _usable_by_name(file.old)
        if definition.qualified not in kept
        and (
            definition.line in removed_lines
            or file.old.code_lines[definition.line - 1].strip() not in code
            or has_changed_its_owner(definition)
        )
    }
    unread = {name for name, definition in gone.items() if _is_only_unread(file, definition)}
    return [Removal(file, own) for own in gone.values() if unread.isdisjoint((own.qualified, own.parent))]
