"""Does not fit: a call that the old signature accepted and the new one rejects."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from cadre.base.model import Definition, Kind, Role
from cadre.base.text.paths import shown
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.quoting import counted, one_line
from cadre.features.review.change import Change, Context, is_compound
from cadre.features.review.finding import DOES_NOT_FIT, Finding, Location
from cadre.graph.diffs.change import FileChange, Version
from cadre.graph.diffs.definitions import ChangeKind
from cadre.graph.diffs.signatures import parameter_list, unclipped
from cadre.graph.symbols import Symbol
from cadre.graph.uses import MOST_FILES, by_name
from cadre.syntax.languages import family

_LONGEST_CALL = 200
_MEANT_TO_FAIL = lazy_pattern(r"type: ignore\[call-arg|@ts-expect-error")
_SELF_PARAMETERS = {
    "python": r"(self|cls)\b",
    "rust": r"(&('\w+ )?)?(mut )?self\b",
    "typescript": r"this\b",
    "csharp": r"this\b",
}
_VARIADIC = lazy_pattern(r"^\*(?!\*)\w|\.\.\.|^vararg \w|^params \S+ \w")
_HAS_DEFAULT = lazy_pattern(r"(?<![=!<>])=(?![=>])|^(\w+ )*[\w$]+\?")
_KEYWORD_ARGUMENT = {"python": "=(?!=)", "kotlin": r"\s*=(?!=)"} | dict.fromkeys(
    ("ruby", "php", "csharp", "swift"), ":(?!:)"
)
# A spread argument, or the start of an argument whose commas no bracket encloses, such as `lambda a, b: a`.
_UNCOUNTABLE_ARGUMENT = lazy_pattern(r"^\*|\.\.\.|\blambda \w+$|\w<[\w ]+$|^(move )?\|\w+$|\bfor \w+$")
_IGNORES_EXTRA_ARGUMENTS = ("php", "javascript")
_CHECKED_LANGUAGES = (
    "python",
    "typescript",
    "go",
    "rust",
    "java",
    "kotlin",
    "csharp",
    "swift",
    "php",
    "ruby",
)


class Parameter(NamedTuple):
    name: str
    is_required: bool
    is_keyword_only: bool = False


class Signature(NamedTuple):
    parameters: Sequence[Parameter]
    is_variadic: bool
    takes_any_keyword: bool


class Call(NamedTuple):
    positional: int
    keywords: Sequence[str]


def _outside_brackets(text: str) -> str:
    """Replaces each bracketed part of a text by `_`."""
    replaced = 1
    while replaced:
        text, replaced = re.subn(r"[(\[{][^()\[\]{}]*[)\]}]", "_", text)
    return text


def _parameter_name(parameter: str, language: str) -> str:
    if parameter.startswith("{"):
        return "{…}"  # An object that is unpacked has no name.
    declared = re.split(r"=|(?<!:):(?!:)", parameter)[0]
    words = re.findall(r"[^\W\d]\w*", declared) or [one_line(declared, 30)]
    return str(words[0] if family(language) in ("go", "swift") else words[-1])


def _read_signature(definition: Definition, language: str) -> Signature | None:
    written = parameter_list(definition.signature, definition.name)
    if re.search(rf"\b{re.escape(definition.name)}: [^=]*= ", definition.signature):
        return None  # The declared type of the variable says which arguments may be left out.
    if "#[cfg(" in definition.signature:
        return None  # Which parameters there are depends on the build.
    if language == "ruby" and not re.search(r"\bdef\b", definition.signature):
        return None  # A macro such as `scope` declares the method, and its brackets hold no parameters.
    if written is None:
        is_bare = "(" not in definition.signature and definition.signature.endswith(definition.name)
        return Signature((), False, False) if language == "ruby" and is_bare else None
    is_static = "staticmethod" in str(definition.decorators)
    is_bound = language == "python" and definition.kind is Kind.METHOD and not is_static
    parameters, is_variadic, takes_any_keyword, is_past_star = [], False, False, False
    for position, text in enumerate(written):
        is_self = is_bound or (language in _SELF_PARAMETERS and re.match(_SELF_PARAMETERS[language], text))
        if text in ("/", "void") or (is_self and not position):
            continue
        if text.startswith("**"):
            takes_any_keyword = True
        elif text == "*" or _VARIADIC.search(_outside_brackets(text).partition("=")[0]):
            is_variadic = is_variadic or text != "*" or language == "ruby"
            is_past_star = language == "python"
        elif language == "ruby" and (keyword := re.match(r"(\w+):(.*)", text)):
            parameters.append(Parameter(keyword[1], not keyword[2].strip(), True))
        elif not (language == "ruby" and text.startswith("&")):
            is_optional = _HAS_DEFAULT.search(_outside_brackets(text))
            parameters.append(Parameter(_parameter_name(text, language), not is_optional, is_past_star))
    return Signature(parameters, is_variadic, takes_any_keyword)


def _read_call(code: str, with_strings: str, language: str) -> Call | None:
    """Counts the arguments in the text after a callee's name. Returns None if they cannot be counted.

    `code` is that text with its strings blanked, and `with_strings` is the same text with them.
    """
    opening = re.match(r"(?:(?:::)?<[^()]*>)?\(", code)
    if not opening:
        return None
    arguments, depth, start = list[str](), 0, opening.end()
    for mark in re.compile(r"[()\[\]{},]").finditer(code, start):
        if not depth and mark[0] in ",)":
            argument = code[start : mark.start()].strip()
            is_ruby_block = language == "ruby" and argument.startswith("&")
            if with_strings[start : mark.start()].strip() and not is_ruby_block:
                arguments.append(argument)
            start = mark.end()
            if mark[0] == ")":
                break
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
    else:
        return None
    has_trailing_block = language in ("kotlin", "swift") and code[start:].lstrip(" ").startswith("{")
    # In Go, a call that is the only argument may return several values.
    may_be_several = language == "go" and len(arguments) == 1 and arguments[0].endswith(")")
    is_uncountable = any(_UNCOUNTABLE_ARGUMENT.search(_outside_brackets(text)) for text in arguments)
    if has_trailing_block or may_be_several or is_uncountable:
        return None
    separator = _KEYWORD_ARGUMENT.get(language)
    matches = (re.match(rf"(\w+){separator}", text) for text in arguments) if separator else ()
    keywords = [match[1] for match in matches if match]
    return Call(len(arguments) - len(keywords), keywords)


def _objection(signature: Signature, call: Call, language: str, old_names: Collection[str] = ()) -> str:
    """Why a signature rejects a call, as the end of a sentence. Empty if the signature accepts the call.

    `old_names` are the parameters that the function had before. A call that is too short lacks a new one, if any.
    """
    parameters = signature.parameters
    by_position = [parameter for parameter in parameters if not parameter.is_keyword_only]
    keywords = [parameter.name for parameter in parameters if parameter.is_keyword_only or language != "ruby"]
    if language == "ruby" and call.keywords and not (keywords or signature.takes_any_keyword):
        call = Call(call.positional + 1, ())  # Without keyword parameters, keywords arrive as one hash.
    unknown = [keyword for keyword in call.keywords if keyword not in keywords]
    if unknown and not signature.takes_any_keyword:
        return f"passes `{unknown[0]}`"
    accepts_extra = signature.is_variadic or language in _IGNORES_EXTRA_ARGUMENTS
    if call.positional > len(by_position) and not accepts_extra:
        return f"passes {counted(call.positional, 'argument')} by position"
    for parameter in parameters if language != "javascript" else ():
        is_given_by_position = any(parameter is filled for filled in by_position[: call.positional])
        if parameter.is_required and parameter.name not in call.keywords and not is_given_by_position:
            new = (other for other in by_position if other.is_required and other.name not in old_names)
            is_shifted = parameter.name in old_names and not parameter.is_keyword_only and not call.keywords
            return f"lacks `{(next(new, parameter) if is_shifted else parameter).name}`"
    return ""


def _passes_it_on(change: Change, method: Symbol, place: Location, column: int) -> bool:
    """Whether a method calls another object's method of the same name, as the wrapper of a library's client does."""
    is_inside = place.path == method.path and method.definition.line <= place.line <= method.definition.end
    before = change.line(place)[:column]
    return is_inside and before.endswith(".") and not before.endswith(("self.", "this."))


def _calls(change: Change, target: Symbol, language: str) -> Iterator[tuple[Location, Call | None]]:
    callee = change.graph.called_as(target)
    uses, unread = by_name(change.graph, callee)
    if unread:
        change.unfinished.append(
            f"Calls of `{target.definition.qualified}` were looked for in {MOST_FILES:,} files only."
        )
    for use in uses:
        path, line = use.site.path, use.site.line
        is_a_call = use.site.sure and use.kind == "call" and use.column >= 0
        is_a_call = is_a_call and not _passes_it_on(change, target, Location(path, line), use.column)
        # Rust chains many calls on a library's values, whose methods may be named like one of the project's.
        owner = target.definition.parent.rpartition(".")[2]
        if language == "rust" and change.line(Location(path, line))[: use.column].strip() == ".":
            is_a_call = is_a_call and path in change.holders(owner)
        if is_a_call and change.is_kept_current(path) and change.can_reach(path, target.path):
            start = use.column + len(use.name)
            code, text = (
                "\n".join(lines(path)[line - 1 : line + _LONGEST_CALL])[start:]
                for lines in (change.code_lines, change.uncommented_lines)
            )
            if language == "ruby" and callee != target:
                # A constructor is called as `Cart.new`. Any other use of the class is no call of it.
                if not code.startswith(".new"):
                    continue
                code, text = code.removeprefix(".new"), text.removeprefix(".new")
            is_bare = language == "ruby" and re.match(r" *($|\n|[.)\]},]|%>)", text)
            yield Location(path, line), Call(0, ()) if is_bare else _read_call(code, text, language)
    # Compiled code that never calls a function only registers it, as an interpreter does with its built-ins.
    # The docs then show how the interpreted language calls it.
    if language not in ("go", "rust") or any(use.kind == "call" for use in uses):
        yield from _calls_in_docs(change, callee.definition.name, language)


def _calls_in_docs(change: Change, name: str, language: str) -> Iterator[tuple[Location, Call | None]]:
    if is_compound(name) and len(change.graph.modules.definers(name)) == 1:
        docs = [path for path in change.files_with(name) if change.role(path) is Role.DOC]
        # `name()` and `name(...)` only name a function.
        pattern = re.compile(rf"(?<![\w$]){re.escape(name)}(?=\((?!\)|\.\.\.|…))")
        for mention in change.occurrences(pattern, docs):
            if mention.context is Context.DOC and not change.is_deliberate(mention):
                code = re.sub(r"([\"']).*?\1", '""', mention.match.string[mention.match.end() :])
                yield mention.location, _read_call(code, code, language)


def _overloads(version: Version, qualified: str) -> list[Definition]:
    definitions = version.parsed.definitions
    return [unclipped(overload, version.lines) for overload in definitions if overload.qualified == qualified]


def _finding(change: Change, file: FileChange, new: Definition) -> Finding | None:
    language = "typescript" if file.language == "tsx" else file.language
    if change.graph.file(file.path).is_embedding:
        language = "typescript" if 'lang="ts"' in file.new.plain else "javascript"
    old_overloads, new_overloads = _overloads(file.old, new.qualified), _overloads(file.new, new.qualified)
    before = [_read_signature(overload, language) for overload in old_overloads]
    after = [_read_signature(overload, language) for overload in new_overloads]
    if None in before or None in after or before == after:
        return None
    if old_overloads[0].decorators != new_overloads[0].decorators:
        return None  # A decorator may supply arguments.
    is_in_an_object = any(owner.kind is Kind.VARIABLE for owner in change.graph.file(file.path).owners(new))
    old_count, new_count = (len(side[0].parameters) if side[0] else 0 for side in (before, after))
    if language == "typescript" and is_in_an_object and new_count < old_count:
        return None  # The method of an object may take fewer parameters than the object's type declares.
    indexed = [other for other in change.view.definitions(file.path) if other.qualified == new.qualified]
    old_names = {parameter.name for signature in before if signature for parameter in signature.parameters}
    rejected: dict[Location, str] = {}
    for place, call in _calls(change, Symbol(file.path, indexed[0]), language) if indexed else ():
        if call and not (_MEANT_TO_FAIL.search(change.line(place)) or change.expects_an_error(place)):
            # If the old signature seems to reject the call too, the call is more likely misread than wrong.
            was_rejected = all(_objection(signature, call, language) for signature in before if signature)
            objections = [
                _objection(signature, call, language, old_names) for signature in after if signature
            ]
            if not was_rejected and all(objections):
                rejected[place] = objections[0]
    if not rejected:
        return None
    places = change.in_order(rejected)
    parameters = one_line(", ".join(parameter_list(new.signature, new.name) or ()), 120)
    message = f"`{new.qualified}` in {shown(file.path)} now takes ({parameters}), and this call {rejected[places[0]]}."
    return Finding(DOES_NOT_FIT, message, places, cause=file.path)


def rejected_calls(change: Change) -> Iterator[Finding]:
    for file in change.files:
        redeclared = {
            changed.definition.qualified: changed.definition
            for changed in file.definitions
            if changed.how is ChangeKind.SIGNATURE and changed.definition.kind in (Kind.FUNCTION, Kind.METHOD)
        }
        for definition in redeclared.values() if family(file.language) in _CHECKED_LANGUAGES else ():
            if finding := _finding(change, file, definition):
                yield finding
