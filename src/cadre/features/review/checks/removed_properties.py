"""Left behind: a hook, a store, a plain object or a component lost a property, and other files still ask for it.

Such properties are no definitions. One counts as lost if its name has gone from the code of its holder altogether.
"""

import re
from collections.abc import Iterator
from posixpath import basename

from cadre.base.model import Definition, Kind
from cadre.base.text.paths import shown
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.terms import words_of
from cadre.features.review.change import Change, is_compound
from cadre.features.review.finding import LEFT_BEHIND, Finding, Location
from cadre.graph.code_file import CodeFile
from cadre.graph.diffs.change import FileChange, Version
from cadre.syntax import name_table as table
from cadre.syntax.languages import family
from cadre.syntax.name_table import blank_matches

_IS_AN_OBJECT = lazy_pattern(r"(= |export default )(Object\.freeze\()?\{|= defineStore\(")
_RETURNED_OBJECT = lazy_pattern(r"\n( {2}| {4}|\t)return \{(?P<keys>[^;]*)\};?\s*\}\)?;?\s*\Z")
_RETURNS_ANOTHER_VALUE = lazy_pattern(r"\n( {2}|\t)if \(.*\)( \{\s+| )return (?!null|undefined)\w")
_KEY = lazy_pattern(r"[{,]\s*(?:async |get )?([A-Za-z_][\w$]*)\s*(?=[:,(}]|$)")
_SPREAD_OR_COMPUTED_KEY = lazy_pattern(r"[{,]\s*(\.\.\.|\[[^\]]*\]\s*:)")
# What a component declares that its parent can give it or listen to.
_DECLARES_ITS_INTERFACE = lazy_pattern(
    r"(?s)\bdefine(?:Props|Emits)(?:<\{.*?\}>|\(.*?[\]}]\))"
    r"|\bexport let \w+|\blet \{[^;]*?\}(?=[^;=]*= \$props\(\))"
)
_PASSES_EVERYTHING_ON = lazy_pattern(
    r"\$attrs|useAttrs|\$\$\w*[pP]rops|\.\.\.|defineProps<\w|defineEmits<\w|defineModel"
)
_ATTRIBUTES = r"""(?:[^>"'{]|"[^"]*"|'[^']*'|\{(?:[^{}]|\{[^{}]*\})*\})*"""
_VALUE_OF_AN_ATTRIBUTE = lazy_pattern(r'(?<==)("[^"]*"|\{[^}]*\})')
_MOST_STEPS = 3


def _keys_offered(version: Version, definition: Definition) -> set[str] | None:
    """The keys of a plain object, a store, or the object that a function returns last. None if they are unknown."""
    code = "\n".join(version.code_lines[definition.line - 1 : definition.end])
    is_an_object = definition.kind is Kind.VARIABLE and _IS_AN_OBJECT.search(code.partition("\n")[0])
    returned = _RETURNED_OBJECT.search(code)
    if returned and _RETURNS_ANOTHER_VALUE.search(code):
        return None
    if returned and (definition.kind is Kind.FUNCTION or "defineStore(" in definition.signature):
        code = "{" + returned["keys"]
    elif not is_an_object:
        return None
    return None if _SPREAD_OR_COMPUTED_KEY.search(code) else set(_KEY.findall(code))


def _lost_keys(file: FileChange) -> Iterator[tuple[Definition, str]]:
    before = {own.name: own for own in file.old.parsed.definitions if not own.parent and own.exported}
    removed = set(file.removed)
    for new in (own for own in file.new.parsed.definitions if not own.parent and own.name in before):
        old = before[new.name]
        if not removed.isdisjoint(range(old.line, old.end + 1)) and _keys_offered(file.new, new) is not None:
            words = re.findall(r"[\w$]+", " ".join(file.new.lines[new.line - 1 : new.end]))
            yield from (
                (new, key) for key in sorted((_keys_offered(file.old, old) or set()).difference(words))
            )


def _comes_from(change: Change, user: CodeFile, expression: int, path: str, holder: Definition) -> bool:
    """Whether an expression is the holder or its result, perhaps by way of a variable that is set once."""
    for _ in range(_MOST_STEPS):
        if expression < 0 or user.table.roles[expression] & table.MEMBER:
            return False
        meaning = change.graph.names.meaning(user, expression)
        if any(
            symbol.path == path and symbol.definition.qualified == holder.name for symbol in meaning.symbols
        ):
            return True
        declarations = user.table.visible(expression, hoists=True)
        if len(declarations) != 1 or declarations[0].form != table.Form.LOCAL:
            return False
        expression = declarations[0].value
    return False


def _lost_properties(change: Change, file: FileChange) -> Iterator[Finding]:
    for holder, key in _lost_keys(file):
        users = change.holders(key) & (change.holders(holder.name) | change.importers(file.path))
        assigned = re.compile(rf"\.{re.escape(key)} ?\??\??=[^=]")
        places = [
            Location(user.path, user.table.line(token))
            for user in map(change.graph.file, filter(change.is_kept_current, users))
            if user.family == "typescript" and not assigned.search(change.text(user.path))
            for token in user.table.tokens_named(key)
            if user.table.roles[token] & table.MEMBER
            and _comes_from(change, user, user.table.receivers[token], file.path, holder)
        ]
        if places := [place for place in places if not change.expects_an_error(place)]:
            owner = "The default export" if holder.name == "default" else f"`{holder.name}`"
            message = f"{owner} in {shown(file.path)} no longer has `{key}`, which is still used here."
            yield Finding(LEFT_BEHIND, message, change.in_order(places), cause=file.path, subject=key)


def _in_any_case(name: str) -> str:
    """A pattern for a name as both scripts and markup spell it, such as `imageUrl` and `image-url`."""
    return f"(?i:{'-?'.join(words_of(name))})"


def _lost_props(change: Change, file: FileChange) -> Iterator[Finding]:
    """Findings for the props and events of a component. A name of one word may be meant for its root element."""
    declared = " ".join(_DECLARES_ITS_INTERFACE.findall(file.old.plain))
    if _PASSES_EVERYTHING_ON.search(file.new.plain) or not _DECLARES_ITS_INTERFACE.search(file.new.plain):
        return
    tag = re.compile(rf"<{_in_any_case(basename(file.path).partition('.')[0])}(?=[\s/>]){_ATTRIBUTES}")
    for name in filter(is_compound, dict.fromkeys(re.findall(r"(?<![\w-])[a-z][\w-]*", declared))):
        if re.search(rf"\b{_in_any_case(name)}\b", file.new.plain):
            continue
        given = re.compile(rf"\s([:@{{]|bind:|v-model:)?{_in_any_case(name)}(?=[=\s/}}]|$)")
        places = [
            Location(user, opening.string.count("\n", 0, opening.start() + attribute.end()) + 1)
            for user in filter(change.is_kept_current, change.importers(file.path))
            for opening in tag.finditer(change.text(user))
            if (attribute := given.search(blank_matches(_VALUE_OF_AN_ATTRIBUTE, opening[0])))
        ]
        if places:
            message = (
                f"The component {shown(file.path)} no longer has `{name}`, which is still given to it here."
            )
            yield Finding(LEFT_BEHIND, message, change.in_order(places), cause=file.path, subject=name)


def removed_properties(change: Change) -> Iterator[Finding]:
    for file in change.files:
        if file.status == "changed" and file.removed and family(file.language) == "typescript":
            search = _lost_props if file.language in ("vue", "svelte") else _lost_properties
            yield from search(change, file)
