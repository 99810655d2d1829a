"""Applying filters: sorting the lines of an output into summary, failures, warnings, noise and the rest."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from cadre.features.shell.filter_table import BlockRule, Filter

# Patterns see only this much of a line, which bounds their cost.
_MATCHED_CHARS = 2000


class Line(NamedTuple):
    number: int
    text: str
    role: str = "other"  # Or "summary" or "noise".


@dataclass
class Entry:
    """The lines that one block rule claims: a failed test, a diagnostic, a commit."""

    rule: BlockRule
    number: int
    values: dict[str, str]
    body: list[str] = field(default_factory=list)
    head: str = ""

    @property
    def name(self) -> str:
        # pytest calls one test both `Class::test` and `Class.test`.
        return self.values.get("name", "").replace("::", ".")

    @property
    def message(self) -> str:
        return " ".join(filter(None, map(self.values.get, ("severity", "message", "detail"))))


@dataclass
class Report:
    summary: list[str] = field(default_factory=list)
    failures: list[Entry] = field(default_factory=list)
    warnings: list[Entry] = field(default_factory=list)
    skips: list[Entry] = field(default_factory=list)
    other: list[Line] = field(default_factory=list)


def parse(lines: Sequence[Line], filters: Sequence[Filter]) -> Iterator[Line | Entry]:
    """Each line with its role, or as part of an entry, in order."""
    context: dict[str, str] = {}
    with_sections = (filter_ for filter_ in filters if filter_.sections)
    nested = {position for filter_ in with_sections for position in _nested_run_positions(lines, filter_)}
    position = 0
    while position < len(lines):
        line = lines[position]
        text = line.text[:_MATCHED_CHARS]
        position += 1
        for filter_ in filters:
            if match := filter_.context.search(text):
                context |= match.groupdict()
        if position - 1 in nested:
            yield line
        elif any(filter_.summary.search(text) for filter_ in filters):
            yield line._replace(role="summary")
        elif block_start := _block_start(text, filters):
            filter_, rule, values = block_start
            entry = Entry(rule, line.number, context | values | {"start": line.text})
            while position < len(lines) and (
                position in nested or _block_continues(filter_, rule, lines[position].text[:_MATCHED_CHARS])
            ):
                _add_line(entry, lines[position].text)
                position += 1
            if not any(map(rule.unless.search, (text, *entry.body))):
                entry.head = " ".join(rule.head.format_map(defaultdict(str, entry.values)).split())
                yield entry
        elif any(filter_.noise.search(text) for filter_ in filters):
            yield line._replace(role="noise")
        else:
            yield line


@dataclass
class _OpenRun:
    start: int
    section: int
    inner: list[range] = field(default_factory=list)


def _section_of(line: Line, filter_: Filter) -> int | None:
    """The index of the filter's section that this line is the heading of, if any."""
    text = line.text[:_MATCHED_CHARS]
    return next((index for index, pattern in enumerate(filter_.sections) if pattern.search(text)), None)


def _nested_run_positions(lines: Sequence[Line], filter_: Filter) -> Iterator[int]:
    """The positions of lines in test runs that a test printed, where the sections start over inside the outer run.

    Both runs must be seen to end. If one was killed, reporting too many failures is better than too few.
    """
    open_runs: list[_OpenRun] = []
    for position, line in enumerate(lines):
        section = _section_of(line, filter_)
        if section is None:
            continue
        is_closing = section == len(filter_.sections) - 1
        if (
            is_closing
            and len(open_runs) == 1
            and _run_continues(lines, position, filter_, open_runs[0].section)
        ):
            yield position
            continue
        if not open_runs or section == 0 or section < open_runs[-1].section:
            open_runs.append(_OpenRun(position, section))
        open_runs[-1].section = section
        if is_closing:
            ended = open_runs.pop()
            yield from chain.from_iterable(ended.inner)
            if open_runs:
                open_runs[-1].inner.append(range(ended.start, position + 1))


def _run_continues(lines: Sequence[Line], position: int, filter_: Filter, section: int) -> bool:
    """Whether later sections of the run follow the closing line at `position`, so that a test only printed it."""
    for number in range(position + 1, len(lines)):
        if (following := _section_of(lines[number], filter_)) is not None:
            return section < following or following == section == 1
    return False


def _block_start(text: str, filters: Sequence[Filter]) -> tuple[Filter, BlockRule, dict[str, str]] | None:
    for filter_ in filters:
        for rule in filter_.blocks:
            if match := rule.start.search(text):
                return filter_, rule, match.groupdict("")
    return None


def _block_continues(filter_: Filter, rule: BlockRule, text: str) -> bool:
    if rule.until is None:
        return bool(rule.continues.search(text))
    if rule.until.search(text) or filter_.summary.search(text):
        return False
    # Recaps, warnings and skips look like much that a test may print, so they do not end the test's block.
    ending = (other for other in filter_.blocks if other.role not in ("recap", "warning", "skip"))
    return rule.opaque or not any(other.start.search(text) for other in ending)


def _add_line(entry: Entry, text: str) -> None:
    for pattern in entry.rule.fields:
        match = pattern.search(text[:_MATCHED_CHARS])
        if match and not any(entry.values.get(key) for key in pattern.groupindex):
            entry.values |= match.groupdict("")
            return
    entry.body.append(text)


def build_report(lines: Sequence[Line], filters: Sequence[Filter]) -> Report:
    """What a test runner, linter or compiler reported, with all the lines about one failure brought together."""
    result = Report()
    logs: dict[str, list[Entry]] = defaultdict(list)
    recaps, printed = [], []
    with_verdict = set()
    for item in parse(lines, filters):
        if isinstance(item, Line):
            if item.role == "summary":
                result.summary.append(item.text)
            elif item.role == "other" and item.text:
                result.other.append(item)
        elif item.rule.role == "log":
            logs[item.name].append(item)
        elif item.rule.role == "recap":
            recaps.append(item)
        elif item.rule.role == "printed":
            printed.append(item)
        else:
            with_verdict.add(item.name)
            item.body[:0] = [text for log in logs.pop(item.name, ()) for text in log.body]
            by_role = {"failure": result.failures, "warning": result.warnings, "skip": result.skips}
            by_role.get(item.rule.role, []).append(item)

    # A test that never got a verdict took the process down with it.
    shown = [log for name in logs if name.partition("/")[0] not in with_verdict for log in logs[name]]
    failed_names = "".join(f"{failure.name}\n" for failure in result.failures)
    # What a test printed is shown if the test failed, or if the run has no summary and so may have crashed.
    shown += [entry for entry in printed if f"{entry.name}\n" in failed_names or not result.summary]
    for log in shown:
        result.other += [Line(log.number + n, text) for n, text in enumerate([log.head, *log.body])]
    result.other.sort()
    _share_messages(result.failures)
    result.failures = _without_repeats(_with_recaps(result.failures, recaps))
    result.warnings = _without_repeats(result.warnings)
    return result


def _share_messages(failures: list[Entry]) -> None:
    for later, earlier in zip(failures[:0:-1], failures[-2::-1], strict=True):
        if earlier.rule.shares_next and not earlier.body:
            earlier.body = later.body


def _with_recaps(failures: list[Entry], recaps: list[Entry]) -> list[Entry]:
    """Give each failure the head of its recap. A recap that matches no failure counts as a failure itself."""
    waiting: dict[str, deque[Entry]] = defaultdict(deque)
    for failure in failures:
        waiting[failure.name].append(failure)
    unmatched = []
    for recap in recaps:
        if waiting[recap.name]:
            waiting[recap.name].popleft().head = recap.head
        else:
            unmatched.append(recap)
    return failures + unmatched


def _without_repeats(entries: list[Entry]) -> list[Entry]:
    """The entries without duplicates, since some programs print each failure again at the end."""
    unique: dict[tuple[str, ...], Entry] = {}
    for entry in entries:
        shown = (text for text in entry.body if text and not entry.rule.drop.search(text))
        unique.setdefault((entry.head, entry.message, *shown), entry)
    return list(unique.values())
