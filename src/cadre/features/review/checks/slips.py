"""Slips in added lines: secrets, conflict markers, debug statements and focused tests.

There are few patterns, because each must be right nearly every time.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from posixpath import dirname

from cadre.base.model import Kind, Role, Skip
from cadre.base.secrets.file_kinds import text_kind_of
from cadre.base.secrets.keys import private_keys, vendor_keys
from cadre.base.secrets.masking import replace, secrets_in
from cadre.base.secrets.values import (
    MASK,
    SECRET_WORD,
    is_mixed,
    is_passphrase,
    is_password_like,
    is_placeholder,
    is_random,
    line_before,
)
from cadre.base.text.decoding import split_lines
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.quoting import one_line
from cadre.capture.secrets import masked_values, values_on_disk
from cadre.features.review.change import Change
from cadre.features.review.finding import DEBUG_STATEMENT, Finding, Location
from cadre.graph.diffs.change import FileChange
from cadre.syntax.languages import family
from cadre.syntax.roles import locale_of

_CONFLICT = lazy_pattern(r"(<{7}|>{7})( |$)")
_DEBUGGERS = {
    "python": r"^\s*(import i?pu?db\b|breakpoint\(\))|\b(i?pdb|pudb)\.set_trace\(\)",
    "typescript": r"^\s*debugger\s*;?\s*$",
    "rust": r"\bdbg!\(",
    "ruby": r"\bbinding\.(pry|irb)\b|^\s*(byebug|debugger)\s*$",
    "php": r"^\s*(var_dump|dd)\(",
    "go": r"^\s*(spew\.Dump|runtime\.Breakpoint)\(",
    "csharp": r"\bDebugger\.(Break|Launch)\(",
}
_PRINTS = {
    "python": r"^\s*p?print\((?!.*\b(file|flush)=)",
    "typescript": r"\bconsole\.(log|dir|trace)\(",
    "go": r"^\s*(fmt\.Print(ln|f)?|println)\(",
    "java": r"\bSystem\.(out|err)\.print|\.printStackTrace\(\)",
}
_FOCUS = {
    "typescript": r"^\s*((describe|it|test|suite|context)\.only\b|f(it|describe)\()",
    "ruby": r"^\s*f(it|describe) ",
}
_PROGRAM = lazy_pattern(r"__main__|\bfunc main\(|\bvoid main\(|\A#!|\bprocess\.argv|\bargparse\b")
_SCRIPT_PATH = lazy_pattern(
    r"(^|[/_.-])(tests?|e2e|scripts?|tools?|bin|build|release|cli|cmd|commands?|ci|main|log\w*|debug\w*"
    r"|examples?|demos?|stories)[/_.-]",
    re.I,
)
_FOR_TESTS = lazy_pattern(r"(?i)(^|[/.])(tests?|testdata|fixtures?|specs?|e2e|ci)(/|$)")
_ALWAYS_PRIVATE = lazy_pattern(r"(^|/)(\.env(\.local)?|id_\w+|[^/]+\.(key|p12|pfx))$")
_LABEL_OF_A_SAMPLE = lazy_pattern(
    r"(?i)(\b|_)(test|demo|dummy|example|fake|mock|sample)_?(user|admin|pass)|@example\."
)
_FOR_DEVELOPMENT = lazy_pattern(
    r"(?i)(?<![a-z])(dev(elopment|container)?|dummy|demo|e2e|fake|mock|seeds?|localhost|127\.0\.0\.1)(?![a-z])"
)
_NAME_OF_A_VARIABLE = lazy_pattern(r"[A-Z][A-Z\d]*(_[A-Z]+)+")
# A value that describes itself is a placeholder, and a key with one of these prefixes is meant to be published.
_NO_SECRET = lazy_pattern(r"(?i)random|character|replace|^(phc|pk)_")
_MADE_UP = lazy_pattern(r"123456789|abcdefgh|(.)\1{5}")
_PRINTS_FOR_USERS = lazy_pattern(
    r"""\($|\(\s*(?:chalk|colors?|pc|boxen)\b|\(["'`][A-Z][a-z]+ [^:="'`]*[.!…](?:\\n)?["'`]|[a-z] \w+\.\.\.["'`]"""
    r"""|["'`](?:\[[\w -]+\]|[^"'`a-zA-Z]*[A-Z][A-Za-z]+(?: [A-Za-z]+){2})"""
)
_REPORTS_AN_ERROR = lazy_pattern(
    r"(?i)\b(e|err|error|exc?|exception|fail\w*|unable|cannot|could not|warning)\b"
)
_ONLY_WHEN_ASKED = lazy_pattern(r"(?i)\bif\b.*(debug|verbose|\bdev)|eslint-disable|noqa|nolint")
_NAME_OF_A_LOGGER = lazy_pattern(r"[Ll]ogger|\b(log|print|debug|dump|trace)(\b|[A-Z_])")
_MANY_PRINTS = 4
_LONGEST_WARNING = 6
_SHORTEST_SECRET = 7
_MOST_FILES_READ = 60
_USUAL_SHARE = 0.08


def _slip(kind: str, file: FileChange, numbers: Sequence[int]) -> Finding:
    """A finding at these lines of a file, which quotes the first of them."""
    quote = one_line(file.new.lines[numbers[0] - 1], 100)
    places = [Location(file.path, number) for number in numbers]
    return Finding(kind, f"{kind.capitalize()}: {quote}", places, quote=quote)


def _hard_to_guess(values: Collection[str]) -> list[str]:
    """The values that no code would hold by chance, as it may hold `sqlite3` or `postgres`."""
    return [value for value in values if len(value) >= (8 if is_mixed(value) else 12)]


def _is_surely_a_secret(file: FileChange, start: int, end: int) -> bool:
    """Whether a masked value looks generated or chosen as a secret. Masking also hides much that only may be one."""
    value = file.new.plain[start:end]
    if is_placeholder(value) or _NAME_OF_A_VARIABLE.fullmatch(value) or _NO_SECRET.search(value):
        return False
    label, line = line_before(file.new.plain, start), file.new.plain.count("\n", 0, start) + 1
    tests = (test for test in file.new.parsed.definitions if test.kind is Kind.TEST or test.name == "tests")
    is_a_key = any(vendor_keys(value, value.encode("ascii", "replace")))
    if any(test.start <= line <= test.end for test in tests) and not is_a_key:
        return False
    is_a_sample = _LABEL_OF_A_SAMPLE.search(label)
    if file.role not in (Role.SOURCE, Role.CONFIG) or is_a_sample or file.path.endswith("schema.json"):
        # A signed token in a test has long expired, or was signed with the test's own key.
        return is_random(value) and not _MADE_UP.search(value) and not value.startswith("eyJ")
    is_named = re.search(r"(?i)pass|secret", label)
    # A rule such as `required|min:8`, or a name such as `socks5Password`, also mixes letters and digits.
    is_one_word = re.fullmatch(r"[A-Za-z\d!@#$%^&*]{,24}", value) and not SECRET_WORD.search(value)
    is_chosen = is_passphrase(value) or (is_mixed(value) and is_one_word)
    # A password that somebody chose for a developer's own machine guards nothing.
    is_for_development = _FOR_DEVELOPMENT.search(f"{file.path} {file.new.lines[line - 1]}")
    is_a_password = is_password_like(value) or bool(is_named and is_chosen)
    return is_a_key or is_random(value) or (is_a_password and not is_for_development)


def _secrets_in_unchanged_files(change: Change) -> set[str]:
    unchanged = (info for path, info in change.workspace.index.files.items() if path not in change.by_path)
    return masked_values(change.workspace.repo, unchanged)


def _is_already_committed(change: Change, value: str) -> bool:
    """Whether the repository held a value before the change, so that repeating it gives nothing away."""
    in_changed_files = any(value in file.old.plain for file in change.diff.files)
    return in_changed_files or value in change.once(_secrets_in_unchanged_files)


def _secrets(
    change: Change, file: FileChange, new_lines: Sequence[int], known_secrets: Collection[str]
) -> Iterator[Finding]:
    """A finding for the new lines that surely hold a secret.

    Being masked proves too little: a line may only look like a secret, or hold a word that is a password elsewhere.
    """
    text, plain = file.new.plain, split_lines(file.new.plain)
    if not (masked := [number for number in new_lines if file.new.lines[number - 1] != plain[number - 1]]):
        return
    # Tests, docs and translations are full of made-up passwords, so only a vendor's key or a private key counts there.
    if file.role in (Role.SOURCE, Role.CONFIG) and not locale_of(file.path):
        spans = secrets_in(text, text_kind_of(file.path), only_certain=True)
    else:
        spans = vendor_keys(text, text.encode("ascii", "replace"))
        # A test of TLS needs keys of its own, which guard nothing.
        if file.role is Role.DATA and _FOR_TESTS.search(file.path):
            known_secrets = ()
        elif file.role is not Role.TEST:
            spans = chain(spans, private_keys(text))
    long_spans = [(start, end) for start, end in spans if end - start >= _SHORTEST_SECRET]
    new_spans = [
        (start, end)
        for start, end in long_spans
        if _is_surely_a_secret(file, start, end) and not _is_already_committed(change, text[start:end])
    ]
    harmless = set(split_lines(replace(text, new_spans)))
    leaking = [
        number
        for number in masked
        if plain[number - 1] not in harmless or any(value in plain[number - 1] for value in known_secrets)
    ]
    places = []
    for number in leaking:
        # A private key takes many lines, and counts as one place. A key that trails off in dots is an example.
        continues_a_key = number - 1 in leaking and file.new.lines[number - 1].strip() == MASK
        if not continues_a_key and not file.new.lines[number - 1].endswith(f"{MASK}..."):
            places.append(Location(file.path, number))
    if places:
        yield Finding("possible secret", "Possible secret.", places)


def _is_printing_unusual(change: Change, file: FileChange, pattern: str) -> bool:
    """Whether a file starts to print, though it is no script and the files around it do not print."""
    prints, language = re.compile(pattern, re.MULTILINE), family(file.language)
    if file.role is not Role.SOURCE or _SCRIPT_PATH.search(file.path) or _PROGRAM.search(file.new.plain):
        return False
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


def _debug_prints(change: Change, file: FileChange, new_lines: Sequence[int]) -> Iterator[Finding]:
    pattern = _PRINTS.get(family(file.language))
    if pattern and _is_printing_unusual(change, file, pattern):
        code = file.new.code_lines
        printing = [number for number in new_lines if re.search(pattern, "".join(code[number - 1 : number]))]
        # A new file that prints a lot, or that prints outside its functions, is a program of its own.
        prints_at_top_level = not all(map(change.graph.file(file.path).around, printing))
        is_a_program = file.status == "added" and (len(printing) >= _MANY_PRINTS or prints_at_top_level)
        if printing and not is_a_program:
            # A file that now prints for its users has more such lines, which need not all read as messages.
            says_debug = any(
                "debug" in file.new.lines[number - 1].lower().partition("(")[2] for number in printing
            )
            staying = [_may_be_meant_to_stay(change, file, number) for number in printing]
            is_certain = not (all(staying) if says_debug else any(staying))
            yield _slip(DEBUG_STATEMENT, file, printing)._replace(certain=is_certain)


def _debuggers_and_focused_tests(file: FileChange, new_lines: Sequence[int]) -> Iterator[Finding]:
    debugger = _DEBUGGERS.get(family(file.language))
    focus = _FOCUS.get(family(file.language)) if file.role is Role.TEST else None
    for number in file.new.code_line_numbers(new_lines):
        code = file.new.code_lines[number - 1]
        if debugger and re.search(debugger, code):
            yield _slip(DEBUG_STATEMENT, file, [number])
        elif focus and re.search(focus, code):
            yield _slip("focused test, which skips the others", file, [number])


def _conflict_markers(file: FileChange) -> Iterator[Finding]:
    """One finding for each conflict: at its opening marker, or at a closing marker that has no opening one."""
    is_open = False
    for number in file.added:
        if marker := _CONFLICT.match(file.new.lines[number - 1]):
            opens = marker[0].startswith("<")
            if opens or not is_open:
                yield _slip("conflict marker", file, [number])
            is_open = opens


def _file_for_secrets(change: Change, file: FileChange) -> Finding:
    """Reports an unignored file such as `.env`. It is a hint if the file is tracked, for tests, or all placeholders."""
    repo, path = change.workspace.repo, file.path
    holds_secrets = _ALWAYS_PRIVATE.search(path) or _hard_to_guess(values_on_disk(repo, path))
    is_certain = file.status == "added" and bool(holds_secrets) and not _FOR_TESTS.search(path)
    kind = f"file for secrets, {file.status} and not ignored"
    return Finding(kind, f"{kind.capitalize()}.", [Location(path, 1)], is_certain)


def slips(change: Change) -> list[Finding]:
    files, known_secrets = change.diff.files, _hard_to_guess(change.workspace.secret_file_values)
    # A line that only moved, within a file or between files, is not new.
    removed: set[str] = set()
    for file in files:
        old_lines = split_lines(file.old.plain)
        removed.update(old_lines[number - 1].strip() for number in file.removed)
    findings = []
    for file in files:
        if file.skip == Skip.SECRET and file.status != "deleted":
            findings.append(_file_for_secrets(change, file))
        elif file.role is not Role.VENDORED:
            plain = split_lines(file.new.plain)
            new_lines = [number for number in file.added if plain[number - 1].strip() not in removed]
            in_file = [*_conflict_markers(file), *_secrets(change, file, new_lines, known_secrets)]
            in_file += [
                *_debug_prints(change, file, new_lines),
                *_debuggers_and_focused_tests(file, new_lines),
            ]
            findings += sorted(in_file, key=lambda slip: slip.places[0])
    return findings
