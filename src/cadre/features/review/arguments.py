"""Reads the parameters of a signature and the arguments of a call from their text, and says whether they fit."""

import re
from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import NamedTuple

from cadre.base.model import Definition, Kind
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.quoting import counted, one_line
from cadre.graph.diffs.signatures import parameter_list, result_list
from cadre.syntax.languages import family

_SELF_PARAMETERS = {
    "python": r"(self|cls)\b",
    "rust": r"(&('\w+ )?)?(mut )?self\b",
    "typescript": r"this\b",
    "csharp": r"this\b",
}
_VARIADIC = lazy_pattern(r"^\*(?!\*)\w|\.\.\.|^vararg \w|^params \S+ \w")
_HAS_DEFAULT = lazy_pattern(r"(?<![=!<>])=(?![=>])|^(@?\w+ )*[\w$]+\?")
_KEYWORD_ARGUMENT = {"python": "=(?!=)", "kotlin": r"\s*=(?!=)"} | dict.fromkeys(
    ("ruby", "php", "csharp", "swift"), ":(?!:)"
)
# A spread argument, or the start of an argument whose commas no bracket encloses, such as `lambda a, b: a`.
_UNCOUNTABLE_ARGUMENT = lazy_pattern(r"^\*|\.\.\.|\blambda \w+$|\w<[\w ]+$|^(move )?\|\w+$|\bfor \w+$")
# Here, a named argument that an unnamed one follows counts by its position.
_NAMES_ARGUMENTS_IN_PLACE = ("csharp", "kotlin")
_IGNORES_EXTRA_ARGUMENTS = ("php", "javascript")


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


def parameter_name(parameter: str, language: str) -> str:
    if parameter.startswith("{"):
        return "{…}"  # An object that is unpacked has no name.
    declared = re.split(r"=|(?<!:):(?!:)", parameter)[0]
    words = re.findall(r"[^\W\d]\w*", declared) or [one_line(declared, 30)]
    return str(words[0] if family(language) in ("go", "swift") else words[-1])


def read_signature(definition: Definition, language: str) -> Signature | None:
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
    # An override in Kotlin has the defaults of the method that it overrides, and may not repeat them.
    inherits_defaults = language == "kotlin" and re.search(r"\boverride\b", definition.signature)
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
            is_optional = inherits_defaults or _HAS_DEFAULT.search(_outside_brackets(text))
            parameters.append(Parameter(parameter_name(text, language), not is_optional, is_past_star))
    return Signature(parameters, is_variadic, takes_any_keyword)


def read_call(code: str, with_strings: str, language: str) -> Call | None:
    """Counts the arguments in the text after a callee's name. Returns None if they cannot be counted.

    `code` is that text with its strings blanked, and `with_strings` is the same text with them.
    """
    opening = re.match(r"(?:(?:::)?<[^()]*>|\[[^()]*\])?\(", code)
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
    is_uncountable = any(_UNCOUNTABLE_ARGUMENT.search(_outside_brackets(text)) for text in arguments)
    # In Ruby, pairs such as `"a" => 1` become keywords or one hash, depending on what is called.
    has_pairs = language == "ruby" and any("=>" in _outside_brackets(text) for text in arguments)
    if has_trailing_block or is_uncountable or has_pairs:
        return None
    separator = _KEYWORD_ARGUMENT.get(language)
    matches = [re.match(rf"(\w+){separator}", text) for text in arguments] if separator else []
    if language in _NAMES_ARGUMENTS_IN_PLACE:
        matches = list(takewhile(bool, reversed(matches)))[::-1]
    keywords = [match[1] for match in matches if match]
    return Call(len(arguments) - len(keywords), keywords)


def objection(signature: Signature, call: Call, language: str, old_names: Collection[str] = ()) -> str:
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


def count_results(definition: Definition) -> int:
    """How many values a Go function returns."""
    results = result_list(definition.signature, definition.name)
    return _outside_brackets(results[1:-1]).count(",") + 1 if results.startswith("(") else int(bool(results))


def dataclass_signature(members: Sequence[Definition]) -> Signature | None:
    """The parameters that Python makes of a dataclass's fields. None with a constructor, or a field with options."""
    fields = [own for own in members if own.kind is Kind.FIELD and re.match(r"\w+ ?:", own.signature)]
    has_options = any(
        re.search(r"ClassVar|InitVar|KW_ONLY|init=|kw_only|…$", field.signature) for field in fields
    )
    if has_options or any(member.name == "__init__" for member in members):
        return None
    return Signature([Parameter(field.name, "=" not in field.signature) for field in fields], False, False)
