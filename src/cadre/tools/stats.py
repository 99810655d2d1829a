"""The usage report as text or HTML. This module adds the tool list's cost, the hooks' counts and the drift."""

from collections import Counter
from pathlib import Path

from cadre.base.reply import Block, Reply
from cadre.base.text import paths, tokens
from cadre.base.text.quoting import counted, listed
from cadre.features.memory.checkpoints import matching
from cadre.hooks.notes import notes_in
from cadre.setup.clients.rules import always_on_rule
from cadre.tools import listing, nested
from cadre.tools.report import summary
from cadre.tools.report.ledger import Ledger, Window, read_ledger
from cadre.workspace.workspace import Workspace


def _ledger(workspace: Workspace, window: Window, tool: str, session_id: str) -> Ledger:
    def fixed_cost(choice: str) -> int:
        entries = listing.listing(choice or None, workspace.settings.allow_edits)
        return listing.cost(entries) + tokens.count(always_on_rule())

    ledger = read_ledger(workspace, window, tool, session_id, fixed_cost)
    if session_id and not ledger.calls:
        matching.find_task(workspace, session_id)  # Raises if there is no such task.
    return ledger


def _hook_counts(workspace: Workspace, since: float) -> dict[str, Counter[str]]:
    """Count by kind the findings that this worktree's hooks raised, those fixed in that turn, and decisions told."""
    counts = {event: Counter[str]() for event in ("raised", "fixed", "told")}
    for entry in notes_in(workspace.repo.git_dir).logged(since):
        counts.get(entry["what"], Counter()).update(entry.get("kinds", {}))
    return counts


def text_report(workspace: Workspace, window: Window, tool: str, session_id: str) -> Reply:
    ledger = _ledger(workspace, window, tool, session_id)
    reply, counts = summary.as_reply(ledger), _hook_counts(workspace, ledger.since)
    raised, fixed = counts["raised"], counts["fixed"]
    kinds = [f"{kind} {fixed[kind]} of {count}" for kind, count in raised.most_common()]
    by_kind = f" ({listed(kinds, 6)})" if kinds else ""
    line = (
        f"Hooks: {counted(raised.total(), 'finding')} raised, {fixed.total():,} then fixed{by_kind}; "
        f"{counted(counts['told'].total(), 'decision')} told."
    )
    blocks = [Block((line,), 7.5, reserved=True)] if any(counts.values()) and not (tool or session_id) else []
    return reply._replace(blocks=[*reply.blocks, *blocks], data={**reply.data, "hooks": counts})


def write_html_report(
    workspace: Workspace, window: Window, tool: str, session_id: str, target: Path
) -> Reply:
    from cadre.tools.report import page

    target = workspace.caller.directory / target
    page.require_safe_to_overwrite(target, workspace.repo.root)
    ledger = _ledger(workspace, window, tool, session_id)
    drift = nested.call(workspace, "cf_drift", {})
    html = page.render(workspace, ledger, {"error": drift.text} if drift.error else drift.data)
    target.write_text(html, encoding="utf-8")
    shown = paths.from_os(str(target))
    data = summary.report_data(ledger) | {"html": shown}
    return Reply.of(f"Wrote {shown}. {summary.verdict(ledger)}.", data)
