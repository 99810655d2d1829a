"""Whether each decision still matches its code."""

from collections.abc import Sequence
from typing import NamedTuple

from cadre.base.text import globs
from cadre.base.text.quoting import one_line
from cadre.decisions.baselines import Baseline, baseline_of
from cadre.decisions.code import Code
from cadre.decisions.following import follow, is_only_renamed
from cadre.decisions.merging import is_unmerged
from cadre.decisions.model import ACTIVE, Anchor, Decision, Place

FRESH, CHANGED, GONE = "fresh", "changed", "gone"
UNMERGED, UNANCHORED, HIDDEN = "unmerged", "unanchored", "hidden"


class AnchorCheck(NamedTuple):
    anchor: Anchor
    state: str
    place: Place | None
    """Where the anchored code is now. None if it is gone or was not looked at."""
    how: str = ""
    """For a watched anchor, a clause that says how its code changed."""
    baseline: Baseline | None = None
    """What the code was compared with, if it has changed or moved."""

    def __str__(self) -> str:
        return str(self.place or self.anchor.place)


class Checked(NamedTuple):
    decision: Decision
    anchors: tuple[AnchorCheck, ...]

    @property
    def state(self) -> str:
        states = {result.state for result in self.anchors if not result.anchor.watched}
        if states <= {FRESH, HIDDEN} and any(result.anchor.watched for result in self.anchors):
            return CHANGED
        if self.decision.status != ACTIVE:
            return self.decision.status
        if UNMERGED in states:
            return UNMERGED
        if states == {FRESH, HIDDEN}:
            return HIDDEN
        # With only some of its anchors gone, a decision still has code that it applies to.
        return CHANGED if len(states) > 1 else next(iter(states), UNANCHORED)

    @property
    def stale(self) -> bool:
        return self.state in (CHANGED, GONE)


def _describe_change(code: Code, baseline: Baseline, place: Place) -> str:
    anchor = baseline.anchor
    before, after = (text.strip().split("\n") for text in (baseline.text or "", code.text(place)))
    removed = [line for line in before if line not in after]
    added = [line for line in after if line not in before]
    if len(removed) == len(added) == 1 and removed[0]:
        return f"it uses {anchor.name}: `{one_line(removed[0], 80)}` became `{one_line(added[0], 80)}`"
    return f"it uses {anchor.name}, which changed"


def _is_unchanged(code: Code, anchor: Anchor, place: Place) -> bool:
    if code.version(place.path) == anchor.version:
        return place.symbol == anchor.symbol and (not place.symbol or code.defines(place))
    return anchor.shape in (code.shape(place), code.body_shape(place))


def _check_anchor(code: Code, anchor: Anchor, is_in_file: bool) -> AnchorCheck:
    if anchor.is_glob:
        is_there = globs.select(anchor.path, code.workspace.view.files)
        return AnchorCheck(anchor, FRESH, anchor.place) if is_there else AnchorCheck(anchor, GONE, None)
    if code.is_hidden(anchor.path):
        return AnchorCheck(anchor, HIDDEN, None)
    if _is_unchanged(code, anchor, anchor.place):
        return AnchorCheck(anchor, FRESH, anchor.place)
    baseline = baseline_of(code, anchor, is_in_file)
    if (place := follow(code, baseline)) is None:
        if code.workspace.is_now_hidden((baseline.text or "").split("\n")):
            return AnchorCheck(anchor, HIDDEN, None)
        how = f"it used {anchor.name}, which is gone" if anchor.watched else ""
        return AnchorCheck(anchor, GONE, None, how, baseline)
    if code.is_hidden(place.path):
        return AnchorCheck(anchor, HIDDEN, None)
    if _is_unchanged(code, anchor, place) or is_only_renamed(code, anchor, place):
        return AnchorCheck(anchor, FRESH, place, baseline=baseline)
    how = _describe_change(code, baseline, place) if anchor.watched else ""
    return AnchorCheck(anchor, CHANGED, place, how, baseline)


def _unmerged(code: Code, checks: Sequence[AnchorCheck]) -> list[Anchor]:
    if not checks or not code.past.head:
        return []
    branch, head = code.workspace.status.branch, code.workspace.index.marker().commit
    foreign = [
        result for result in checks if result.anchor.commit and (result.anchor.branch != branch or not branch)
    ]
    outside = code.past.outside_head({result.anchor.commit for result in foreign} - {head})
    return [
        result.anchor
        for result in foreign
        if result.state != HIDDEN
        and is_unmerged(code, result.anchor, result.anchor.commit in outside, result.state == FRESH)
    ]


def check(code: Code, decisions: Sequence[Decision]) -> list[Checked]:
    """Compare each active decision with its code. The anchors of a superseded or retired one are not looked at.

    A decision that has a file is never unmerged: its file is in this checkout, so it holds here.
    """
    active = [decision for decision in decisions if decision.status == ACTIVE]
    keys = {(anchor, bool(decision.file)) for decision in active for anchor in decision.anchors}
    code.load({anchor.path for anchor, _ in keys if code.version(anchor.path) != anchor.version})
    checks = {key: _check_anchor(code, *key) for key in keys}
    for anchor in _unmerged(code, [checked for (_, is_in_file), checked in checks.items() if not is_in_file]):
        checks[anchor, False] = checks[anchor, False]._replace(state=UNMERGED)

    def anchors_of(decision: Decision) -> tuple[AnchorCheck, ...]:
        if decision.status != ACTIVE:
            named = (anchor for anchor in decision.anchors if not anchor.watched)
            return tuple(AnchorCheck(anchor, decision.status, None) for anchor in named)
        results = (checks[anchor, bool(decision.file)] for anchor in decision.anchors)
        return tuple(
            result for result in results if not result.anchor.watched or result.state in (CHANGED, GONE)
        )

    return [Checked(decision, anchors_of(decision)) for decision in decisions]
