"""Slips in added lines. A rule earns its place by being nearly always right, so there are few."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from cadre.base.model import Role, Skip
from cadre.base.secrets.file_kinds import text_kind_of
from cadre.base.secrets.keys import private_keys, vendor_keys
from cadre.base.secrets.masking import replace, secrets_in
from cadre.base.secrets.values import MASK, is_mixed
from cadre.base.text.decoding import split_lines
from cadre.base.text.quoting import one_line
from cadre.capture.secrets import values_on_disk
from cadre.features.review.change import Change
from cadre.features.review.finding import Finding, Location
from cadre.graph.diffs.change import FileChange
from cadre.syntax.languages import family

_CONFLICT = re.compile(r"(<{7}|>{7})( |$)")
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
_PROGRAM = re.compile(r"__main__|\bfunc main\(|\bvoid main\(|\A#!|\bprocess\.argv|\bargparse\b")
_SCRIPT_PATH = re.compile(
    r"(^|[/_.-])(tests?|e2e|scripts?|tools?|bin|build|release|cli|cmd|commands?|ci|main|log\w*|debug\w*)[/_.-]",
    re.I,
)
_FOR_TESTS = re.compile(r"(?i)(^|[/.])(tests?|testdata|fixtures?|specs?|e2e|ci)(/|$)")
_ALWAYS_PRIVATE = re.compile(r"(^|/)(\.env(\.local)?|id_\w+|[^/]+\.(key|p12|pfx))$")
_MANY_PRINTS = 4
_SHORTEST_SECRET = 7
_MOST_FILES_READ = 60
_USUAL_SHARE = 0.08


def _slip(kind: str, path: str, line: int, quote: str = "") -> Finding:
    message = f"{kind.capitalize()}: {quote}" if quote else f"{kind.capitalize()}."
    return Finding(kind, message, [Location(path, line)], quote=quote)


def _hard_to_guess(values: Collection[str]) -> list[str]:
    """The values that no code would hold by chance, as it may hold `sqlite3` or `postgres`."""
    return [value for value in values if len(value) >= (8 if is_mixed(value) else 12)]


def _secrets(file: FileChange, new_lines: Sequence[int], real: Collection[str]) -> Iterator[Finding]:
    """A line can also be masked by its looks, or for a word that is a password elsewhere. That proves too little."""
    plain = split_lines(file.new.plain)
    if not (masked := [number for number in new_lines if file.new.lines[number - 1] != plain[number - 1]]):
        return
    # Tests and docs are full of made-up passwords, so there it takes a vendor's key or a private key.
    text = file.new.plain
    if file.role in (Role.SOURCE, Role.CONFIG):
        certain = secrets_in(text, text_kind_of(file.path), only_certain=True)
    else:
        certain = vendor_keys(text, text.encode("ascii", "replace"))
        # A test of TLS needs keys of its own, which guard nothing.
        if file.role is Role.DATA and _FOR_TESTS.search(file.path):
            real = ()
        else:
            certain = chain(certain, private_keys(text))
    new = [
        (start, end)
        for start, end in certain
        if end - start >= _SHORTEST_SECRET and text[start:end] not in file.old.plain
    ]
    harmless = set(split_lines(replace(text, new)))
    found = [
        number
        for number in masked
        if plain[number - 1] not in harmless or any(value in plain[number - 1] for value in real)
    ]
    # A private key takes many lines, and counts as one place.
    starts = [
        number for number in found if number - 1 not in found or file.new.lines[number - 1].strip() != MASK
    ]
    # A key that trails off in dots is an example.
    starts = [number for number in starts if not file.new.lines[number - 1].endswith(f"{MASK}...")]
    if starts:
        yield Finding(
            "possible secret", "Possible secret.", [Location(file.path, number) for number in starts]
        )


def _prints_are_odd(change: Change, file: FileChange, pattern: str) -> bool:
    """In a program's entry point, in a file that printed before, or among files that print, printing is the job."""
    prints = re.compile(pattern, re.MULTILINE)
    if file.role is not Role.SOURCE or _SCRIPT_PATH.search(file.path) or _PROGRAM.search(file.new.plain):
        return False
    if not (first := prints.search("\n".join(file.new.code_lines))) or prints.search(
        "\n".join(file.old.code_lines)
    ):
        return False
    language = family(file.language)
    sources = {
        path
        for path, info in change.view.files.items()
        if info.role is Role.SOURCE and family(info.language) == language
    }
    word = max(re.findall(r"\w+", first[0]), key=len)
    others = sorted(sources & change.holders(word) - change.by_path.keys())
    printing = [path for path in others[:_MOST_FILES_READ] if prints.search(change.graph.modules.code(path))]
    folder = file.path.rpartition("/")[0]
    return len(printing) < max(_USUAL_SHARE * len(sources), 3) and not any(
        path.rpartition("/")[0] == folder for path in printing
    )


def _statements(change: Change, file: FileChange, new_lines: Sequence[int]) -> Iterator[Finding]:
    language = family(file.language)
    rules = [("debug statement", _DEBUGGERS.get(language))]
    if language in _PRINTS and _prints_are_odd(change, file, _PRINTS[language]):
        printing = [
            number
            for number in new_lines
            if re.search(_PRINTS[language], "".join(file.new.code_lines[number - 1 : number]))
        ]
        # A new file that prints a lot, or that prints outside its functions, is a program of its own.
        is_a_program = len(printing) >= _MANY_PRINTS or not all(
            map(change.graph.file(file.path).around, printing)
        )
        if printing and not (file.status == "added" and is_a_program):
            slip = _slip(
                "debug statement", file.path, printing[0], one_line(file.new.lines[printing[0] - 1], 100)
            )
            yield slip._replace(places=[Location(file.path, number) for number in printing])
    if file.role is Role.TEST:
        rules.append(("focused test, which skips the others", _FOCUS.get(language)))
    for number in file.new.code(new_lines):
        line = file.new.lines[number - 1]
        code = file.new.code_lines[number - 1]
        kind = next((kind for kind, pattern in rules if pattern and re.search(pattern, code)), None)
        if kind:
            yield _slip(kind, file.path, number, one_line(line, 100))


def _conflicts(file: FileChange) -> Iterator[Finding]:
    opened = False
    for number in file.added:
        if marker := _CONFLICT.match(line := file.new.lines[number - 1]):
            if not opened or marker[1][0] == "<":
                yield _slip("conflict marker", file.path, number, one_line(line, 100))
            opened = marker[1][0] == "<"


def _file_for_secrets(change: Change, file: FileChange) -> Finding:
    """A file that git already tracks, that serves tests, or that holds only placeholders is there on purpose."""
    holds_secrets = _ALWAYS_PRIVATE.search(file.path) or _hard_to_guess(
        values_on_disk(change.workspace.repo, file.path)
    )
    is_certain = file.status == "added" and bool(holds_secrets) and not _FOR_TESTS.search(file.path)
    return _slip(f"file for secrets, {file.status} and not ignored", file.path, 1)._replace(
        certain=is_certain
    )


def slips(change: Change) -> list[Finding]:
    """A line that only moved, within a file or between files, is not new."""
    files, real_secrets = change.diff.files, _hard_to_guess(change.workspace.secret_file_values)
    moved = {
        lines[n - 1].strip() for file in files if (lines := split_lines(file.old.plain)) for n in file.removed
    }
    found = []
    for file in files:
        if file.skip == Skip.SECRET and file.status != "deleted":
            found.append(_file_for_secrets(change, file))
        elif file.role is not Role.VENDORED:
            plain = split_lines(file.new.plain)
            new_lines = [number for number in file.added if plain[number - 1].strip() not in moved]
            found += sorted(
                [
                    *_conflicts(file),
                    *_secrets(file, new_lines, real_secrets),
                    *_statements(change, file, new_lines),
                ],
                key=lambda slip: slip.places[0],
            )
    return found
