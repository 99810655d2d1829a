"""Judges whether a type that lost a member has gained a base, a mixin or a macro which may supply that member."""

import re

from cadre.base.model import Definition
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.terms import whole_word
from cadre.features.review.change import Change
from cadre.features.review.removals import Removal
from cadre.graph.code_file import TYPE_KINDS
from cadre.syntax import name_table as table

# A spread, a derive macro, an annotation, an embedded type or a mixin gives a type members that no definition shows.
_SUPPLIES_MEMBERS = lazy_pattern(
    r"""(?x) \s* (?: \.\.\.\w
    | \#\[ (?!allow|cfg|doc|inline|must_use|serde|test)
    | @ (?: Builder | Data | Getter | Setter | Value | \w*Constructor | total_ordering ) \b
    | \*? [a-z]\w* \. [A-Z]\w* \s* (?: `.* )? $
    | (?: extend | include | prepend ) \ + [A-Z]
    )"""
)
_MIXIN = lazy_pattern(r"\s*(?:extend|include|prepend) +(?:\w+::)*(\w+)$")
_CALLBACKS = ("validate", "before_", "after_", "around_", "skip_")
_STANDARD_DERIVES = lazy_pattern(
    r"#\[derive\(((Clone|Copy|Debug|Default|(Des|S)erialize|Display|(Partial)?(Eq|Ord)|Hash),? ?)+\)\]"
)


def _may_supply(change: Change, line: str, name: str) -> bool:
    """Whether a line in a type's body may give the type a member, as `belongs_to :author` gives it `author_id`."""
    if macro := re.match(r"\s*(\w+)[ (]+(?::\w|(?<=enum )\w+:)", line):
        symbols = () if macro[1].startswith(_CALLBACKS) else re.findall(r":(\w{3,})", line)
        if macro[1] == "enum":
            symbols = re.findall(r"\w{3,}", line)[1:]
        if macro[1].startswith("attr_"):
            return name in symbols
        return any(symbol in name for symbol in symbols)
    # The project's own mixin can only supply a name that it spells.
    if (mixin := _MIXIN.match(line)) and (definers := change.graph.modules.definers(mixin[1])):
        return not change.holders(name).isdisjoint(definers)
    if line.strip().lstrip("*").partition(" `")[0].strip() == name and line.startswith("\t"):
        return True  # In Go, an embedded type is a field of its own name.
    return bool(_SUPPLIES_MEMBERS.match(line)) and not _STANDARD_DERIVES.fullmatch(line.strip())


def _gained_a_base(change: Change, removal: Removal, owner: Definition) -> bool:
    """Whether a type has a new base that may supply the member: a library's, or any if the name is still defined."""
    file, names = change.graph.file(removal.file.path), change.graph.names
    if owner.line not in change.added_lines(file.path):
        return False
    bases = file.table.tokens_with(table.BASE, file.table.on_lines(owner.line, owner.line))
    old_headers = " ".join(
        old.signature for old in removal.file.old.parsed.definitions if old.name == owner.name
    )
    return any(
        change.graph.modules.definers(removal.name)
        or (
            all(symbol.definition == owner for symbol in names.meaning(file, base).symbols)
            and not whole_word(file.table.name(base)).search(old_headers.replace(owner.name, "", 1))
        )
        for base in bases
    )


def owner_gained_members(change: Change, removal: Removal) -> bool:
    """Whether the change added a line to the member's type that may supply the member in another way."""
    file = removal.file
    blocks = [block for block in file.new.parsed.definitions if block.name == removal.owner]
    added = change.added_lines(file.path)
    if any(_gained_a_base(change, removal, block) for block in blocks):
        return True
    # An attribute or an annotation inside the body belongs to another member.
    lines = (
        line
        for block in blocks
        for number, line in enumerate(file.new.lines[block.start - 1 : block.end], block.start)
        if number in added and (number <= block.line or not line.lstrip().startswith(("#[", "@")))
    )
    return removal.definition.kind not in TYPE_KINDS and any(
        _may_supply(change, line, removal.name) for line in lines
    )
