"""The report, joined with what only this layer knows: the tool list's size and other tools' answers."""

from collections import Counter
from pathlib import Path

from cadre.base.reply import Block, Reply
from cadre.base.text import paths, tokens
from cadre.base.text.quoting import counted, listed
from cadre.features.memory.checkpoints import matching as matching
from cadre.hooks.notes import notes_in
from cadre.setup.clients.rules import always_on
from cadre.tools import listing, nested
from cadre.tools.report import summary
from cadre.tools.report.ledger import Ledger, Window, read_ledger
from cadre.workspace.workspace import Workspace


def _ledger(workspace: Workspace, window: Window, tool: str, session_id: str) -> Ledger:
    def fixed_cost(choice: str) -> int:
        entries = listing.listing(choice or None, workspace.settings.allow_edits)
        return listing.cost(entries) + tokens.count(always_on())

    ledger = read_ledger(workspace, window, tool, session_id, fixed_cost)
    if session_id and not ledger.calls:
        matching.named(workspace, session_id)
    return ledger


def _hook_counts(workspace: Workspace, since: float) -> dict[str, Counter[str]]:
    """By kind, the findings that this worktree's hooks raised, and those that were gone by the end of that turn."""
    counts = {what: Counter[str]() for what in ("raised", "fixed", "told")}
    for entry in notes_in(workspace.repo.git_dir).logged(since):
        counts.get(entry["what"], Counter()).update(entry.get("kinds", {}))
    return counts


def as_text(workspace: Workspace, window: Window, tool: str, session_id: str) -> Reply:
    ledger = _ledger(workspace, window, tool, session_id)
    reply, counts = summary.summary(ledger), _hook_counts(workspace, ledger.since)
    kinds = [f"{kind} {counts['fixed'][kind]} of {raised}" for kind, raised in counts["raised"].most_common()]
    line = (
        f"Hooks: {counted(counts['raised'].total(), 'finding')} raised, {counts['fixed'].total():,} then fixed"
        f"{f' ({listed(kinds, 6)})' if kinds else ''}; {counted(counts['told'].total(), 'decision')} told."
    )
    blocks = [Block((line,), 7.5, reserved=True)] if any(counts.values()) and not (tool or session_id) else []
    return reply._replace(blocks=[*reply.blocks, *blocks], data={**reply.data, "hooks": counts})


def as_page(workspace: Workspace, window: Window, tool: str, session_id: str, target: Path) -> Reply:
    from cadre.tools.report import page

    page.check_target(target, workspace.repo.root)
    ledger = _ledger(workspace, window, tool, session_id)
    drift = nested.call(workspace, "cf_drift", {})
    html = page.render(workspace, ledger, {"error": drift.text} if drift.error else drift.data)
    target.write_text(html, encoding="utf-8")
    shown = paths.from_os(str(target))
    return Reply.of(
        f"Wrote {shown}. {summary.verdict(ledger)}.", summary.report_data(ledger) | {"html": shown}
    )
