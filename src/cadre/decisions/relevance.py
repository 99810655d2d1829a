"""The decisions that bear on a task, or on files."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from cadre.base.errors import CadreError
from cadre.base.model import DecisionNote
from cadre.base.text import globs
from cadre.base.text.terms import keywords, rarity, terms
from cadre.decisions.catalog import Catalog
from cadre.decisions.model import Decision
from cadre.workspace.workspace import Workspace

if TYPE_CHECKING:
    from cadre.decisions.states import Checked

# These words are too common in tasks and titles to show a connection.
_STOP_TERMS = frozenset(
    terms("add change code file fix get keep make need never always new set update use work")
)
_MOST_TERMS = 300
_MOST_NOTES = 5
# Beyond this rank a file is too weak a link by itself.
_LEADING_FILES = 5
_MOST_MOVED = 10
_SHARE_OF_BEST_SCORE = 0.4
# With only a few decisions, every word would seem common.
_ASSUMED_OTHERS = 8


def _note(checked: "Checked") -> DecisionNote:
    decision = checked.decision
    return DecisionNote(
        decision.id,
        decision.title,
        decision.rationale,
        checked.state,
        tuple(map(str, checked.anchors)),
        "; ".join(filter(None, (anchor.how for anchor in checked.anchors))),
    )


def _check(workspace: Workspace, decisions: Sequence[Decision]) -> list["Checked"]:
    if not decisions:
        return []
    from cadre.decisions.code import Code
    from cadre.decisions.states import check

    return check(Code(workspace), decisions)


def _may_have_moved_into(
    workspace: Workspace, decisions: Sequence[Decision], paths: Sequence[str]
) -> list[Decision]:
    """The decisions with an anchor that is no longer in its place, and whose code these files may now hold."""
    view = workspace.view
    names = {definition.name for path in paths for definition in view.definitions(path)}
    anchors = [
        (decision, anchor) for decision in decisions for anchor in decision.anchors if not anchor.is_glob
    ]
    missing = {anchor.path for _, anchor in anchors if not anchor.symbol and anchor.path not in view.files}
    if missing and not any(map(view.is_draft, paths)):
        # A rename is a commit that changes both names.
        missing &= {other for path in paths for other in view.history.changed_with(path)}
    suspects = [
        (decision, anchor) for decision, anchor in anchors if anchor.path in missing or anchor.name in names
    ]
    in_place = set(view.definers({anchor.name for _, anchor in suspects if anchor.name}))
    displaced = {
        decision.id: decision for decision, anchor in suspects if (anchor.path, anchor.name) not in in_place
    }
    return list(displaced.values())[-_MOST_MOVED:]


def _anchored(
    workspace: Workspace, decisions: Sequence[Decision], paths: Sequence[str], followed: Sequence[str]
) -> list[tuple[int, str]]:
    """(decision id, path) for each anchor in `paths`, including those whose code has moved into one of `followed`."""
    wanted, pairs = set(paths), []
    for decision in decisions:
        for anchor in decision.anchors:
            if anchor.is_glob:
                pairs += [(decision.id, path) for path in globs.select(anchor.path, paths)]
            elif anchor.path in wanted:
                pairs.append((decision.id, anchor.path))
    return pairs + [
        (checked.decision.id, anchor.place.path)
        for checked in _check(workspace, _may_have_moved_into(workspace, decisions, followed))
        for anchor in checked.anchors
        if anchor.place and anchor.place.path in wanted
    ]


def _text_scores(catalog: Catalog, task: str) -> tuple[dict[int, float], Collection[int]]:
    """By id, how well decisions match the task's words; and the ids that match well enough without a shared file."""
    asked = set([term for term in keywords(task) if term not in _STOP_TERMS][:_MOST_TERMS])
    matches = {}
    for decision in catalog.active:
        shares = catalog.terms(decision)
        if common := shares.keys() & asked:
            matches[decision.id] = {term: shares[term] for term in common}
    frequencies = Counter(term for match in matches.values() for term in match)
    weights = {term: rarity(max(frequencies[term], 1), len(catalog.all) + _ASSUMED_OTHERS) for term in asked}
    total = sum(weights.values())
    scores, strong = {}, set()
    for number, match in matches.items():
        task_share = sum(weights[term] for term in match) / total
        task_share_in_title = sum(weights[term] for term, share in match.items() if share) / total
        title_share = sum(match.values())
        scores[number] = task_share + task_share_in_title + title_share
        if task_share >= 0.5 or title_share > 0.55 or (title_share and task_share >= 0.24):
            strong.add(number)
    return scores, strong


def relevant_decisions(workspace: Workspace, task: str, paths: Sequence[str]) -> list[DecisionNote]:
    """The active decisions that bear on a task or on its files, best first. `paths` are best first too."""
    try:
        catalog = Catalog(workspace)
        return _relevant(workspace, catalog, task, paths) if catalog.active else []
    except CadreError as error:
        # A briefing without decisions is still worth showing.
        workspace.warn(f"Decisions are left out: {error}")
        return []


def _relevant(workspace: Workspace, catalog: Catalog, task: str, paths: Sequence[str]) -> list[DecisionNote]:
    ranks = {path: rank for rank, path in reversed(list(enumerate(paths)))}
    best_file_rank: dict[int, int] = {}
    for number, path in _anchored(workspace, catalog.active, paths, paths[:3]):
        best_file_rank[number] = min(best_file_rank.get(number, len(paths)), ranks[path])
    scores, strong = _text_scores(catalog, task)
    best = max((scores[number] for number in strong), default=0.0)
    chosen = {number for number in strong if scores[number] >= _SHARE_OF_BEST_SCORE * best}
    chosen |= {number for number, rank in best_file_rank.items() if rank < _LEADING_FILES or number in scores}

    def score(decision: Decision) -> tuple[float, int]:
        number = decision.id
        return scores.get(number, 0.0) + (
            0.8 / (1 + best_file_rank[number]) if number in best_file_rank else 0.0
        ), number

    candidates = [decision for decision in catalog.active if decision.id in chosen]
    best_first = sorted(candidates, key=score, reverse=True)
    return list(map(_note, _check(workspace, best_first[:_MOST_NOTES])))


def decisions_on(workspace: Workspace, paths: Sequence[str]) -> list["Checked"]:
    """The active decisions that are anchored in these files, which may have been deleted."""
    if not (active := Catalog(workspace).active):
        return []
    ids = {number for number, _ in _anchored(workspace, active, paths, paths)}
    return _check(workspace, [decision for decision in active if decision.id in ids])
