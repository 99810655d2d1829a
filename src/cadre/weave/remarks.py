"""What a briefing says besides files and code: the state of the checkout, warnings, decisions and scores."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from operator import attrgetter

from cadre.base.model import DecisionNote, Drift, Skip
from cadre.base.reply import Block
from cadre.base.text.calls import advice
from cadre.base.text.quoting import counted, one_line
from cadre.govern.answers.code import is_unsure
from cadre.graph.checkout import Checkout
from cadre.route.commits import recent_commit_for
from cadre.route.ranking import RankedFile, Ranking
from cadre.route.request import BriefingRequest

_NOTE_PRIORITY = 13
_STALE_NAMED = 8
_RECENT_NAMED = 5
_LEAST_PART = 0.005
_RATIONALE_CHARACTERS = 300


class Remark(Enum):
    DRIFT = "drift warning"
    NOTE = "note"
    DECISION = "decision"


def project_state(checkout: Checkout, drift: Drift) -> str:
    commit = checkout.index.marker().commit
    branch = one_line(checkout.status.branch, 40) or "detached HEAD"
    parts = [f"{branch} at {commit[:8]}" if commit else "no commits yet", counted(drift.captured, "file")]
    parts.append(f"drift {drift.severity}" + (f" ({len(drift.stale):,} changed)" if drift.stale else ""))
    if drift.untracked:
        parts.append(f"{len(drift.untracked):,} untracked")
    skips = Counter(map(attrgetter("skip"), checkout.index.files.values()))
    if unread := skips[Skip.UNREADABLE] + skips[Skip.MISSING_BLOB]:
        parts.append(f"{unread:,} could not be read (`cf doctor` says why)")
    if skips[Skip.EXCLUDED]:
        parts.append(f"{skips[Skip.EXCLUDED]:,} withheld by the user's settings")
    if skips[Skip.SUBMODULE]:
        parts.append(f"{counted(skips[Skip.SUBMODULE], 'submodule')} not checked out")
    if checkout.is_index_behind:
        parts.append("index behind HEAD")
    return ", ".join(parts)


def _drift_warning(checkout: Checkout) -> Block:
    drift = checkout.drift
    verdict = f"{drift.severity}: {drift.score:.0f}% of the files differ from the last capture."
    labels = [checkout.label(stale.path) for stale in drift.stale[:_STALE_NAMED]]
    full = f"{verdict} The text below is what is on disk.\n{', '.join(labels)}"
    if more := len(drift.stale) - len(labels):
        full += advice(f" and {more:,} more (cf_drift)")
    return Block((full, verdict), 6.5, reserved=True, item=Remark.DRIFT, overhead=6)


def _no_match_notes(checkout: Checkout) -> list[str]:
    view = checkout.view
    uncommitted = [stale.path for stale in checkout.drift.stale]
    recent = [path for path in dict.fromkeys(uncommitted + view.history.latest(20)) if path in view.files]
    readable = [path for path in recent or sorted(view.files) if not view.files[path].skip]
    labels = ", ".join(map(checkout.label, readable[:_RECENT_NAMED]))
    return ["No match for this query.", *([f"Recently changed: {labels}"] if labels else [])]


def _unknown_words(checkout: Checkout, ranking: Ranking) -> list[str]:
    """Return the words that no file contains, as likely typos. Parts of names and plain question words are skipped."""
    words = [word for word in ranking.unknown if not ranking.task.is_question or word in ranking.task.names]
    words = [word for word in words if not word.isdigit()]
    texts = [checkout.graph.modules.text(file.path).lower() for file in ranking.files[:10]] if words else []
    return [word for word in words if not any(word.lower() in text for text in texts)]


def notices(
    checkout: Checkout, request: BriefingRequest, ranking: Ranking, is_answered: bool
) -> Iterator[Block]:
    if request.include_drift and checkout.drift.severity != "LOW":
        yield _drift_warning(checkout)
    notes = list(request.notes)
    if pending := checkout.index.marker().pending:
        notes.append(
            f"Not looked at: {int(pending):,} files of tests and translations, which are being indexed now."
        )
    if request.task and not (ranking.files or is_answered):
        notes += _no_match_notes(checkout)
    elif not is_answered and not request.pins and is_unsure(ranking):
        notes.append(
            "Unsure: no file stands out, so these are candidates. Names that you expect, as terms, would help."
        )
    if ranking.files and (unknown := _unknown_words(checkout, ranking)):
        notes.append(f"In no indexed file: {one_line(', '.join(unknown), 120)}")
    if recent := recent_commit_for(checkout.view, ranking.task):
        commit, subject = recent
        notes.append(f"A recent commit may have done this already: {commit[:8]} {one_line(subject, 120)}")
    for note in notes:
        yield Block((note,), _NOTE_PRIORITY, item=Remark.NOTE)


def decisions(notes: Sequence[DecisionNote], priority: float) -> Iterator[Block]:
    for note in notes:
        title = f"#{note.id} [{note.state}] {one_line(note.title, 300)}"
        anchors = f" ({one_line(', '.join(note.anchors), 200)})" if note.anchors else ""
        anchors += f" [{one_line(note.how, 200)}]" if note.how else ""
        command = f"(`cf decision show {note.id}`)"
        shortened = one_line(note.rationale, _RATIONALE_CHARACTERS)
        texts = [f"{title}{anchors}: {shortened} {command}", f"{title} {command}"]
        if len(note.rationale) <= 3 * _RATIONALE_CHARACTERS:
            texts.insert(0, f"{title}{anchors}: {note.rationale}")
        yield Block(tuple(texts), priority, item=Remark.DECISION, overhead=4)


def _itemised(parts: Iterable[tuple[str, float]]) -> str:
    largest_first = sorted(parts, key=lambda pair: -abs(pair[1]))
    return ", ".join(f"{name} {part:+.2f}" for name, part in largest_first if abs(part) >= _LEAST_PART)


def explanation(file: RankedFile, ranking: Ranking) -> str:
    """List each part of the file's score, and each part of the score of its best passage."""
    text = f"\n   score {sum(file.parts.values()):.2f} ({file.chance:.0%}): {_itemised(file.parts.items())}"
    for best in [passage for passage in ranking.passages if passage.path == file.path][:1]:
        parts = zip(ranking.passage_signals, best.parts.tolist(), strict=True)
        text += f"\n   lines {best.start}-{best.end} ({best.chance:.0%}): {_itemised(parts)}"
    return text
