"""The report, joined with what only this layer knows: the tool list's size and other tools' answers."""

from pathlib import Path

from cadre.base.reply import Reply
from cadre.base.text import paths, tokens
from cadre.setup.clients.rules import always_on
from cadre.tools import listing, nested
from cadre.tools.report import summary
from cadre.tools.report.ledger import Ledger, Window, read_ledger
from cadre.workspace import tasks as matching
from cadre.workspace.workspace import Workspace


def _ledger(workspace: Workspace, window: Window, tool: str, session_id: str) -> Ledger:
    def fixed_cost(choice: str) -> int:
        entries = listing.listing(choice or None, workspace.settings.allow_edits)
        return listing.cost(entries) + tokens.count(always_on())

    ledger = read_ledger(workspace, window, tool, session_id, fixed_cost)
    if session_id and not ledger.calls:
        matching.named(workspace, session_id)
    return ledger


def as_text(workspace: Workspace, window: Window, tool: str, session_id: str) -> Reply:
    return summary.summary(_ledger(workspace, window, tool, session_id))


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
