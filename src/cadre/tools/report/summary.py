"""The usage report as text and JSON. The HTML page reuses its sentences."""

from typing import Any

from cadre.base.reply import Block, Reply
from cadre.base.text.calls import advice
from cadre.base.text.quoting import counted, one_line
from cadre.tools.report.baselines import BASELINES, CLIENT_TOKEN_LIMIT
from cadre.tools.report.ledger import Ledger, Totals

PERIODS = {
    "24h": "the last 24 hours",
    "7d": "the last 7 days",
    "30d": "the last 30 days",
    "all": "all records",
}
_MAX_ROWS = 10


def verdict(ledger: Ledger) -> str:
    if not ledger.net:
        return "No net saving"
    return f"Net {'saving' if ledger.net > 0 else 'loss'}: {counted(abs(ledger.net), 'token')}"


def balance_rows(ledger: Ledger) -> list[tuple[int, str]]:
    """Return the token amounts that add up to the net figure, each with its label."""
    totals = ledger.totals
    return [
        (totals.baseline, "baseline: what the client's own tools would have shown"),
        (-totals.compared, "cf's replies in their place"),
        (-totals.again, "fetched again"),
        (-totals.overhead, "failed calls and bookkeeping"),
        (-ledger.fixed, f"tool list and rules, {counted(len(ledger.sessions), 'server session')}"),
    ]


def caveats(ledger: Ledger) -> list[str]:
    lines = []
    if extra := ledger.totals.uncompared:
        lines.append(
            f"Answers with no baseline ({counted(extra, 'token')}) count as neither saving nor loss. "
            f"If all were extra, the net would be {ledger.net - extra:+,}."
        )
    if ledger.sessions:
        used = sum(session.used for session in ledger.sessions)
        calls = sum(bool(call.server) for call in ledger.calls)
        lines.append(
            f"Our tools were used in {used:,} of {counted(len(ledger.sessions), 'server session')}: "
            f"{counted(calls, 'call')}, and {len(ledger.calls) - calls:,} from the command line."
        )
    return lines


def stated_baselines(ledger: Ledger) -> str:
    claiming = {call.tool for call in ledger.calls if call.baseline}
    stated = "".join(f" {tool}: {baseline}." for tool, baseline in BASELINES.items() if tool in claiming)
    return f"A baseline is at most {CLIENT_TOKEN_LIMIT:,} tokens, where clients cut a reply.{stated}"


def _table(title: str, rows: dict[str, Totals], notes: dict[str, str], priority: int) -> list[Block]:
    if not rows:
        return []
    width = max(len(title), *map(len, rows))
    lines = [f"\n{title:<{width}}  calls failed median ms  p95 ms    tokens       net"]
    lines += [
        f"{name:<{width}} {row.calls:>6,} {row.failed:>6,} {row.median_ms:>9,.0f} {row.p95_ms:>7,.0f} "
        f"{row.tokens:>9,} {row.net:>+9,}  {one_line(notes.get(name, ''), 50)}".rstrip()
        for name, row in rows.items()
    ]
    renderings = ["\n".join(lines)]
    if len(rows) > _MAX_ROWS:
        more = f"[{len(rows) - _MAX_ROWS:,} more; raise {advice('maxTokens')}]"
        renderings.append("\n".join([*lines[: _MAX_ROWS + 1], more]))
    return [Block(tuple(renderings), priority, reserved=True)]


def report_data(ledger: Ledger) -> dict[str, Any]:
    tables = {
        f"by_{field}": [{field: name} | row.data() for name, row in ledger.by(field).items()]
        for field in ("tool", "task", "workflow")
    }
    return {
        "window": ledger.window,
        **ledger.totals.data(),
        "fixed": ledger.fixed,
        "net": ledger.net,
        "sessions": len(ledger.sessions),
        "sessions_used": sum(session.used for session in ledger.sessions),
        **tables,
    }


def as_reply(ledger: Ledger) -> Reply:
    period = PERIODS[ledger.window]
    if not ledger.calls and not ledger.sessions:
        return Reply.of(f"No calls in {period}.", report_data(ledger))
    totals = ledger.totals
    heading = (
        f"{verdict(ledger)} in {period} "
        f"({counted(totals.calls, 'call')}, {totals.failed:,} failed, {counted(totals.tokens, 'token')} returned)"
    )
    balance = "\n".join(f"{amount:>+11,}  {label}" for amount, label in balance_rows(ledger))
    blocks = [
        Block((heading,), 9, reserved=True),
        Block((balance,), 8, reserved=True),
        *(Block((line,), 7, reserved=True) for line in [*caveats(ledger), stated_baselines(ledger)]),
        *_table("Tool", ledger.by("tool"), {}, 3),
        *_table("Task", ledger.by("task"), ledger.goals, 1),
        *_table("Workflow", ledger.by("workflow"), {}, 2),
    ]
    return Reply(blocks, report_data(ledger))
