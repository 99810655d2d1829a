"""Does not fit: a call that the old signature took and the new one rejects."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cadre.base.model import Definition, Kind, Role
from cadre.base.text.paths import shown
from cadre.base.text.quoting import counted, one_line
from cadre.features.review.change import Change, Context, is_compound
from cadre.features.review.finding import DOES_NOT_FIT, Finding, Location
from cadre.graph.diffs.change import FileChange
from cadre.graph.diffs.definitions import How
from cadre.graph.diffs.signatures import parameter_list, unclipped
from cadre.graph.symbols import Symbol
from cadre.graph.uses import MOST_FILES, by_name
from cadre.syntax.languages import family

_LONGEST_CALL = 200
_MEANT_TO_FAIL = re.compile(r"type: ignore\[call-arg|@ts-expect-error")
_OWN_OBJECT = re.compile(r"(&('\w+ )?)?(mut )?(self|cls|this)\b")
_TAKES_MORE = re.compile(r"^\*(?!\*)\w|\.\.\.|^(vararg|params)\b")
_HAS_DEFAULT = re.compile(r"(?<![=!<>])=(?![=>])|^(\w+ )*[\w$]+\?")
_KEYWORD_ARGUMENT = {"python": "=(?!=)", "kotlin": r"\s*=(?!=)"} | dict.fromkeys(
    ("ruby", "php", "csharp", "swift"), ":(?!:)"
)
_IGNORES_EXTRA_ARGUMENTS = ("php", "javascript")
_CHECKED = ("python", "typescript", "go", "rust", "java", "kotlin", "csharp", "swift", "php", "ruby")


class Parameter(NamedTuple):
    name: str
    is_required: bool
    is_keyword_only: bool = False


class Signature(NamedTuple):
    parameters: Sequence[Parameter]
    takes_more: bool
    takes_any_keyword: bool


class Call(NamedTuple):
    positional: int
    keywords: Sequence[str]


def _outside_brackets(text: str) -> str:
    replaced = 1
    while replaced:
        text, replaced = re.subn(r"[(\[{][^()\[\]{}]*[)\]}]", "_", text)
    return text


def _name_of(parameter: str, language: str) -> str:
    declared = re.split(r"=|(?<!:):(?!:)", parameter)[0]
    words = re.findall(r"[^\W\d]\w*", declared) or [one_line(declared, 30)]
    return str(words[0] if family(language) in ("go", "swift") else words[-1])


def read_signature(definition: Definition, language: str) -> Signature | None:
    written = parameter_list(definition.signature, definition.name)
    if written is None:
        is_bare = language == "ruby" and "(" not in definition.signature
        return (
            Signature((), False, False)
            if is_bare and definition.signature.endswith(definition.name)
            else None
        )
    is_bound = (
        language == "python"
        and definition.kind is Kind.METHOD
        and "staticmethod" not in str(definition.decorators)
    )
    parameters, takes_more, takes_any_keyword, is_past_star = [], False, False, False
    for position, text in enumerate(written):
        if text in ("/", "void") or (not position and (is_bound or _OWN_OBJECT.match(text))):
            continue
        if text.startswith("**"):
            takes_any_keyword = True
        elif text == "*" or _TAKES_MORE.search(_outside_brackets(text).partition("=")[0]):
            takes_more, is_past_star = takes_more or text != "*" or language == "ruby", language == "python"
        elif language == "ruby" and (keyword := re.match(r"(\w+):(.*)", text)):
            parameters.append(Parameter(keyword[1], not keyword[2].strip(), True))
        elif not (language == "ruby" and text.startswith("&")):
            is_optional = _HAS_DEFAULT.search(_outside_brackets(text))
            parameters.append(Parameter(_name_of(text, language), not is_optional, is_past_star))
    return Signature(parameters, takes_more, takes_any_keyword)


def read_call(code: str, plain: str, language: str) -> Call | None:
    """`code` follows the callee's name and has its strings blanked. None if the arguments cannot be counted."""
    opening = re.match(r"(?:(?:::)?<[^()]*>)?\(", code)
    if not opening:
        return None
    arguments, depth, start = list[tuple[str, str]](), 0, opening.end()
    for mark in re.compile(r"[()\[\]{},]").finditer(code, start):
        if not depth and mark[0] in ",)":
            arguments += [(code[start : mark.start()].strip(), plain[start : mark.start()].strip())]
            start = mark.end()
            if mark[0] == ")":
                break
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
    else:
        return None
    given = [
        text
        for text, with_strings in arguments
        if with_strings and not (language == "ruby" and text.startswith("&"))
    ]
    # Spread arguments, and commas that no bracket encloses, leave the count open. So does a block after the call.
    if any(
        re.search(r"^\*|\.\.\.|\blambda \w+$|\w<[\w ]+$|^(move )?\|\w+$|\bfor \w+$", text)
        for text in map(_outside_brackets, given)
    ):
        return None
    if (language in ("kotlin", "swift") and code[start:].lstrip(" ").startswith("{")) or (
        language == "go" and len(given) == 1 and given[0].endswith(")")
    ):
        return None
    mark_of_keyword = _KEYWORD_ARGUMENT.get(language)
    keywords = [
        found[1]
        for text in given
        if mark_of_keyword and (found := re.match(rf"(\w+){mark_of_keyword}", text))
    ]
    return Call(len(given) - len(keywords), keywords)


def objection(signature: Signature, call: Call, language: str) -> str:
    """Why a signature rejects a call, as the end of a sentence. Empty if it takes it."""
    by_position = [parameter for parameter in signature.parameters if not parameter.is_keyword_only]
    named = [
        parameter.name
        for parameter in signature.parameters
        if parameter.is_keyword_only or language != "ruby"
    ]
    if language == "ruby" and call.keywords and not (named or signature.takes_any_keyword):
        call = Call(call.positional + 1, ())  # Without keyword parameters, keywords arrive as one hash.
    if unknown := [
        keyword for keyword in call.keywords if keyword not in named and not signature.takes_any_keyword
    ]:
        return f"passes `{unknown[0]}`"
    if (
        call.positional > len(by_position)
        and not signature.takes_more
        and language not in _IGNORES_EXTRA_ARGUMENTS
    ):
        return f"passes {counted(call.positional, 'argument')} by position"
    given = {*call.keywords}
    lacking = [
        parameter
        for parameter in signature.parameters
        if parameter.is_required
        and parameter.name not in given
        and not any(parameter is filled for filled in by_position[: call.positional])
    ]
    return f"lacks `{lacking[0].name}`" if lacking and language != "javascript" else ""


def _calls(change: Change, target: Symbol, language: str) -> Iterator[tuple[Location, Call | None]]:
    callee = change.graph.called_as(target)
    uses, unread = by_name(change.graph, callee)
    if unread:
        change.unfinished.append(
            f"Calls of `{target.definition.qualified}` were looked for in {MOST_FILES:,} files only."
        )
    for use in uses:
        path, line = use.site[:2]
        if use.site.sure and use.kind == "call" and use.column >= 0 and change.is_kept_current(path):
            start = use.column + len(use.name)
            code, plain = (
                "\n".join(lines(path)[line - 1 : line + _LONGEST_CALL])[start:]
                for lines in (change.code_lines, change.uncommented_lines)
            )
            if language == "ruby" and callee != target:
                # A constructor is called as `Cart.new`. Any other use of the class is no call of it.
                if not code.startswith(".new"):
                    continue
                code, plain = code.removeprefix(".new"), plain.removeprefix(".new")
            is_bare = language == "ruby" and re.match(r" *($|\n|[.)\]},]|%>)", plain)
            yield Location(path, line), Call(0, ()) if is_bare else read_call(code, plain, language)
    name = callee.definition.name
    if is_compound(name) and len(change.graph.modules.definers(name)) == 1:
        docs = [path for path in change.files_with(name) if change.role(path) is Role.DOC]
        # `name()` and `name(...)` only name a function.
        for mention in change.occurrences(
            re.compile(rf"(?<![\w$]){re.escape(name)}(?=\((?!\)|\.\.\.|…))"), docs
        ):
            if mention.context is Context.DOC and not change.is_deliberate(mention):
                rest = mention.match.string[mention.match.end() :]
                yield (
                    mention.location,
                    read_call(
                        re.sub(r"([\"']).*?\1", '""', rest), re.sub(r"([\"']).*?\1", '""', rest), language
                    ),
                )


def _rejected_calls(change: Change, file: FileChange, new: Definition) -> Finding | None:
    language = "typescript" if file.language == "tsx" else file.language
    if change.graph.file(file.path).is_embedding:
        language = "typescript" if 'lang="ts"' in file.new.plain else "javascript"
    old_ones, new_ones = (
        [unclipped(each, side.lines) for each in side.parsed.definitions if each.qualified == new.qualified]
        for side in (file.old, file.new)
    )
    before, after = (
        [read_signature(each, language) for each in overloads] for overloads in (old_ones, new_ones)
    )
    # A decorator may supply arguments.
    if None in before or None in after or before == after or old_ones[0].decorators != new_ones[0].decorators:
        return None
    indexed = [each for each in change.view.definitions(file.path) if each.qualified == new.qualified]
    rejected: dict[Location, str] = {}
    for place, call in _calls(change, Symbol(file.path, indexed[0]), language) if indexed else ():
        # If the old signature seems to reject it too, the call is more likely misread than wrong.
        if (
            call
            and not _MEANT_TO_FAIL.search(change.line(place))
            and not all(objection(signature, call, language) for signature in before if signature)
        ):
            objections = [objection(signature, call, language) for signature in after if signature]
            rejected |= {place: objections[0]} if all(objections) else {}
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
            if changed.how is How.SIGNATURE and changed.definition.kind in (Kind.FUNCTION, Kind.METHOD)
        }
        for definition in redeclared.values() if family(file.language) in _CHECKED else ():
            if finding := _rejected_calls(change, file, definition):
                yield finding
