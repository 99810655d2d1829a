"""Turning a command's output into the blocks of a reply."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import accumulate, pairwise

from cadre.base.reply import Block
from cadre.base.text import tokens
from cadre.base.text.calls import advice
from cadre.base.text.quoting import counted, one_line
from cadre.features.shell import digest, failures, filter_table
from cadre.features.shell.clip import has_gaps, is_failure, numbered, within_lines
from cadre.features.shell.digest import Allowance
from cadre.features.shell.failures import OutputRow
from cadre.features.shell.parse import Entry, Line, Report, build_report, parse
from cadre.store.outputs import Output

_SHORT_CHARS = 1000
_MOST_LINES = 150_000
_FOR_UNKNOWN_OUTPUT = (Allowance(15, 100, 25), Allowance(3, 30, 8), Allowance(0, 10, 3), Allowance(0, 1, 1))
_AFTER_FAILURES = (Allowance(3, 8, 6), Allowance(0, 3, 1))
_AFTER_SUCCESS = (Allowance(5, 3, 10), Allowance(0, 1, 2))
# Of a listing that does not fit the budget, this many tokens are enough to see how to narrow the command.
_LISTING_TOKENS = 1500
_FILE_PRINTERS = ("cat", "head", "tail", "sed", "nl")
_SUMMARY_LINES, _WARNINGS_SHOWN, _LAST_LINES = 12, 10, 8
_COMMON_NOISE = re.compile(
    r"> \S+@\S+ \S+$|g?make\[\d+\]: (Entering|Leaving) |npm notice|#? +at .*\bnode(:|_modules)"
)
_GENERATED = re.compile(r"(\.lock|-lock\.(json|yaml)|go\.sum|\.min\.(js|css)|\.snap|\.map)\b")


def condense(
    output: Output, text: str, budget: int, with_status: bool = True, changed: Collection[str] = ()
) -> list[Block]:
    """The reply's blocks, verdict first. Without `with_status`, the uncut output of a success gets no status line."""
    whole = _uncondensed(output, text, with_status)
    fits = tokens.count(whole, stop_after=budget) <= budget
    if fits and len(text) <= _SHORT_CHARS:
        return [Block((whole,))]
    if text.count("␀") + text.count("\ufffd") > len(text) // 5 and not output.exit_code:
        return [Block((f"[{status(output)}; {output.size:,} bytes that are not text{_id_note(output)}]",))]
    text = within_lines(text, _MOST_LINES)
    if output.reader and not re.search(r"^(cat|head|tail) .*\.(log|out)\b", output.command):
        blocks = [] if fits and not _git_filters(output) else listing_blocks(output, text, budget)
    else:
        blocks = report_blocks(output, text, changed)
    fullest = "\n".join(block.renderings[0] for block in blocks)
    # Condensing loses detail, so output that fits is condensed only if that makes it clearly shorter.
    worthwhile_ratio = 0.95 if output.reader else 0.85
    if fits and (not blocks or tokens.count(fullest) > tokens.count(text) * worthwhile_ratio):
        return [Block((whole,))]
    return blocks


def verdict(output: Output, text: str) -> str:
    """One line on a failed run: its summary and its first failures."""
    report = _parse_report(output, within_lines(text, _MOST_LINES))
    heads = [entry.head or entry.message for entry in report.failures[:3]]
    errors = [line.text for line in report.other if is_failure(line.text)][-1:]
    parts = [*map(_plain_summary, report.summary[-1:]), *(heads or errors)]
    return one_line("; ".join(parts) or status(output), 300)


def status(output: Output) -> str:
    if output.state == "finished":
        return f"exit {output.exit_code}"
    if output.exit_code is None:
        return output.state
    return f"{output.state} after {output.seconds:.0f} s, exit {output.exit_code}"


def _id_note(output: Output) -> str:
    if not output.id:
        return "; not stored"
    caveat = " (too long: has head, failures and tail)" if output.clipped else ""
    return advice(f"; smart_output id={output.handle}") + caveat


def _uncondensed(output: Output, text: str, with_status: bool) -> str:
    text = text.removesuffix("\n")
    if output.state == "saved" or (text and not with_status and output.exit_code == 0):
        return text
    return f"{text}\n[{status(output)}]".removeprefix("\n")


def _heading(output: Output, text: str, note: str = "") -> Block:
    size = counted(max((number for number, _ in numbered(text)), default=0), "line")
    return Block((f"[{status(output)}; {note}{size} condensed{_id_note(output)}]",), 9, True)


def _plain_summary(summary: str) -> str:
    return digest.shorten(" ".join(re.sub(r"^[=!]+ | [=!]+$", "", summary).split()))


def _parse_report(output: Output, text: str) -> Report:
    if output.worktree:
        text = text.replace(f"file://{output.worktree}/", "").replace(f"{output.worktree}/", "")
    # A terminal would show only what follows the last carriage return.
    lines = [Line(number, line.rstrip().rpartition("\r")[2]) for number, line in numbered(text)]
    filters = filter_table.for_output("\n".join(line.text[:500] for line in lines))
    report = build_report(lines, filters)
    if output.exit_code and report.failures and not any(map(is_failure, report.summary)):
        # In a failed run, a passing summary was printed by a test, or is about another part of the run.
        report.summary = [line for line in report.summary if not re.search(r"\d passed\b.* in \d", line)]
    has_succeeded = output.state == "finished" and not output.exit_code
    if has_succeeded and report.summary and not any(map(is_failure, report.summary)):
        # The exit status and the summary agree on a pass, so a test only printed what looks like a failure.
        first_lines = [Line(entry.number, entry.values["start"]) for entry in report.failures]
        report.other = sorted(report.other + first_lines)
        report.failures = []
    if output.state not in ("finished", "saved") or (output.exit_code and not report.failures):
        # No failure explains how the run ended. Lines that a filter calls noise may, by naming the test that hung.
        summary_lines = {*report.summary}
        clues = [] if report.failures else [line for line in lines[:-_LAST_LINES] if is_failure(line.text)]
        clues += [line for line in lines[-_LAST_LINES:] if line.text]
        report.other = sorted({*report.other, *(line for line in clues if line.text not in summary_lines)})
    report.other = [line for line in report.other if not _COMMON_NOISE.match(line.text)]
    return report


def report_blocks(output: Output, text: str, changed: Collection[str] = ()) -> list[Block]:
    """The blocks for the output of a test run, a linter, a build or an unknown program."""
    report = _parse_report(output, text)
    at_least = "at least " if has_gaps(text) else ""
    note = f"{at_least}{counted(len(report.failures), 'failure')}; " if report.failures else ""
    blocks = [_heading(output, text, note)]
    if report.summary:
        blocks.append(Block(_summaries(report.summary), 8, True, lambda kept: "[summary cut]"))
    if report.failures:
        full, brief = failures.renderings(report.failures, changed)
        rest = _not_shown_note(brief, len(report.failures), "failure")
        blocks.append(Block((_joined(full), _joined(brief)), 7, rest=rest))
    for entries, noun in ((report.warnings, "warning"), (report.skips, "skip")):
        if entries:
            blocks.append(_first_rows(entries, noun))
    if report.failures:
        allowances: Sequence[Allowance] = _AFTER_FAILURES
    else:
        allowances = _AFTER_SUCCESS if report.summary and not output.exit_code else _FOR_UNKNOWN_OUTPUT
    if any(digests := digest.render(digest.folded_rows(report.other), allowances)):
        blocks.append(Block(tuple(digests), 2, rest=lambda kept: "[…]"))
    return blocks


def _first_rows(entries: Sequence[Entry], noun: str) -> Block:
    _, rows = failures.renderings(entries)
    rest = _not_shown_note(rows, len(entries), noun)
    ends = [position for position, row in enumerate(rows, 1) if row.completes]
    kept = ends[:_WARNINGS_SHOWN][-1]
    return Block((_joined(rows[:kept]) + (f"\n{rest(kept)}" if kept < len(rows) else ""), rest(0)), 3)


def _summaries(summary: list[str]) -> tuple[str, ...]:
    """Two renderings of a run's summary lines, one for each package. Failed ones are kept first, then the latest."""
    lines = [*map(_plain_summary, summary)]
    order = sorted(range(len(lines)), key=lambda n: (not is_failure(lines[n]), -n))
    failed = sum(map(is_failure, lines))

    def keeping(count: int) -> str:
        omitted = len(lines) - count
        kept = [lines[n] for n in sorted(order[:count])]
        return "\n".join(kept + ([f"[+{counted(omitted, 'summary line')}]"] if omitted > 0 else []))

    return keeping(max(_SUMMARY_LINES, min(failed, 100))), keeping(3)


def _joined(rows: Sequence[OutputRow]) -> str:
    return "\n".join(row.text for row in rows)


def _not_shown_note(rows: Sequence[OutputRow], total: int, noun: str) -> Callable[[int], str]:
    shown = [0, *accumulate(row.completes for row in rows)]
    return lambda kept: f"[{total - shown[min(kept, len(rows))]:,} of {counted(total, noun)} not shown]"


def _git_filters(output: Output) -> list[filter_table.Filter]:
    # `git show REV:PATH` prints a file, which must not be filtered even if it holds a patch.
    is_file = output.reader == "git show" and re.search(r" (?!-)\S*:", output.command)
    return [] if is_file else filter_table.for_command(output.reader)


def listing_blocks(output: Output, text: str, budget: int) -> list[Block]:
    """The blocks for a read-only command. Only git's hints and headers are dropped, unless the budget forces more."""
    lines = [Line(*line) for line in numbered(text)]
    if filters := _git_filters(output):
        lines = [line for item in parse(lines, filters) for line in _listing_lines(item)]
    heading = _heading(output, text)
    shown = "\n".join(line.text for line in lines)
    if filters and tokens.count(shown, stop_after=budget) + tokens.count(heading.renderings[0]) < budget:
        return [heading, Block((shown,), rest=_remaining_lines_note(lines))]
    blocks = [heading, *_error_blocks(output, lines)]
    if filters and any(line.text.startswith("diff --") for line in lines):
        return blocks + _diff_blocks(lines)
    room = max(budget // 4, min(budget * 2 // 3, _LISTING_TOKENS))
    head = tokens.prefix(shown, room).count("\n") + 1
    # In a search result or a commit's subject, "error" reports nothing.
    errors, tail = (10, 10) if output.reader in _FILE_PRINTERS else (0, 0)
    allowances = (
        Allowance(head, errors, tail),
        Allowance(head // 2, errors // 2, tail // 3),
        Allowance(1, min(errors, 1), 0),
    )
    excerpts = digest.render(digest.plain_rows(lines, with_errors=bool(errors)), allowances)
    return [*blocks, Block(tuple(excerpts), rest=lambda kept: "[…]")]


def _error_blocks(output: Output, lines: Sequence[Line]) -> list[Block]:
    """The error messages of a failed read-only command, wherever they are in its output."""
    start = re.compile(rf"(fatal|error|(\S*/)?{re.escape(output.reader)}): ")
    errors = [digest.shorten(line.text) for line in lines if start.match(line.text[:500])]
    if not errors or not output.exit_code:
        return []
    more = [f"[+{counted(len(errors) - 3, 'error')}]"] if len(errors) > 3 else []
    return [Block(("\n".join(errors[-3:] + more),), 8, True, lambda kept: "[…]")]


def _listing_lines(item: Line | Entry) -> list[Line]:
    if isinstance(item, Line):
        return [] if item.role == "noise" else [item]
    folded = sum(bool(text.strip()) and not item.rule.drop.search(text) for text in item.body)
    return [Line(item.number, item.head + (f" [+{counted(folded, 'line')}]" if folded else ""), "entry")]


def _remaining_lines_note(lines: Sequence[Line]) -> Callable[[int], str]:
    return lambda kept: f"[… lines {lines[min(kept, len(lines) - 1)].number}-{lines[-1].number}]"


def _diff_blocks(lines: list[Line]) -> list[Block]:
    """Blocks for a diff over the budget. Every file is named, and those that fit are whole, generated ones last."""
    starts = [position for position, line in enumerate(lines) if position and line.role == "entry"]
    sections = [lines[start:end] for start, end in pairwise([0, *starts, len(lines)])]
    if len(sections) > 100 or len(sections) == 1:
        return [Block(("\n".join(line.text for line in lines),), rest=_remaining_lines_note(lines))]
    blocks = []
    for section in sections:
        whole = "\n".join(line.text for line in section)
        added, removed = (sum(line.text.startswith(sign) for line in section) for sign in "+-")
        title = re.sub(r"^diff --git a/(.+) b/\1(?= |$)", r"\1", section[0].text[:1000])
        name_only = f"{title} [+{added} -{removed}: lines {section[0].number}-{section[-1].number}]"
        priority = -1 if _GENERATED.search(section[0].text) else 0
        blocks.append(Block((whole, name_only) if len(name_only) < len(whole) else (whole,), priority, True))
    return blocks
