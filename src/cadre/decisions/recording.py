"""Recording, confirming and retiring decisions. Each holds the write lock, and adds to the decision's history."""

import uuid
from collections.abc import Sequence
from contextlib import ExitStack

from cadre.base.errors import CadreError, UsageError
from cadre.base.reply import Reply
from cadre.base.text import globs, paths
from cadre.decisions import local, writing
from cadre.decisions.anchoring import NamedPlaces, anchors_at, given_places, named_places
from cadre.decisions.catalog import Catalog
from cadre.decisions.code import Code
from cadre.decisions.model import LONGEST_TITLE, RETIRED, SUPERSEDED, Decision, Event, as_glob, timestamp
from cadre.decisions.report import brief_fields, rule_lines
from cadre.decisions.states import FRESH, HIDDEN, AnchorCheck, Checked, check
from cadre.workspace.workspace import Workspace

LONGEST_RATIONALE = 20_000
LONGEST_TAG = 100
MOST_TAGS = 50
LONGEST_RULE = 500


def _event(workspace: Workspace, what: str, note: str = "") -> Event:
    return Event(timestamp(), what, workspace.repo.head() or "", note)


def _validated(workspace: Workspace, text: str, what: str, longest: int) -> str:
    """The text with its secrets masked. Raises if it is empty or too long."""
    if not text.strip():
        raise UsageError(f"The {what} is empty. Give it some text.")
    if len(text) > longest:
        raise UsageError(
            f"The {what} has {len(text):,} characters, over the limit of {longest:,}. Shorten it."
        )
    if (masked := workspace.mask(text)) != text:
        workspace.warn(f"A secret in the {what} was masked.")
    return masked


def _validated_rules(
    workspace: Workspace, forbid: Sequence[str], requires: Sequence[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Check and mask the rules, so that an invalid pattern or glob is refused now and not at the first review."""
    from cadre.base.text.expressions import Expression

    patterns = tuple(dict.fromkeys(_validated(workspace, text, "pattern", LONGEST_RULE) for text in forbid))
    required = tuple(dict.fromkeys(_validated(workspace, text, "glob", LONGEST_RULE) for text in requires))
    for pattern in patterns:
        if Expression(pattern).compiled.search(""):
            raise UsageError(f"The pattern {pattern!r} matches every line. Name the text that is forbidden.")
    for glob in required:
        if not globs.select(as_glob(glob), workspace.view.files):
            workspace.warn(f"No file matches {glob!r} yet.")
    return patterns, required


def _change(workspace: Workspace, number: int | str, change: writing.Change) -> Decision:
    """Apply a change to a decision's file, or else to its row in `state.db`. The caller holds the write lock."""
    before = Catalog(workspace).find_active(number)
    after = change.applied_to(before)
    if before.file:
        writing.update_file(workspace, writing.file_on_disk(workspace, before.file), before, after)
    else:
        local.save(workspace.state, after)
    return after


def _files_note(*decisions: Decision | None) -> str:
    files = [paths.shown(decision.file) for decision in decisions if decision and decision.file]
    return f"\nWrote {', '.join(files)}, to be committed." if files else ""


def _reply(decision: Decision, text: str, **more: object) -> Reply:
    anchors = tuple(AnchorCheck(anchor, FRESH, None) for anchor in decision.anchors if not anchor.watched)
    # The caller has just sent the rationale, and would only pay for it twice.
    return Reply.of(text, brief_fields(Checked(decision, anchors)) | more)


def _add(
    workspace: Workspace, decision: Decision, supersedes: int | str | None
) -> tuple[Decision, Decision | None]:
    """Store a decision, in a file if others have one. Returns it, and the decision that it supersedes."""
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
    forbid, requires = _validated_rules(workspace, forbid, requires)
    title = _validated(workspace, title, "title", LONGEST_TITLE)
    if "\n" in title or "\r" in title:
        raise UsageError("The title must be one line. Put the rest in the rationale.")
    rationale = _validated(workspace, rationale, "rationale", LONGEST_RATIONALE)
    if len(tags) > MOST_TAGS:
        raise UsageError(f"A decision takes at most {MOST_TAGS} tags, not {len(tags):,}.")
    tags = tuple(dict.fromkeys(_validated(workspace, tag, "tag", LONGEST_TAG) for tag in tags))
    if anchors:
        named = NamedPlaces(given_places(workspace, anchors), [], [])
    else:
        named = named_places(workspace, f"{title}\n\n{rationale}")
    if (forbid or requires) and not named.places:
        raise UsageError(
            "A rule needs the place where it holds. Give it an anchor: a file, a folder or a glob."
        )
    content = (title, rationale, forbid, requires)
    for known in Catalog(workspace).active if supersedes is None else ():
        places = {anchor.place for anchor in known.anchors if not anchor.watched}
        has_same_content = (known.title, known.rationale, known.forbid, known.requires) == content
        if has_same_content and places == set(named.places):
            return _reply(known, f"Decision #{known.id} already says this: {title}")
    texts = anchors_at(Code(workspace), named.places, f"{title} {rationale}") if named.places else {}
    made = _event(workspace, "recorded")
    decision = Decision(0, uuid.uuid4().hex, title, rationale, tags, history=(made,), anchors=tuple(texts))
    decision = decision._replace(forbid=forbid, requires=requires)
    with workspace.state.writing():
        decision, old = _add(workspace, decision, supersedes)
        local.keep_code(workspace.state, texts)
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
    return _reply(decision, "\n".join(lines) + _files_note(decision, old), **more)


def confirm(workspace: Workspace, given: int | str, anchors: Sequence[str] = (), note: str = "") -> Reply:
    """Accept a decision's code as it is now. `anchors`, if given, replace those that the decision has."""
    note = note and _validated(workspace, note, "note", LONGEST_RATIONALE)
    code = Code(workspace)
    (before,) = check(code, [Catalog(workspace).find_active(given)])
    chosen = [result for result in before.anchors if not result.anchor.watched]
    places = (
        given_places(workspace, anchors) if anchors else [result.place for result in chosen if result.place]
    )
    if not places:
        raise CadreError(
            f"Decision #{before.decision.id} is {before.state}, so there is no code here to confirm. "
            "Give it anchors, or retire or supersede it."
        )
    fresh = anchors_at(code, places, f"{before.decision.title} {before.decision.rationale}")
    # Code that is hidden was not looked at, so its anchors stay as they are.
    hidden = [] if anchors else [result.anchor for result in before.anchors if result.state == HIDDEN]
    dropped = [str(result) for result in chosen if result.place not in places and result.anchor not in hidden]
    was = ", ".join(f"{result.anchor.place} ({result.state})" for result in before.anchors) or before.state
    event = _event(workspace, "confirmed", f"Was: {was}. {note}".strip())
    with workspace.state.writing():
        local.keep_code(workspace.state, fresh)
        decision = _change(workspace, given, writing.Change(event, anchors=(*fresh, *hidden)))
    text = f"Confirmed decision #{decision.id}: {decision.title}\nAnchored to {', '.join(map(str, places))}."
    text += _files_note(decision)
    if dropped:
        return _reply(
            decision, f"{text}\nNo longer anchored to {', '.join(dropped)}.", confirmed=True, dropped=dropped
        )
    return _reply(decision, text, confirmed=True)


def retire(workspace: Workspace, given: int | str, reason: str = "") -> Reply:
    event = _event(workspace, RETIRED, reason and _validated(workspace, reason, "reason", LONGEST_RATIONALE))
    with workspace.state.writing():
        decision = _change(workspace, given, writing.Change(event, RETIRED))
    return _reply(decision, f"Retired decision #{decision.id}: {decision.title}{_files_note(decision)}")
