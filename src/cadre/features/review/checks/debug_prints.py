"""Tells a print that was added for debugging from one that is meant to stay."""

import re
from collections.abc import Iterator, Sequence
from posixpath import dirname

from cadre.base.model import Role
from cadre.base.text.patterns import lazy_pattern
from cadre.features.review.change import Change
from cadre.features.review.equal_lines import lines_equal_to, normalized
from cadre.features.review.finding import DEBUG_STATEMENT, Finding, quoting_finding
from cadre.graph.diffs.change import FileChange
from cadre.syntax.languages import family
from cadre.syntax.roles import is_migration

_PRINTS = {
    "python": r"^\s*p?print\((?!.*\b(file|flush)=)",
    "typescript": r"\bconsole\.(log|dir|trace)\(",
    "go": r"^\s*(fmt\.Print(ln|f)?|println)\(",
    "java": r"\bSystem\.(out|err)\.print|\.printStackTrace\(\)",
}
_PROGRAM = lazy_pattern(r"__main__|\bfunc main\(|\bvoid main\(|\A#!|\bprocess\.argv|\bargparse\b")
_SCRIPT_PATH = lazy_pattern(
    r"(^|[/_.-])((load)?tests?|e2e|bench\w*|scripts?|tools?|bin|build|release|cli|cmd|commands?|ci|main|log\w*|debug\w*"
    r"|examples?|demos?|playgrounds?|sandbox|stories)[/_.-]|\.config\.\w+$",
    re.I,
)
_PRINTS_FOR_USERS = lazy_pattern(
    r"""\($|\(\s*(?:chalk|colors?|pc|boxen)\b|\(["'`][A-Z][a-z]+ [^:="'`]*[.!…](?:\\n)?["'`]|[a-z] \w+\.\.\.["'`]"""
    r"""|["'`](?:\[[\w -]+\]|[^"'`a-zA-Z]*[A-Z][A-Za-z]+(?: [A-Za-z]+){2})"""
)
_REPORTS_AN_ERROR = lazy_pattern(
    r"(?i)\b(e|err|error|exc?|exception|fail\w*|unable|cannot|could not|warning|deprecated)\b"
)
_ONLY_WHEN_ASKED = lazy_pattern(r"(?i)\bif\b.*(debug|verbose|\bdev)|eslint-disable|noqa|nolint|\bTODO\b")
_NAME_OF_A_LOGGER = lazy_pattern(r"[Ll]ogger|\b(log|print|debug|dump|trace)(\b|[A-Z_])")
_MANY_PRINTS = 4
_LONGEST_WARNING = 6
_MOST_FILES_READ = 60
_USUAL_SHARE = 0.08
_SHOWS_VALUES = lazy_pattern(
    r"""(?x) \s* [\w.]+ \( (?: ["'`] (?P<label>[\w.]+) [ :=]* ["'`], \ * )?
    (?P<values> \{ [\w ,]+ \} | [a-z_$][\w$.?]* (?: , \ * [a-z_$][\w$.?]* )* ) \) ;? \s*"""
)
_NAME_OF_A_TEXT = lazy_pattern(
    r"(?i)(banner|body|help|json|line|markdown|message|msg|out(put)?|report|str|text)\b"
)
_USER_INTERFACE = (".jsx", ".svelte", ".tsx", ".vue")


def _is_a_program(file: FileChange) -> bool:
    return bool(_SCRIPT_PATH.search(file.path) or _PROGRAM.search(file.new.plain))


def _is_printing_unusual(change: Change, file: FileChange, pattern: str) -> bool:
    """Whether a file starts to print, though the files around it do not print."""
    prints, language = re.compile(pattern, re.MULTILINE), family(file.language)
    first_print = prints.search("\n".join(file.new.code_lines))
    if not first_print or prints.search("\n".join(file.old.code_lines)):
        return False
    in_language = (path for path, info in change.view.files.items() if family(info.language) == language)
    sources = {path for path in in_language if change.role(path) is Role.SOURCE}
    word = max(re.findall(r"\w+", first_print[0]), key=len)
    others = sorted((sources & change.holders(word)) - change.by_path.keys())
    printing = [path for path in others[:_MOST_FILES_READ] if prints.search(change.graph.modules.code(path))]
    is_rare = len(printing) < max(_USUAL_SHARE * len(sources), 3)
    return is_rare and dirname(file.path) not in map(dirname, printing)


def _may_be_meant_to_stay(change: Change, file: FileChange, number: int) -> bool:
    """Whether a print is a message for users, a report of an error, or a part of the program's own logging."""
    line, above = file.new.lines[number - 1], "".join(file.new.lines[max(number - 2, 0) : number - 1])
    functions = " ".join(outer.name for outer in change.graph.file(file.path).around(number))
    follows_a_warning = "console.warn(" in "".join(file.new.lines[max(number - _LONGEST_WARNING, 0) : number])
    if follows_a_warning or _ONLY_WHEN_ASKED.search(f"{above} {line}") or _NAME_OF_A_LOGGER.search(functions):
        return True
    is_a_message = _PRINTS_FOR_USERS.search(line) or _REPORTS_AN_ERROR.search(line)
    return bool(is_a_message) and "debug" not in line.lower()


def _only_shows_values(line: str) -> bool:
    """Whether a print gives variables with no sentence around them, as `log(cart)` and `log("cart", cart)` do."""
    if not (match := _SHOWS_VALUES.fullmatch(line)) or _REPORTS_AN_ERROR.search(line):
        return False
    if match["label"]:
        return match["label"].lower() in match["values"].lower()
    return not _NAME_OF_A_TEXT.search(match["values"])


def _is_a_habit(change: Change, line: str) -> bool:
    """Whether several unchanged files have the very same print."""
    paths = {place.path for place in lines_equal_to(change, normalized(line))}
    return len(paths - change.by_path.keys()) >= _MANY_PRINTS


def _value_dumps(change: Change, file: FileChange, printing: list[int], pattern: str) -> list[int]:
    """The new prints that only show values, in a file whose output nobody reads.

    That is a part of a user interface, or a file with few prints, none of which is a message.
    """
    lines, code = file.new.lines, change.graph.file(file.path)
    prints = [
        line for line, bare in zip(lines, file.new.code_lines, strict=False) if re.search(pattern, bare)
    ]
    has_no_output = len(prints) < _MANY_PRINTS and all(map(_only_shows_values, prints))
    return [
        number
        for number in (printing if has_no_output or file.path.endswith(_USER_INTERFACE) else ())
        if _only_shows_values(lines[number - 1]) and not _may_be_meant_to_stay(change, file, number)
        # Python's `print` is also how a program gives its result, so there only a label shows the purpose.
        if code.family == "typescript" or lines[number - 1].partition("(")[2].startswith(("'", '"'))
        if code.around(number) and not _is_a_habit(change, lines[number - 1])
    ]


def debug_prints(change: Change, file: FileChange, new_lines: Sequence[int]) -> Iterator[Finding]:
    pattern = _PRINTS.get(family(file.language))
    # A migration or a script of seed data reports to whoever runs it.
    if not pattern or file.role is not Role.SOURCE or is_migration(file.path) or "/seeds/" in file.path:
        return
    code = file.new.code_lines
    printing = [number for number in new_lines if re.search(pattern, "".join(code[number - 1 : number]))]
    if not printing or _is_a_program(file):
        return
    # A new file that prints a lot, or that prints outside its functions, is a program of its own.
    prints_at_top_level = not all(map(change.graph.file(file.path).around, printing))
    is_a_new_program = file.status == "added" and (len(printing) >= _MANY_PRINTS or prints_at_top_level)
    is_unusual = not is_a_new_program and _is_printing_unusual(change, file, pattern)
    # A file that now prints for its users has more such lines, which need not all read as messages.
    says_debug = any("debug" in file.new.lines[number - 1].lower().partition("(")[2] for number in printing)
    staying = [_may_be_meant_to_stay(change, file, number) for number in printing]
    if is_unusual and not (all(staying) if says_debug else any(staying)):
        yield quoting_finding(DEBUG_STATEMENT, file, printing)
    elif dumps := _value_dumps(change, file, printing, pattern):
        yield quoting_finding(DEBUG_STATEMENT, file, dumps)
    elif is_unusual:
        yield quoting_finding(DEBUG_STATEMENT, file, printing)._replace(certain=False)
