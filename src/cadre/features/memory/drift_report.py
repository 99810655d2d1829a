"""`cf drift`: the files, decisions and docs that have gone stale, in one reply."""

from collections.abc import Sequence
from typing import Any

from cadre.base.model import StaleFile
from cadre.base.reply import Block, Reply
from cadre.base.text import paths
from cadre.base.text.quoting import counted
from cadre.decisions.catalog import Catalog
from cadre.drift.docs.intent import MARK
from cadre.drift.docs.scan import scan_all
from cadre.drift.docs.stale import StaleMention, stale_mentions
from cadre.git import diff
from cadre.graph.diffs.change import read_change
from cadre.workspace.workspace import Workspace

# A client gives up on a call after a minute. The next call goes on where this one stopped.
_SECONDS_FOR_A_CLIENT = 15


def _section(heading: str, lines: Sequence[str], priority: float) -> list[Block]:
    if not lines:
        return []
    return [Block((heading,), priority, reserved=True), *(Block((f"  {line}",), priority) for line in lines)]


def _file_line(file: StaleFile) -> str:
    now = file.current_sha[:8] if file.current_sha else "deleted" if file.current_sha is None else "not read"
    return f"{paths.shown(file.path)} {file.stored_sha[:8]} → {now}"


def _doc_lines(docs: Sequence[StaleMention]) -> list[str]:
    """A line for each stale name of a doc, with all the line numbers at which the doc has that name."""
    lines: dict[tuple[str, str], list[str]] = {}
    for mention in docs:
        lines.setdefault((mention.path, mention.note), []).append(str(mention.line))
    return [f"{paths.shown(path)}:{','.join(numbers)} {note}" for (path, note), numbers in lines.items()]


def _stale_decisions(workspace: Workspace) -> list[tuple[str, dict[str, Any]]]:
    """For each stale decision, newest first, its line in the reply and its fields for JSON."""
    if not (stored := Catalog(workspace).active):
        return []
    from cadre.decisions import report, states
    from cadre.decisions.code import Code

    stale = []
    for checked in reversed(states.check(Code(workspace), stored)):
        if checked.stale:
            anchors = [
                report.anchor_line(anchor) for anchor in checked.anchors if anchor.state != states.FRESH
            ]
            stale.append((f"{report.headline(checked)}: {', '.join(anchors)}", report.brief_fields(checked)))
    return stale


def drift_report(workspace: Workspace, check: bool = False, since: str = "") -> Reply:
    """With `check`, the exit status is 1 for stale docs, stale decisions or HIGH drift."""
    drift, decisions = workspace.drift, _stale_decisions(workspace)
    limits = scan_all(workspace, _SECONDS_FOR_A_CLIENT if workspace.caller.via == "mcp" else float("inf"))
    docs = stale_mentions(workspace, workspace.view.files)
    if since:
        change = read_change(workspace, since)
        commits = {"", *diff.commits(workspace.repo, change.span)}
        docs = [mention for mention in docs if mention.commit in commits or mention.path in change.paths]
        changed = set(map(paths.shown, change.paths))
        decisions = [
            (line, fields)
            for line, fields in decisions
            if changed & {anchor.partition("::")[0] for anchor in fields["anchors"]}
        ]
    to_fix = [counted(len(decisions), "stale decision")] if decisions else []
    to_fix += [counted(len(docs), "stale mention") + " in docs"] if docs else []
    faults = ["HIGH drift", *to_fix] if drift.severity == "HIGH" and not since else to_fix
    summary = (
        f"Drift {drift.severity}, {drift.score:.1f}%: "
        f"{len(drift.stale):,} of {counted(drift.captured, 'captured file')} changed or deleted."
    )
    verdict = f"Check failed: {', '.join(faults)}." if faults else "Check passed."
    blocks = [
        *([Block((f"To fix: {' and '.join(to_fix)}.",), 10, reserved=True)] if to_fix else []),
        *_section(f"Stale decisions ({len(decisions):,}):", [line for line, _ in decisions], 4),
        *_section(f"Stale docs ({len(docs):,}; a comment `{MARK}` silences a line):", _doc_lines(docs), 3),
        Block((summary,), 9, reserved=True),
        *_section("Files (captured → on disk):", list(map(_file_line, drift.stale)), 2),
        *_section(f"Untracked ({len(drift.untracked):,}):", list(map(paths.shown, drift.untracked)), 1),
        *(Block((limit,), 7, reserved=True) for limit in limits),
        *([Block((verdict,), 8, reserved=True)] if check else []),
    ]
    data = {
        "drift_score": round(drift.score, 2),
        "severity": drift.severity,
        "total_components": drift.captured,
        "stale": [file._asdict() for file in drift.stale],
        "untracked": list(drift.untracked),
        "decisions": [fields for _, fields in decisions],
        "docs": [
            mention._asdict() | {"commit": mention.commit or None, "successor": mention.successor or None}
            for mention in docs
        ],
        "limits": limits,
    }
    return Reply(blocks, data, "`cf drift --json` lists all", exit_code=int(check and bool(faults)))
