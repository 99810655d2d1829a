"""Weakened: a test is newly skipped or emptied, while the code that it tests stays."""

import re
from collections.abc import Iterator

from cadre.base.model import Definition, Kind, Role
from cadre.base.text.quoting import one_line
from cadre.features.review.change import Change
from cadre.features.review.finding import WEAKENED, Finding, Location
from cadre.features.review.removals import removals_in
from cadre.graph.diffs.change import FileChange, Version

# A skip that has a condition, such as the platform, is not among these.
_SKIP_MARK = re.compile(
    r"^\s*(?:@(?:\w+\.)*(?:skip|xfail|expectedFailure|Disabled|Ignore)\b(?!\w)|@(?:\w+\.)*skip[iI]f\(True\b|#\[ignore\b|\[Ignore\b"
    r"|\[(?:Fact|Theory)\(Skip\b|(?:it|test|describe|suite|context)(?:\.\w+)?\.(?:skip|todo|fixme)\(\s*[\"'`]"
    r"|x(?:it|test|describe|context|specify)\b"
    r"|pytestmark = pytest\.mark\.skip\b)"
)
_SKIP_STATEMENT = re.compile(
    r"^\s*(?:(?:pytest\.(?:skip|xfail)|self\.skipTest|[tb]\.Skip(?:f|Now)?|this\.skip|\$this->markTest(?:Skipped|Incomplete))\("
    r"|(?:skip|pending)\b(?! *=)(?!.*\b(?:if|unless)\b)|return;?\s*$)"
)
_CHECK = re.compile(
    r"(?i)assert|expect|should|\brequire\.|\bt\.(Error|Fatal|Fail|is|true|deep)|raises|verify|refute|\bmust_"
)
_CHECKS_NOTHING = re.compile(
    r"\s*(?:pass|\.\.\.|return;?|end|[})\];]*"
    r"|assert\(? ?(?:[Tt]rue|1)\)?;?|(?:\S+(?:\.|->))?assertTrue\([Tt]rue\);?"
    r"|expect\(true\)\.\w+\((?:true)?\);?)\s*"
)


def _tests(version: Version) -> list[Definition]:
    return [
        definition
        for definition in version.parsed.definitions
        if definition.kind is Kind.TEST
        or (
            definition.kind in (Kind.FUNCTION, Kind.METHOD, Kind.CLASS)
            and re.search(r"(?i)^test|tests?$", definition.name + str(definition.decorators)[2:-3])
        )
    ]


def _body(version: Version, test: Definition) -> list[tuple[int, str]]:
    return [
        (number, version.code_lines[number - 1])
        for number in version.code(range(test.line + 1, test.end + 1))
    ]


def _is_empty(version: Version, test: Definition) -> bool:
    own_line = version.code_lines[test.line - 1]
    return not _CHECK.search(own_line.replace(test.name, "")) and all(
        _CHECKS_NOTHING.fullmatch(line) for _, line in _body(version, test)
    )


def _skipping_line(version: Version, test: Definition) -> int:
    """The line that makes a test skip whatever happens; 0 if there is none."""
    marks = (
        number
        for number in range(test.start, test.line + 1)
        if _SKIP_MARK.match(version.code_lines[number - 1])
    )
    body = _body(version, test)
    first = (number for number, line in body[:1] if _SKIP_STATEMENT.match(line) and len(body) > 1)
    return next(marks, 0) or next(first, 0)


def _weakened(file: FileChange, removed_names: set[str]) -> Iterator[tuple[str, str, int]]:
    """Each test's name, what was done to it, and its line."""
    old_tests = {test.qualified: test for test in _tests(file.old)}
    for test in _tests(file.new):
        old = old_tests.get(test.qualified)
        if not old or removed_names.intersection(
            re.findall(r"\w+", "\n".join(file.old.lines[old.line : old.end]))
        ):
            continue
        if (line := _skipping_line(file.new, test)) and not _skipping_line(file.old, old):
            yield test.name, "is now skipped", line
        elif _is_empty(file.new, test) and not _is_empty(file.old, old):
            yield test.name, "no longer checks anything", test.line
    # `xit` and its like make a test no test at all, and `pytestmark` skips a whole file.
    lost = old_tests.keys() - {test.qualified for test in _tests(file.new)}
    for number in file.new.code(file.added) if file.status == "changed" else ():
        if _SKIP_MARK.match(text := file.new.lines[number - 1]):
            names = [old_tests[name].name for name in sorted(lost) if old_tests[name].name in text]
            names += [file.path.rpartition("/")[2]] if text.startswith("pytestmark") else []
            yield from ((name, "is now skipped", number) for name in names[:1])


def weakened_tests(change: Change) -> Iterator[Finding]:
    removed = {
        removal.name for file in change.files if file.role is Role.SOURCE for removal in removals_in(file)
    }
    removed = {name for name in removed if not change.graph.modules.definers(name)}
    for file in change.files:
        if (file.role is Role.TEST or file.language == "rust") and (tests := list(_weakened(file, removed))):
            for how in dict.fromkeys(how for _, how, _ in tests):
                names, _, lines = zip(*(test for test in tests if test[1] == how), strict=True)
                message = f"The test `{one_line(names[0], 80)}` {how}, though the code that it tests is still there."
                yield Finding(WEAKENED, message, [Location(file.path, line) for line in lines])
