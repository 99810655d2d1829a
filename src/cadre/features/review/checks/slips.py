"""Slips in added lines: secrets, conflict markers, debug statements and focused tests.

There are few patterns, because each must be right nearly every time.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from cadre.base.model import Role, Skip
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
from cadre.capture.secrets import masked_values, values_on_disk
from cadre.features.review.change import Change
from cadre.features.review.checks.debug_prints import debug_prints
from cadre.features.review.finding import DEBUG_STATEMENT, Finding, Location, quoting_finding
from cadre.git import lineage
from cadre.graph.diffs.change import FileChange
from cadre.syntax.languages import family
from cadre.syntax.roles import locale_of

_POSSIBLE_SECRET = "possible secret"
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
_FOCUS = {
    "typescript": r"^\s*((describe|it|test|suite|context)\.only\b|f(it|describe)\()",
    "ruby": r"^\s*f(it|describe) ",
}
_FOR_TESTS = lazy_pattern(r"(?i)(^|[/._-])(tests?|testdata|fixtures?|specs?|e2e|ci)(/|$)")
_FIXTURES = lazy_pattern(
    r"(?i)(^|/)_*(fixtures?|tests?|test_?(data|files|resources)|e2e[\w-]*|\w+_tests)_*/|(^|/)fixtures\.\w+$"
)
_ALWAYS_PRIVATE = lazy_pattern(r"(^|/)(\.env(\.local)?|id_\w+|[^/]+\.(key|p12|pfx))$")
_LABEL_OF_A_SAMPLE = lazy_pattern(
    r"(?i)(\b|_)(test|demo|dummy|example|fake|mock|sample)_?(user|admin|pass)|@example\."
)
_FOR_DEVELOPMENT = lazy_pattern(
    r"(?i)(?<![a-z])(dev(elopment|container)?|dummy|demo|e2e|fake|mock|seeds?|localhost|127\.0\.0\.1)(?![a-z])"
    r"|smoke"
)
_HOLDS_SAMPLES = lazy_pattern(
    r"(?i)(^|[/.])((api-?)?docs?/|(demo|examples?|playground|samples?|seeds?)([/.]|$))"
)
_SERVES_TESTS = lazy_pattern(
    r"(?i)(?<![a-z])(e2e|(smoke|vi|load)?test(s|ing)?|jest|cypress|playwright)(?![a-z])"
)
_CALLED_HARMLESS = lazy_pattern(
    r"(?i)(?:^|\s)(#|//|/?\*) .*\b(dummy|example|fake|not a secret|placeholder|safe to commit|is (a )?public)\b"
)
# A value that is only called a key, a salt or `auth` is as often an identifier that is meant to be published.
_NAMES_A_CREDENTIAL = lazy_pattern(
    r"(?i)pass(w|phrase|\W*[:=])|pwd|secret|token|credential|bearer|basic |://"
    r"|(access|api|app|auth|encryption|license|master|private|signing)[ _.-]?key"
)
_NAME_OF_A_VARIABLE = lazy_pattern(r"[A-Z][A-Z\d]*(_[A-Z]+)+")
# A value that describes itself is a placeholder, and a key with one of these prefixes is meant to be published.
_NO_SECRET = lazy_pattern(r"(?i)random|character|replace|^(phc|pk)_|^[a-z_]+(\.[a-z_]+){2,}$")
# The key in the address to which a program sends its error reports is public.
_ADDRESS_FOR_REPORTS = lazy_pattern(r"@[\w.]*sentry\.[\w.-]+/")
_LABEL_OF_AN_IDENTIFIER = lazy_pattern(r"(?i)((client|tenant)_?id|hashed_secret)\W*$")
_SHORT_WORDS_WITH_HYPHENS = lazy_pattern(r"[a-z]{2,8}-[a-z]{2,8}(-[a-z\d]{1,8})+")
# Firebase's key for clients is built into every copy of an app.
_SETTINGS_OF_FIREBASE = lazy_pattern(r"(?i)\.firebaseapp\.com|sender_?id|:(android|ios|web):[\da-f]")
_MADE_UP = lazy_pattern(r"123456789|abcdefgh|(.)\1{5}")
_SHORTEST_SECRET = 7
_LONGEST_OPTIONS = 8


def _hard_to_guess(values: Collection[str]) -> list[str]:
    """The values that no code would hold by chance, as it may hold `sqlite3` or `postgres`."""
    return [value for value in values if len(value) >= (8 if is_mixed(value) else 12)]


def _is_surely_a_secret(change: Change, file: FileChange, start: int, end: int) -> bool:
    """Whether a masked value looks generated or chosen as a secret. Masking also hides much that only may be one."""
    value = file.new.plain[start:end]
    if is_placeholder(value) or _NAME_OF_A_VARIABLE.fullmatch(value) or _NO_SECRET.search(value):
        return False
    is_unsigned = value.startswith("eyJ") and not is_random(value.rpartition(".")[2])
    if is_unsigned or _ADDRESS_FOR_REPORTS.match(file.new.plain, end):
        return False
    label, line = line_before(file.new.plain, start), file.new.plain.count("\n", 0, start) + 1
    is_a_key = any(vendor_keys(value, value.encode("ascii", "replace")))
    if (
        change.is_in_a_test(Location(file.path, line)) or _LABEL_OF_AN_IDENTIFIER.search(label)
    ) and not is_a_key:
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
    is_generated = is_random(value) and not _SHORT_WORDS_WITH_HYPHENS.fullmatch(value)
    return is_a_key or is_generated or (is_a_password and not is_for_development)


def _secrets_in_unchanged_files(change: Change) -> set[str]:
    unchanged = (info for path, info in change.workspace.index.files.items() if path not in change.by_path)
    return masked_values(change.workspace.repo, unchanged)


def _is_already_committed(change: Change, value: str) -> bool:
    """Whether the repository held a value before the change, so that repeating it gives nothing away."""
    in_changed_files = any(value in file.old.plain for file in change.diff.files)
    return in_changed_files or value in change.once(_secrets_in_unchanged_files)


def _uncommitted_secrets(change: Change) -> list[str]:
    """The values of files such as `.env` that the changed files have too, unless they were committed before."""
    values = _hard_to_guess(change.workspace.secret_file_values)
    values = [value for value in values if any(value in file.new.plain for file in change.diff.files)]
    files = change.workspace.index.files.values() if values else ()
    tracked = [info.path for info in files if info.skip == Skip.SECRET and info.path not in change.by_path]
    committed = [lineage.content_at(change.workspace.repo, "HEAD", path) for path in tracked]
    values = [value for value in values if not any(value.encode() in content for content in committed)]
    return [value for value in values if not any(value in file.old.plain for file in change.diff.files)]


def _is_a_leak(file: FileChange, number: int, line: str, known_secrets: Collection[str]) -> bool:
    """Whether a secret is likely to guard something, and is not a sample or a value that is published on purpose.

    `line` is the unmasked text of the line with that number.
    """
    is_a_private_key = "PRIVATE KEY" in line or line.startswith("AGE-SECRET-KEY")
    if is_a_private_key and (_FIXTURES.search(file.path) or line.lstrip().startswith(("#", "//"))):
        return False  # A key that anyone can generate guards nothing in a test or in a commented example.
    nearby = file.new.lines[max(number - _LONGEST_OPTIONS, 0) : number + _LONGEST_OPTIONS]
    if (
        "AIza" in line
        and re.search(r"(?i)\W(api|current)_?key\W", line)
        and any(map(_SETTINGS_OF_FIREBASE.search, nearby))
    ):
        return False
    is_a_key = is_a_private_key or any(vendor_keys(line, line.encode("ascii", "replace")))
    if is_a_key or any(value in line for value in known_secrets):
        return True
    with_line_above = " ".join(file.new.lines[max(number - 2, 0) : number])
    is_a_sample = (
        _HOLDS_SAMPLES.search(file.path)
        or _SERVES_TESTS.search(file.path)
        or _CALLED_HARMLESS.search(with_line_above)
    )
    # The key for a site's search is sent to every browser.
    is_for_search = "algolia" in " ".join(file.new.lines[max(number - _LONGEST_OPTIONS, 0) : number]).lower()
    is_published = is_a_sample or (is_for_search and "apiKey" in line)
    return not is_published and bool(_NAMES_A_CREDENTIAL.search(with_line_above))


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
    is_a_fixture = file.role in (Role.DATA, Role.CONFIG, Role.SOURCE) and _FIXTURES.search(file.path)
    if file.role in (Role.SOURCE, Role.CONFIG) and not (is_a_fixture or locale_of(file.path)):
        spans = secrets_in(text, text_kind_of(file.path), only_certain=True)
    else:
        spans = vendor_keys(text, text.encode("ascii", "replace"))
        # A test of TLS needs keys of its own, which guard nothing.
        if is_a_fixture or (file.role is Role.DATA and _FOR_TESTS.search(file.path)):
            known_secrets = known_secrets if file.role is Role.SOURCE else ()
        elif file.role is not Role.TEST:
            spans = chain(spans, private_keys(text))
    long_spans = [(start, end) for start, end in spans if end - start >= _SHORTEST_SECRET]
    new_spans = [
        (start, end)
        for start, end in long_spans
        if _is_surely_a_secret(change, file, start, end)
        and not _is_already_committed(change, text[start:end])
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
        is_a_leak = any(_is_a_leak(file, number, plain[number - 1], known_secrets) for _, number in places)
        yield Finding(_POSSIBLE_SECRET, "Possible secret.", places, is_a_leak)


def _keeps_its_dbg_calls(change: Change, file: FileChange, number: int) -> bool:
    """Whether a file of Rust had `dbg!` before. In a test, where it shows a value on failure, any file counts."""
    if file.language != "rust":
        return False
    is_in_a_test = file.role is Role.TEST or change.is_in_a_test(Location(file.path, number))
    others = change.holders("dbg") - change.by_path.keys() if is_in_a_test else ()
    return any("dbg!(" in text for text in chain([file.old.plain], map(change.text, others)))


def _debuggers_and_focused_tests(
    change: Change, file: FileChange, new_lines: Sequence[int]
) -> Iterator[Finding]:
    debugger = _DEBUGGERS.get(family(file.language))
    focus = _FOCUS.get(family(file.language)) if file.role is Role.TEST else None
    for number in file.new.code_line_numbers(new_lines):
        code = file.new.code_lines[number - 1]
        if debugger and re.search(debugger, code):
            is_a_habit = _keeps_its_dbg_calls(change, file, number)
            yield quoting_finding(DEBUG_STATEMENT, file, [number])._replace(certain=not is_a_habit)
        elif focus and re.search(focus, code):
            yield quoting_finding("focused test, which skips the others", file, [number])


def _is_a_sample_conflict(file: FileChange, number: int) -> bool:
    """Whether a marker stands in a string of a test, or in a block of code in a doc that speaks of conflicts."""
    if file.role is Role.TEST:
        return not "".join(file.new.code_lines[number - 1 : number]).strip()
    if file.role is not Role.DOC or "conflict" not in file.new.plain.lower():
        return False
    return sum(line.lstrip().startswith("```") for line in file.new.lines[:number]) % 2 == 1


def _conflict_markers(file: FileChange) -> Iterator[Finding]:
    """One finding for a file's conflicts: at each opening marker, and each closing marker without an opening one."""
    numbers, is_open = [], False
    for number in file.added:
        if (marker := _CONFLICT.match(file.new.lines[number - 1])) and not _is_a_sample_conflict(
            file, number
        ):
            opens = marker[0].startswith("<")
            if opens or not is_open:
                numbers.append(number)
            is_open = opens
    if numbers:
        yield quoting_finding("conflict marker", file, numbers)


def _file_for_secrets(change: Change, file: FileChange) -> Finding:
    """Reports an unignored file such as `.env`. It is a hint if the file is tracked, for tests, or all placeholders."""
    repo, path = change.workspace.repo, file.path
    holds_secrets = _ALWAYS_PRIVATE.search(path) or _hard_to_guess(values_on_disk(repo, path))
    is_a_sample = _FOR_TESTS.search(path) or path.startswith("examples/")
    is_certain = file.status == "added" and bool(holds_secrets) and not is_a_sample
    kind = f"file for secrets, {file.status} and not ignored"
    return Finding(kind, f"{kind.capitalize()}.", [Location(path, 1)], is_certain)


def _with_equal_secrets_joined(change: Change, findings: Sequence[Finding]) -> list[Finding]:
    """Joins the secrets of several files whose lines are equal once masked, as they have one cause."""
    joined: dict[object, Finding] = {}
    for number, finding in enumerate(findings):
        path, line = finding.places[0]
        masked_line = change.by_path[path].new.lines[line - 1 : line]
        cause = (
            (*map(str.strip, masked_line), finding.certain) if finding.kind == _POSSIBLE_SECRET else number
        )
        first = joined.get(cause)
        joined[cause] = first._replace(places=[*first.places, *finding.places]) if first else finding
    return list(joined.values())


def slips(change: Change) -> list[Finding]:
    files, known_secrets = change.diff.files, _uncommitted_secrets(change)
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
                *debug_prints(change, file, new_lines),
                *_debuggers_and_focused_tests(change, file, new_lines),
            ]
            findings += sorted(in_file, key=lambda slip: slip.places[0])
    return _with_equal_secrets_joined(change, findings)
