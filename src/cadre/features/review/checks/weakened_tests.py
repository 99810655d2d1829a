"""Weakened: a test is newly skipped or emptied, while the code that it tests stays."""

import re
from collections.abc import Iterator
from posixpath import basename

from cadre.base.model import Definition, Kind, Role
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.quoting import one_line
from cadre.features.review.change import Change
from cadre.features.review.equal_lines import WORD
from cadre.features.review.finding import WEAKENED, Finding, Location
from cadre.features.review.removals import removals_in
from cadre.graph.diffs.change import FileChange, Version

# These patterns do not match a skip that has a condition, such as the platform.
_SKIP_MARK = lazy_pattern(
    r"^\s*(?:@(?:\w+\.)*(?:skip|xfail|expectedFailure|Disabled|Ignore)\b(?!\w)|@(?:\w+\.)*skip[iI]f\(True\b|#\[ignore\b|\[Ignore\b"
    r"|\[(?:Fact|Theory)\(Skip\b|(?:it|test|describe|suite|context)(?:\.\w+)?\.(?:skip|todo|fixme)(?:\(\s*[\"'`]|\.each\b)"
    r"|(?:it|test|describe)\(.*, \{ skip: (?:true|[\"'`])"
    r"|(?:it|describe|context|specify) .*, (?:skip: (?:true|[\"'])|:skip\b)"
    r"|x(?:it|test|describe|context|specify)\b"
    r"|pytestmark = (?:\[.*)?pytest\.mark\.skip\b)"
)
_FAILS_ON_A_CONDITION = lazy_pattern(r"\.xfail\(\s*(?!\s|reason|strict|raises|run\b|True|\))")
_SKIP_STATEMENT = lazy_pattern(
    r"^\s*(?:(?:pytest\.(?:skip|xfail)|self\.skipTest|[tb]\.Skip(?:f|Now)?|this\.skip|\$this->markTest(?:Skipped|Incomplete))\(|test\.(?:skip|fixme)\(\)"
    r"|(?:skip|pending)\b(?! *=)(?!.*\b(?:if|unless)\b)|return;?\s*$)"
)
_CHECK = lazy_pattern(
    r"(?i)assert|expect|should|\brequire\.|\bt\.(Error|Fatal|Fail|is|true|deep)|raises|verify|refute|\bmust_"
)
_CHECKS_NOTHING = lazy_pattern(
    r"\s*(?:pass|\.\.\.|return;?|end|pending .*|[})\];]*"
    r"|assert\(? ?(?:[Tt]rue|1)\)?;?|(?:\S+(?:\.|->))?assertTrue\([Tt]rue\);?"
    r"|expect\(true\)\.\w+\((?:true)?\);?)\s*"
)


def _is_test(definition: Definition) -> bool:
    is_named_as_test = any(
        re.search(r"(?i)^test|tests?$|^#\[(\w+::)?(rs)?test\b|^\[(fact|test|theory)", name)
        for name in (definition.name, *definition.decorators)
    )
    is_an_arrow_function = definition.signature.startswith(("const ", "export const "))
    may_be_test = definition.kind in (Kind.FUNCTION, Kind.METHOD, Kind.CLASS) and not is_an_arrow_function
    sets_up_tests = definition.kind is Kind.METHOD and definition.name in ("setup", "setUp")
    return definition.kind is Kind.TEST or sets_up_tests or (may_be_test and is_named_as_test)


def _body(version: Version, test: Definition) -> list[tuple[int, str]]:
    numbers = version.code_line_numbers(range(test.line + 1, test.end + 1))
    return [(number, line) for number in numbers if (line := version.code_lines[number - 1]).strip() != "{"]


def _checks_nothing(version: Version, test: Definition) -> bool:
    if _CHECK.search(version.code_lines[test.line - 1].replace(test.name, "")):
        return False
    return all(_CHECKS_NOTHING.fullmatch(line) for _, line in _body(version, test))


def _skipping_line(version: Version, test: Definition) -> int:
    """The number of the line that skips a test unconditionally, or 0 if there is none."""
    for number in range(test.start, test.line + 1):
        mark = " ".join(version.code_lines[number - 1 : number + 1])
        if _SKIP_MARK.match(version.code_lines[number - 1]) and not _FAILS_ON_A_CONDITION.search(mark):
            return number
    body = _body(version, test)
    return next((number for number, line in body[:1] if _SKIP_STATEMENT.match(line) and len(body) > 1), 0)


def _weakened(file: FileChange, removed_names: set[str]) -> Iterator[tuple[str, str, int]]:
    """Yields the name of each weakened test, what was done to the test, and the line to report."""
    old_tests = {test.qualified: test for test in file.old.parsed.definitions if _is_test(test)}
    new_tests = list(filter(_is_test, file.new.parsed.definitions))
    for test in new_tests:
        old = old_tests.get(test.qualified)
        if not old or removed_names & set(WORD.findall("\n".join(file.old.lines[old.line : old.end]))):
            continue
        if (line := _skipping_line(file.new, test)) in file.added and not _skipping_line(file.old, old):
            yield test.parent if test.name.lower() == "setup" else test.name, "is now skipped", line
        elif (
            test.name.lower() != "setup"
            and _checks_nothing(file.new, test)
            and not _checks_nothing(file.old, old)
            # A class without checks was only a helper.
            and (test.kind is not Kind.CLASS or any(_CHECK.search(line) for _, line in _body(file.old, old)))
        ):
            yield test.name, "no longer checks anything", test.line
    # A test marked with `xit` or the like is no longer parsed as a test, and `pytestmark` skips a whole file.
    lost = old_tests.keys() - {test.qualified for test in new_tests}
    for number in file.new.code_line_numbers(file.added) if file.status == "changed" else ():
        if _SKIP_MARK.match(text := file.new.lines[number - 1]):
            names = [old_tests[name].name for name in sorted(lost) if old_tests[name].name in text]
            if names or text.startswith("pytestmark"):
                yield names[0] if names else basename(file.path), "is now skipped", number
        # A subtest of Go is a function inside its test.
        subtest = re.search(r't\.Run\("(.*)", func', "".join(file.new.lines[max(number - 2, 0) : number - 1]))
        if subtest and number - 1 not in file.added and re.match(r"\s*t\.Skip", text):
            yield subtest[1], "is now skipped", number
    is_ignored = file.added[:1] == [1] and file.new.lines[0] == "//go:build ignore"
    if is_ignored and old_tests:
        yield basename(file.path), "is now skipped", 1


def weakened_tests(change: Change) -> Iterator[Finding]:
    sources = [file for file in change.files if file.role is Role.SOURCE]
    removed = {removal.name for file in sources for removal in removals_in(file)}
    removed = {name for name in removed if not change.graph.modules.definers(name)}
    tests_by_fate: dict[str, list[tuple[str, Location]]] = {}
    for file in (file for file in change.files if file.role is Role.TEST or file.language == "rust"):
        for name, how, line in _weakened(file, removed):
            tests_by_fate.setdefault(how, []).append((name, Location(file.path, line)))
    for how, tests in tests_by_fate.items():
        message = (
            f"The test `{one_line(tests[0][0], 80)}` {how}, though the code that it tests is still there."
        )
        yield Finding(WEAKENED, message, [place for _, place in tests])
