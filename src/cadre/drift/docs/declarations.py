"""Guessing with regular expressions which names are declared by lines of a diff, or by a doc's examples."""

import re
from collections.abc import Callable, Iterable

from cadre.base.text.patterns import lazy_pattern
from cadre.drift.mentions import SYMBOL
from cadre.syntax.blocks import block_lines
from cadre.syntax.manifests import MAKE_RULE, SCRIPT, TARGET

_AFTER_KEYWORD = lazy_pattern(
    r"(?<![\w.])(?:def|class|function\*?|func|fn|fun|struct|enum|trait|interface|type|typealias|union|record|object"
    r"|protocol|module|mod|namespace|macro_rules!|define)(?: +(?:class|struct|interface))?"
    r" +(?:\([^()]*\) *|<[^<>]*> *)?(?:\w+(?:<[^<>]*>)?\.)?&?([^\W\d]\w*)"
)
# The last of a line's opening words: `public static int size(`, `MAX =`, `res.cookie =`, `timeout:`.
_OPENING = lazy_pattern(
    r"\s*(?!(?:return|if|else|elif|for|while|assert|raise|throw|new|await|yield|import|from|case|with)\b)"
    r"((?:(?:[\w@*&\[\]?.,]|::)++(?:<[^()=]*>)?(?:\((?:crate|super)\))?[ *&]++)*)((?:\w+(?:\.|::))*)[#$]?([^\W\d]\w*+)"
    r"\??(?:<[^()=]*>)? *(\(|=(?![=>])|:(?![:=])|[;,{]|$)"
)
_TWO_WORDS = lazy_pattern(r"\t([A-Z]\w*) +\S")
_IMPORT = lazy_pattern(
    r"\bfrom (?P<python>[\w.]+) import (?P<names>\([^()]{1,500}\)|.+)"
    r"|\b(?:import|const|let|var) (?P<bound>[\w\s{},*]{1,500})(?: from |= *require\()['\"](?P<script>[^'\"\n]+)"
    r"|^[ \t>]*(?:import|use|using) (?:static )?(?P<whole>\w[\w.:]*)(?P<rest>.*)",
    re.MULTILINE,
)
_FULL_REFERENCE = lazy_pattern(
    r"(?::(?:class|meth|func|attr|data|exc|obj):`~?|\.\. auto\w+:: +)([a-z]\w*(?:\.\w+){2,})"
)
_MODULE_DIRECTIVE = lazy_pattern(r"\s*\.\. (?:py:)?(?:current)?module:: +([\w.]+)")
_ASSIGNED = lazy_pattern(
    r"^[ \t>]*(?:(?:export )?(?:const|let|var|val) (?=\w)|(?=\w+ :?= ))(\w+)", re.MULTILINE
)
_JSON_KEY = lazy_pattern(r'"([^"\\]+)"\s*:\s*"')


def _symbols(line: str) -> list[str]:
    if names := _AFTER_KEYWORD.findall(line) or _TWO_WORDS.findall(line[:80]):
        return names
    if not (opening := _OPENING.match(line)):
        return []
    words, owner, name, after = opening.groups()
    is_call = after == "(" and not words and line[0].isspace() and (owner or not line.endswith(("{", "(")))
    return [] if is_call or owner == "self." else [name]


def _targets(line: str) -> list[str]:
    return rule[1].split() if (rule := MAKE_RULE.match(line)) else []


def seemingly_declared(kind: str, lines: Iterable[str]) -> set[str]:
    """The names that lines of any language seem to declare. The guess includes too many, so check it with a parser."""
    readers: dict[str, Callable[[str], list[str]]] = {
        SYMBOL: _symbols,
        TARGET: _targets,
        SCRIPT: _JSON_KEY.findall,
    }
    return {name for line in lines for name in readers[kind](line)}


def examples_names(text: str) -> dict[str, str]:
    """The module of each name that a doc imports or refers to in full; "" for a name that its examples define."""
    lines = text.split("\n")
    code = "\n".join(lines[number - 1][:500] for number in sorted(block_lines(lines)))
    # An example's method is most often there to override one of the repository's.
    code = re.sub(r"\bdef \w+\((?:self|cls)\b", "", code)
    names = dict.fromkeys(_AFTER_KEYWORD.findall(code) + _ASSIGNED.findall(code), "")
    for reference in _FULL_REFERENCE.findall(text):
        names |= dict.fromkeys(reference.split("."), reference)
    for statement in _IMPORT.finditer(code):
        listed = statement["names"] or statement["bound"] or statement["whole"] + statement["rest"]
        module = statement["python"] or statement["script"] or statement["whole"]
        names |= dict.fromkeys(re.findall(r"\w+", listed), module)
    return names


def modules_by_line(text: str) -> list[str]:
    """The module that Sphinx takes each line to be about; "" where none is set."""
    modules, module = [], ""
    for line in text.split("\n"):
        if directive := _MODULE_DIRECTIVE.match(line):
            module = directive[1] if directive[1] != "None" else ""
        modules.append(module)
    return modules
