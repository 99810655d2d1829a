"""From what a command printed to the blocks of a reply."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import accumulate

from cadre.base.reply import Block
from cadre.base.text import tokens
from cadre.base.text.calls import advice
from cadre.base.text.quoting import counted, one_line
from cadre.features.shell import failures, filter_table, generic
from cadre.features.shell.clip import has_gaps, is_failure, numbered, within_lines
from cadre.features.shell.failures import OutputRow
from cadre.features.shell.generic import Allowance
from cadre.features.shell.parse import Entry, Line, Report, parse, report
from cadre.store.outputs import Output

SHORT_CHARS = 1000
_MOST_LINES = 150_000
_UNKNOWN = (Allowance(15, 100, 25), Allowance(3, 30, 8), Allowance(0, 10, 3), Allowance(0, 1, 1))
_BESIDE_FAILURES = (Allowance(3, 8, 6), Allowance(0, 3, 1))
_AFTER_SUCCESS = (Allowance(5, 3, 10), Allowance(0, 1, 2))
# Of a listing that does not fit, this much shows how to narrow it.
_LISTING_TOKENS = 1500
_SHOWS_A_FILE = ("cat", "head", "tail", "sed", "nl")
_SUMMARY_LINES, _WARNINGS_SHOWN, _LAST_LINES = 12, 10, 8
_COMMON_NOISE = re.compile(
    r"> \S+@\S+ \S+$|g?make\[\d+\]: (Entering|Leaving) |npm notice|#? +at .*\bnode(:|_modules)"
)
_GENERATED = re.compile(r"(\.lock|-lock\.(json|yaml)|go\.sum|\.min\.(js|css)|\.snap|\.map)\b")


def condense(
    output: Output, text: str, budget: int, with_status: bool = True, changed: Collection[str] = ()
) -> list[Block]:
    """The verdict first. Without `with_status`, a success that is shown whole is shown with nothing added."""
    whole = _whole(output, text, with_status)
    fits = tokens.count(whole, stop_after=budget) <= budget
    if fits and len(text) <= SHORT_CHARS:
        return [Block((whole,))]
    if text.count("␀") + text.count("\ufffd") > len(text) // 5 and not output.exit_code:
        return [Block((f"[{status(output)}; {output.size:,} bytes that are not text{_handle(output)}]",))]
    text = within_lines(text, _MOST_LINES)
    if output.reader and not re.search(r"^(cat|head|tail) .*\.(log|out)\b", output.command):
        blocks = [] if fits and not _git_filters(output) else listing_blocks(output, text, budget)
    else:
        blocks = report_blocks(output, text, changed)
    fullest = "\n".join(block.renderings[0] for block in blocks)
    # Losing detail has to be worth it, and the result must never be the longer one.
    if fits and (
        not blocks or tokens.count(fullest) > tokens.count(text) * (0.95 if output.reader else 0.85)
    ):
        return [Block((whole,))]
    return blocks


def verdict(output: Output, text: str) -> str:
    """A failed run in one line."""
    found = _report(output, within_lines(text, _MOST_LINES))
    heads = [entry.head or entry.message for entry in found.failures[:3]]
    errors = [line.text for line in found.other if is_failure(line.text)][-1:]
    return one_line("; ".join([*map(_plain, found.summary[-1:]), *(heads or errors)]) or status(output), 300)


def status(output: Output) -> str:
    if output.state == "finished":
        return f"exit {output.exit_code}"
    if output.exit_code is None:
        return output.state
    return f"{output.state} after {output.seconds:.0f} s, exit {output.exit_code}"


def _handle(output: Output) -> str:
    if not output.id:
        return "; not stored"
    return advice(f"; smart_output id={output.handle}") + (
        " (too long: has head, failures and tail)" if output.clipped else ""
    )


def _whole(output: Output, text: str, with_status: bool) -> str:
    text = text.removesuffix("\n")
    if output.state == "saved" or (text and not with_status and output.exit_code == 0):
        return text
    return f"{text}\n[{status(output)}]".removeprefix("\n")


def _heading(output: Output, text: str, note: str = "") -> Block:
    lines = max((number for number, _ in numbered(text)), default=0)
    return Block((f"[{status(output)}; {note}{counted(lines, 'line')} condensed{_handle(output)}]",), 9, True)


def _plain(summary: str) -> str:
    return generic.shorten(" ".join(re.sub(r"^[=!]+ | [=!]+$", "", summary).split()))


def _report(output: Output, text: str) -> Report:
    if output.worktree:
        text = text.replace(f"file://{output.worktree}/", "").replace(f"{output.worktree}/", "")
    # A terminal would show only what follows the last carriage return.
    lines = [Line(number, line.rstrip().rpartition("\r")[2]) for number, line in numbered(text)]
    filters = filter_table.for_output("\n".join(line.text[:500] for line in lines))
    found = report(lines, filters)
    if output.exit_code and found.failures and not any(map(is_failure, found.summary)):
        # A test printed it, or it is about another part of the run.
        found.summary = [line for line in found.summary if not re.search(r"\d passed\b.* in \d", line)]
    if (
        output.state == "finished"
        and not output.exit_code
        and found.summary
        and not any(map(is_failure, found.summary))
    ):
        # The exit status and the summary agree on a pass, so a test only printed what looks like a failure.
        found.other = sorted(
            [*found.other, *(Line(each.number, each.values["start"]) for each in found.failures)]
        )
        found.failures = []
    if output.state not in ("finished", "saved") or (output.exit_code and not found.failures):
        # Nothing explains this end, so what a filter calls noise may: the test that hung, or its verdict.
        shown = {*found.summary}
        more = [line for line in lines[:-_LAST_LINES] if is_failure(line.text)] if not found.failures else []
        more += [line for line in lines[-_LAST_LINES:] if line.text]
        found.other = sorted({*found.other, *(line for line in more if line.text not in shown)})
    found.other = [line for line in found.other if not _COMMON_NOISE.match(line.text)]
    return found


def report_blocks(output: Output, text: str, changed: Collection[str] = ()) -> list[Block]:
    """The output of a test run, a linter, a build or an unknown program."""
    found = _report(output, text)
    at_least = "at least " if has_gaps(text) else ""
    note = f"{at_least}{counted(len(found.failures), 'failure')}; " if found.failures else ""
    blocks = [_heading(output, text, note)]
    if found.summary:
        blocks.append(Block(_summaries(found.summary), 8, True, lambda kept: "[summary cut]"))
    if found.failures:
        full, brief = failures.renderings(found.failures, changed)
        rest = _counting(brief, len(found.failures), "failure")
        blocks.append(Block((_joined(full), _joined(brief)), 7, rest=rest))
    for entries, noun in ((found.warnings, "warning"), (found.skips, "skip")):
        if entries:
            blocks.append(_first_rows(entries, noun))
    if found.failures:
        allowances: Sequence[Allowance] = _BESIDE_FAILURES
    else:
        allowances = _AFTER_SUCCESS if found.summary and not output.exit_code else _UNKNOWN
    if any(digests := generic.digests(found.other, *allowances)):
        blocks.append(Block(tuple(digests), 2, rest=lambda kept: "[…]"))
    return blocks


def _first_rows(entries: Sequence[Entry], noun: str) -> Block:
    _, rows = failures.renderings(entries)
    rest = _counting(rows, len(entries), noun)
    ends = [position for position, row in enumerate(rows, 1) if row.completes]
    kept = ends[:_WARNINGS_SHOWN][-1]
    return Block((_joined(rows[:kept]) + (f"\n{rest(kept)}" if kept < len(rows) else ""), rest(0)), 3)


def _summaries(summary: list[str]) -> tuple[str, ...]:
    """A run of many packages has a summary for each. Those that failed come first, then the last."""
    lines = [*map(_plain, summary)]
    order = sorted(range(len(lines)), key=lambda n: (not is_failure(lines[n]), -n))
    failed = sum(map(is_failure, lines))

    def keeping(count: int) -> str:
        left = len(lines) - count
        kept = [lines[n] for n in sorted(order[:count])]
        return "\n".join(kept + ([f"[+{counted(left, 'summary line')}]"] if left > 0 else []))

    return keeping(max(_SUMMARY_LINES, min(failed, 100))), keeping(3)


def _joined(rows: Sequence[OutputRow]) -> str:
    return "\n".join(row.text for row in rows)


def _counting(rows: Sequence[OutputRow], total: int, noun: str) -> Callable[[int], str]:
    shown = [0, *accumulate(row.completes for row in rows)]
    return lambda kept: f"[{total - shown[min(kept, len(rows))]:,} of {counted(total, noun)} not shown]"


def _git_filters(output: Output) -> list[filter_table.Filter]:
    # REV:PATH is a file, even if it holds a patch.
    is_file = output.reader == "git show" and re.search(r" (?!-)\S*:", output.command)
    return [] if is_file else filter_table.for_command(output.reader)


def listing_blocks(output: Output, text: str, budget: int) -> list[Block]:
    """What a read-only command shows is the answer itself. Only git's framing goes, unless the budget forces more."""
    lines = [Line(*line) for line in numbered(text)]
    if filters := _git_filters(output):
        lines = [line for item in parse(lines, filters) for line in _listed(item)]
    heading = _heading(output, text)
    shown = "\n".join(line.text for line in lines)
    if filters and tokens.count(shown, stop_after=budget) + tokens.count(heading.renderings[0]) < budget:
        return [heading, Block((shown,), rest=_from_line(lines))]
    blocks = [heading, *_complaints(output, lines)]
    if filters and any(line.text.startswith("diff --") for line in lines):
        return blocks + _files(lines)
    room = max(budget // 4, min(budget * 2 // 3, _LISTING_TOKENS))
    head = tokens.prefix(shown, room).count("\n") + 1
    # In a search result or a commit's subject, "error" reports nothing.
    errors, tail = (10, 10) if output.reader in _SHOWS_A_FILE else (0, 0)
    allowances = (
        Allowance(head, errors, tail),
        Allowance(head // 2, errors // 2, tail // 3),
        Allowance(1, min(errors, 1), 0),
    )
    return [*blocks, Block(tuple(generic.excerpts(lines, *allowances)), rest=lambda kept: "[…]")]


def _complaints(output: Output, lines: Sequence[Line]) -> list[Block]:
    """Why a read-only command failed, wherever in its output it said so."""
    start = re.compile(rf"(fatal|error|(\S*/)?{re.escape(output.reader)}): ")
    said = [generic.shorten(line.text) for line in lines if start.match(line.text[:500])]
    more = [f"[+{counted(len(said) - 3, 'error')}]"] if len(said) > 3 else []
    return (
        [Block(("\n".join(said[-3:] + more),), 8, True, lambda kept: "[…]")]
        if said and output.exit_code
        else []
    )


def _listed(item: Line | Entry) -> list[Line]:
    if isinstance(item, Line):
        return [] if item.role == "noise" else [item]
    folded = sum(bool(text.strip()) and not item.rule.drop.search(text) for text in item.body)
    return [Line(item.number, item.head + (f" [+{counted(folded, 'line')}]" if folded else ""), "entry")]


def _from_line(lines: Sequence[Line]) -> Callable[[int], str]:
    return lambda kept: f"[… lines {lines[min(kept, len(lines) - 1)].number}-{lines[-1].number}]"


def _files(lines: list[Line]) -> list[Block]:
    """A diff past the budget: every file is named, and as many as fit are shown whole, generated ones last."""
    starts = [0, *(n for n, line in enumerate(lines) if n and line.role == "entry")]
    sections = [lines[start:end] for start, end in zip(starts, [*starts[1:], len(lines)], strict=True)]
    if len(sections) > 100 or len(sections) == 1:
        return [Block(("\n".join(line.text for line in lines),), rest=_from_line(lines))]
    blocks = []
    for section in sections:
        whole = "\n".join(line.text for line in section)
        added, removed = (sum(line.text.startswith(sign) for line in section) for sign in "+-")
        title = re.sub(r"^diff --git a/(.+) b/\1(?= |$)", r"\1", section[0].text[:1000])
        named = f"{title} [+{added} -{removed}: lines {section[0].number}-{section[-1].number}]"
        priority = -1 if _GENERATED.search(section[0].text) else 0
        blocks.append(Block((whole, named) if len(named) < len(whole) else (whole,), priority, True))
    return blocks
