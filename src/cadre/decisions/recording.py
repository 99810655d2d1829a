"""Recording, confirming and retiring decisions. Each holds the write lock, and adds to the decision's history."""

import uuid
from collections.abc import Sequence
from contextlib import ExitStack

from cadre.base.errors import CadreError, UsageError
from cadre.base.reply import Reply
from cadre.base.text import globs, paths
from cadre.decisions import local, writing
from cadre.decisions.anchoring import Named, anchors_at, given_places, named_places
from cadre.decisions.catalog import Catalog
from cadre.decisions.code import Code
from cadre.decisions.model import LONGEST_TITLE, RETIRED, SUPERSEDED, Decision, Event, as_glob, timestamp
from cadre.decisions.report import fields, rule_lines
from cadre.decisions.states import FRESH, HIDDEN, AnchorCheck, Checked, check
from cadre.workspace.workspace import Workspace

LONGEST_RATIONALE = 20_000
LONGEST_TAG = 100
MOST_TAGS = 50
LONGEST_RULE = 500


def _event(workspace: Workspace, what: str, note: str = "") -> Event:
    return Event(timestamp(), what, workspace.repo.head() or "", note)


def _accepted(workspace: Workspace, text: str, what: str, longest: int) -> str:
    if not text.strip():
        raise UsageError(f"The {what} is empty. Give it some text.")
    if len(text) > longest:
        raise UsageError(
            f"The {what} has {len(text):,} characters, over the limit of {longest:,}. Shorten it."
        )
    if (masked := workspace.mask(text)) != text:
        workspace.warn(f"A secret in the {what} was masked.")
    return masked


def _accepted_rules(
    workspace: Workspace, forbid: Sequence[str], requires: Sequence[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A pattern or a glob that is not valid is refused now, and not at the first review."""
    from cadre.base.text.expressions import Expression

    patterns = tuple(dict.fromkeys(_accepted(workspace, text, "pattern", LONGEST_RULE) for text in forbid))
    wanted = tuple(dict.fromkeys(_accepted(workspace, text, "glob", LONGEST_RULE) for text in requires))
    for pattern in patterns:
        if Expression(pattern).compiled.search(""):
            raise UsageError(f"The pattern {pattern!r} matches every line. Name the text that is forbidden.")
    for glob in wanted:
        if not globs.select(as_glob(glob), workspace.view.files):
            workspace.warn(f"No file matches {glob!r} yet.")
    return patterns, wanted


def _change(workspace: Workspace, number: int | str, change: writing.Change) -> Decision:
    """Apply a change where the decision lives. The caller holds the write lock."""
    decision = Catalog(workspace).find_active(number)
    if decision.file:
        writing.change_file(workspace, decision, change)
    else:
        local.save(workspace.state, change.applied_to(decision))
    return change.applied_to(decision)


def _written(*decisions: Decision | None) -> str:
    files = [paths.shown(decision.file) for decision in decisions if decision and decision.file]
    return f"\nWrote {', '.join(files)}, to be committed." if files else ""


def _reply(decision: Decision, text: str, **more: object) -> Reply:
    data = fields(
        Checked(
            decision, tuple(AnchorCheck(each, FRESH, None) for each in decision.anchors if not each.watched)
        )
    )
    # The caller has just sent the rationale, and would only pay for it twice.
    return Reply.of(text, {name: data[name] for name in ("id", "title", "state", "anchors")} | more)


def _add(
    workspace: Workspace, decision: Decision, supersedes: int | str | None
) -> tuple[Decision, Decision | None]:
    """The new decision and the one that it closes. The new one gets a file if others have one."""
    catalog = Catalog(workspace)
    old = None if supersedes is None else catalog.find_active(supersedes)
    folder = catalog.records.folder
    if folder is None and old and old.file:
        # The file that is closed names its successor, so whoever gets that file must get this one too.
        folder = old.file.rpartition("/")[0]
    decision = decision._replace(id=catalog.numbers([decision.uid], are_files=False)[decision.uid])
    local.save(workspace.state, decision, local.IN_STATE if folder is None else local.IN_FILE)
    with ExitStack() as undo:
        if folder is not None:
            decision = writing.create_file(workspace, folder, decision)
            undo.callback(writing.file_on_disk(workspace, decision.file).unlink)
        if old:
            closing = writing.Change(decision.history[0]._replace(what=SUPERSEDED), SUPERSEDED, decision.uid)
            old = _change(workspace, old.id, closing)
        undo.pop_all()
    return decision, old


def record(
    workspace: Workspace,
    title: str,
    rationale: str,
    tags: Sequence[str] = (),
    anchors: Sequence[str] = (),
    supersedes: int | str | None = None,
    forbid: Sequence[str] = (),
    requires: Sequence[str] = (),
) -> Reply:
    forbid, requires = _accepted_rules(workspace, forbid, requires)
    title = _accepted(workspace, title, "title", LONGEST_TITLE)
    if "\n" in title or "\r" in title:
        raise UsageError("The title must be one line. Put the rest in the rationale.")
    rationale = _accepted(workspace, rationale, "rationale", LONGEST_RATIONALE)
    if len(tags) > MOST_TAGS:
        raise UsageError(f"A decision takes at most {MOST_TAGS} tags, not {len(tags):,}.")
    tags = tuple(dict.fromkeys(_accepted(workspace, tag, "tag", LONGEST_TAG) for tag in tags))
    named = (
        Named(given_places(workspace, anchors), [], [])
        if anchors
        else named_places(workspace, f"{title}\n\n{rationale}")
    )
    if (forbid or requires) and not named.places:
        raise UsageError(
            "A rule needs the place where it holds. Give it an anchor: a file, a folder or a glob."
        )
    for same in Catalog(workspace).active if supersedes is None else ():
        is_anchored_alike = {anchor.place for anchor in same.anchors if not anchor.watched} == set(
            named.places
        )
        if (same.title, same.rationale, same.forbid, same.requires) == (
            title,
            rationale,
            forbid,
            requires,
        ) and is_anchored_alike:
            return _reply(same, f"Decision #{same.id} already says this: {title}")
    code = anchors_at(Code(workspace), named.places, f"{title} {rationale}") if named.places else {}
    made = _event(workspace, "recorded")
    decision = Decision(0, uuid.uuid4().hex, title, rationale, tags, history=(made,), anchors=tuple(code))
    decision = decision._replace(forbid=forbid, requires=requires)
    with workspace.state.writing():
        decision, old = _add(workspace, decision, supersedes)
        local.keep_code(workspace.state, code)
    lines = [f"Recorded decision #{decision.id}: {title}"]
    if named.places:
        lines.append(
            f"Anchored to {', '.join(map(str, named.places))}" + ("." if anchors else ", named in its text.")
        )
    else:
        lines.append(
            "Unanchored: its text names no one file or symbol, so it cannot tell when it goes stale."
        )
    lines += rule_lines(decision)
    more: dict[str, object] = {}
    if named.ambiguous:
        more["ambiguous"] = named.ambiguous
        lines.append(f"Ambiguous, so not anchored: {', '.join(named.ambiguous)}.")
    if old:
        more["supersedes"] = old.id
        lines.append(f"It supersedes #{old.id}: {old.title}")
    return _reply(decision, "\n".join(lines) + _written(decision, old), **more)


def confirm(workspace: Workspace, given: int | str, anchors: Sequence[str] = (), note: str = "") -> Reply:
    """Accept the code as it is now. `anchors` replace those that the decision has."""
    note = note and _accepted(workspace, note, "note", LONGEST_RATIONALE)
    code = Code(workspace)
    (before,) = check(code, [Catalog(workspace).find_active(given)])
    places = (
        given_places(workspace, anchors)
        if anchors
        else [each.place for each in before.anchors if each.place and not each.anchor.watched]
    )
    if not places:
        raise CadreError(
            f"Decision #{before.decision.id} is {before.state}, so there is no code here to confirm. "
            "Give it anchors, or retire or supersede it."
        )
    fresh = anchors_at(code, places, f"{before.decision.title} {before.decision.rationale}")
    # Code that is hidden was not looked at, so its anchors stay as they are.
    hidden = [] if anchors else [each.anchor for each in before.anchors if each.state == HIDDEN]
    dropped = [
        str(each)
        for each in before.anchors
        if each.place not in places and not each.anchor.watched and each.anchor not in hidden
    ]
    was = ", ".join(f"{each.anchor.place} ({each.state})" for each in before.anchors) or before.state
    event = _event(workspace, "confirmed", f"Was: {was}. {note}".strip())
    with workspace.state.writing():
        local.keep_code(workspace.state, fresh)
        decision = _change(workspace, given, writing.Change(event, anchors=(*fresh, *hidden)))
    text = f"Confirmed decision #{decision.id}: {decision.title}\nAnchored to {', '.join(map(str, places))}."
    text += _written(decision)
    if dropped:
        return _reply(
            decision, f"{text}\nNo longer anchored to {', '.join(dropped)}.", confirmed=True, dropped=dropped
        )
    return _reply(decision, text, confirmed=True)


def retire(workspace: Workspace, given: int | str, reason: str = "") -> Reply:
    event = _event(workspace, RETIRED, reason and _accepted(workspace, reason, "reason", LONGEST_RATIONALE))
    with workspace.state.writing():
        decision = _change(workspace, given, writing.Change(event, RETIRED))
    return _reply(decision, f"Retired decision #{decision.id}: {decision.title}{_written(decision)}")
