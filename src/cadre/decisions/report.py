"""Listing and showing decisions."""

import difflib
import shlex
from collections import Counter
from collections.abc import Sequence
from typing import Any

from cadre.base.reply import Block, Reply
from cadre.base.secrets.file_kinds import text_kind_of
from cadre.base.secrets.masking import mask
from cadre.base.text import paths
from cadre.base.text.decoding import split_lines
from cadre.base.text.quoting import counted, fenced, one_line
from cadre.decisions import markdown
from cadre.decisions.catalog import Catalog
from cadre.decisions.code import Code
from cadre.decisions.following import likely_renamed
from cadre.decisions.local import has_state
from cadre.decisions.model import ACTIVE, Decision
from cadre.decisions.states import CHANGED, FRESH, GONE, HIDDEN, UNMERGED, AnchorCheck, Checked, check
from cadre.git import lineage
from cadre.store.decisions import DecisionRows
from cadre.workspace.workspace import Workspace

_COMMITS_SHOWN = 5
_GONE_LINES_SHOWN = 10


def _fields(checked: Checked) -> dict[str, Any]:
    decision = checked.decision
    return {
        "id": decision.id,
        "title": decision.title,
        "rationale": decision.rationale,
        "state": checked.state,
        "tags": list(decision.tags),
        "anchors": list(map(str, checked.anchors)),
        "forbid": list(decision.forbid),
        "requires": list(decision.requires),
        "created_at": decision.history[0].at,
        "file": decision.file or None,
    }


def brief_fields(checked: Checked) -> dict[str, Any]:
    fields = _fields(checked)
    return {name: fields[name] for name in ("id", "title", "state", "anchors")}


def headline(checked: Checked) -> str:
    return f"#{checked.decision.id} [{checked.state}] {checked.decision.title}"


def rule_lines(decision: Decision) -> list[str]:
    return [
        *(f"Forbids: {pattern}" for pattern in decision.forbid),
        *(f"Requires a change to: {glob}" for glob in decision.requires),
    ]


def anchor_line(checked: AnchorCheck) -> str:
    notes = [checked.state] if checked.state in (CHANGED, GONE, UNMERGED, HIDDEN) else []
    notes += [checked.how] if checked.how else []
    if checked.state == UNMERGED:
        notes.append(f"made on {checked.anchor.branch or checked.anchor.commit[:8]}")
    if checked.place and checked.place != checked.anchor.place:
        notes.append(f"was {checked.anchor.place}")
    return f"{checked} ({', '.join(notes)})" if notes else str(checked)


def _listed(checked: Checked) -> Block:
    lines = [headline(checked)]
    if checked.anchors:
        lines.append("  " + ", ".join(map(anchor_line, checked.anchors)))
    lines += (f"  {line}" for line in rule_lines(checked.decision))
    rationale = "".join(f"\n  {line}" for line in split_lines(checked.decision.rationale))
    priority = 2 if checked.stale else 1 if checked.decision.status == ACTIVE else 0
    return Block(("\n".join(lines) + rationale, f"{lines[0]} …"), priority, reserved=True)


def list_decisions(workspace: Workspace, states: Sequence[str] = (), tags: Sequence[str] = ()) -> Reply:
    stored = Catalog(workspace).all
    tagged = [decision for decision in stored if set(tags) <= set(decision.tags)]
    matches = [checked for checked in check(Code(workspace), tagged) if not states or checked.state in states]
    data = {"decisions": list(map(_fields, matches))}
    if not stored:
        return Reply.of("No decisions yet. `cf decision add TITLE RATIONALE` records one.", data)
    if not matches:
        return Reply.of("No decision matches.", data)
    counts = Counter(checked.state for checked in matches)
    tally = ", ".join(f"{number:,} {state}" for state, number in counts.most_common())
    heading = Block((f"{counted(len(matches), 'decision')}: {tally}.",), priority=3, reserved=True)
    return Reply([heading, *map(_listed, reversed(matches))], data, more="`cf decision list --json` has all")


def _diff(code: Code, checked: AnchorCheck) -> str | None:
    """A unified diff from the anchored code to today's code. None if the earlier text is not known."""
    workspace, anchor = code.workspace, checked.anchor
    before = checked.baseline.text if checked.baseline else None
    if before is None and has_state(workspace):
        before = DecisionRows(workspace.state).code(anchor.version, anchor.symbol)
    if before is None:
        return None
    before = mask(before, text_kind_of(anchor.path), workspace.secrets)
    after = code.text(checked.place) if checked.place else ""
    names = (f"{checked.anchor.place} (then)", f"{checked} (now)")
    return "\n".join(difflib.unified_diff(split_lines(before), split_lines(after), *names, lineterm=""))


def _commits_since(code: Code, checked: AnchorCheck) -> list[dict[str, str]]:
    """The commits that changed the anchor's file since the anchor was made, newest first."""
    if not code.past.head:
        return []
    repo = code.workspace.repo
    files = {checked.anchor.path, (checked.place or checked.anchor.place).path}
    commits = lineage.commits_touching(repo, files, checked.anchor.commit, _COMMITS_SHOWN + 1)
    subjects = lineage.subjects(repo, commits) if commits else {}
    return [{"commit": commit, "subject": code.workspace.mask(subjects[commit])} for commit in commits]


def _shown_diff(diff: str | None, checked: AnchorCheck) -> str:
    """The diff as a code block, without its two lines of file names. Long code that is gone is cut short."""
    if diff is None:
        return "[no diff: the earlier code is not in this clone]"
    lines = diff.split("\n")[2:]
    if checked.place or len(lines) <= 2 * _GONE_LINES_SHOWN:
        return fenced("\n".join(lines), "diff")
    rest = counted(len(lines) - _GONE_LINES_SHOWN, "more removed line")
    return fenced("\n".join(lines[:_GONE_LINES_SHOWN]), "diff") + f"\n[{rest}; --json has all]"


def _confirm_command(code: Code, checked: Checked) -> str:
    """The command that makes a stale decision fresh."""
    places = [
        anchor.place or (anchor.baseline and likely_renamed(code, anchor.baseline))
        for anchor in checked.anchors
    ]
    command = f"cf decision confirm {checked.decision.id}"
    if not any(places):
        return f"{command} --anchor PATH::SYMBOL"
    if places == [anchor.place for anchor in checked.anchors]:
        return command
    return command + "".join(f" --anchor {shlex.quote(str(place))}" for place in places if place)


def _describe_change(code: Code, checked: AnchorCheck) -> tuple[Block, dict[str, Any]]:
    diff, commits = _diff(code, checked), _commits_since(code, checked)
    since = [f"{entry['commit'][:8]} {one_line(entry['subject'], 80)}" for entry in commits[:_COMMITS_SHOWN]]
    if len(commits) > _COMMITS_SHOWN:
        since.append("and earlier commits")
    if code.workspace.view.is_draft((checked.place or checked.anchor.place).path):
        since.insert(0, "uncommitted changes")
    heading = f"\nAnchor: {anchor_line(checked)}"
    if since:
        heading += f"; its file was changed by: {'; '.join(since)}"
    body = _shown_diff(diff, checked)
    block = Block((f"{heading}\n{body}",), rest=lambda kept: "```\n[diff cut; raise maxTokens for the rest]")
    data = {"anchor": str(checked), "state": checked.state, "commits": commits[:_COMMITS_SHOWN], "diff": diff}
    return block, data


def show_kept_copy(workspace: Workspace, number: int | str) -> Reply:
    """Show the copy in `state.db` as a decision's file, so that saving the reply brings the decision back."""
    decision = markdown.masked(markdown.Record(Catalog(workspace).kept_copy(number)), workspace.mask).decision
    facts = {"id": decision.id, "title": decision.title, "rationale": decision.rationale}
    return Reply.of(markdown.render(decision).removesuffix("\n"), facts)


def show(workspace: Workspace, number: int | str) -> Reply:
    code, catalog = Code(workspace), Catalog(workspace)
    decision = catalog.find(number)
    (checked,) = check(code, [decision])
    successor = catalog.by_uid.get(decision.superseded_by)
    predecessors = [other for other in catalog.all if other.superseded_by == decision.uid]
    differing = [
        anchor for anchor in checked.anchors if checked.stale and anchor.state not in (FRESH, HIDDEN)
    ]
    facts = [f"File: {paths.shown(decision.file)}"] if decision.file else []
    facts += [f"Tags: {', '.join(decision.tags)}"] if decision.tags else []
    facts += [f"Anchor: {anchor_line(anchor)}" for anchor in checked.anchors if anchor not in differing]
    facts += rule_lines(decision)
    facts += [f"Supersedes #{other.id}: {other.title}" for other in predecessors]
    facts += [f"Superseded by #{successor.id}: {successor.title}"] if successor else []
    for event in decision.history:
        commit = f" at {event.commit[:8]}" if event.commit else ""
        facts.append(f"{event.at[:10]} {event.what}{commit}. {event.note}".strip())
    if checked.stale:
        facts.append(
            f"If it still holds: `{_confirm_command(code, checked)}`. If not, supersede or retire it."
        )
    changes = [_describe_change(code, anchor) for anchor in differing]

    def cut(kept: int) -> str:
        return "[cut; raise maxTokens for the rest]"

    blocks = [
        Block((f"{headline(checked)}\n{decision.rationale}",), priority=2, rest=cut),
        Block(("\n" + "\n".join(facts),), priority=1, rest=cut),
        *(block for block, _ in changes),
    ]
    data = _fields(checked) | {
        "commit": decision.history[0].commit or None,
        "supersedes": [other.id for other in predecessors],
        "superseded_by": successor.id if successor else None,
        "history": [event._asdict() for event in decision.history],
        "changes": [details for _, details in changes],
    }
    return Reply(blocks, data)
