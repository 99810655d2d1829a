"""Signals from the commit history of each file."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping

import numpy as np

from cadre.route.query import Floats
from cadre.route.signals.table import Table

_LATEST_FILES = 150


def _votes(table: Table) -> dict[str, float]:
    """Give each file its probability if the task is like one of the matching commits. The sum is at most 1."""
    matches, files = table.evidence.text_matches, table.view.files
    odds = [math.exp((match.score - matches[0].score) / 3) for match in matches]
    total = sum(odds)
    votes: dict[str, float] = defaultdict(float)
    for match, match_odds in zip(matches, odds, strict=True):
        paths = [path for path in match.paths if path in files and files[path].role == table.task.wanted]
        for path in paths:
            votes[path] += match_odds / total / len(paths)
    return votes


def _by_group(table: Table, weights: Mapping[str, float], group_of: Callable[[str], str]) -> Floats:
    """Give each file the square root of its group's share of the total weight."""
    sums: dict[str, float] = defaultdict(float)
    for path, weight in weights.items():
        sums[group_of(path)] += weight
    total = sum(sums.values()) or 1
    return np.sqrt(np.array([sums[group_of(path)] / total for path in table.paths], np.float32))


def add_history_signals(table: Table) -> None:
    view, evidence = table.view, table.evidence
    churn = view.history.churn(table.paths)
    ages = {path: stats.age for path, stats in churn.items()}
    ages |= {path: 0 for path in table.paths if view.is_draft(path)}
    commits = table.by_path({path: stats.commits for path, stats in churn.items()})
    votes = _votes(table)
    existing = [path for path in view.history.latest(_LATEST_FILES) if path in view.files]
    recent = view.history.churn([path for path in existing if view.files[path].role == table.task.wanted])
    latest = {path: 1 / (1 + stats.age / 10) for path, stats in recent.items()}
    just_now = {path: 1 / (1 + stats.age) ** 1.5 for path, stats in recent.items()}
    closest: dict[str, float] = defaultdict(float)
    for match in evidence.text_matches:
        for path in match.paths:
            closest[path] = max(closest[path], match.score / len(match.paths) ** 0.25)
    table.files |= {
        "changed often": np.log1p(commits) / 3,
        "changed lately": np.log1p(table.by_path({path: stats.recent for path, stats in churn.items()})) / 2,
        "just changed": table.by_path({path: 1 / (1 + age / 10) for path, age in ages.items()}),
        "commits like the title": np.sqrt(table.among_files(table.by_path(evidence.title_commits))),
        "a commit like the task": np.log1p(table.by_path(closest) / 5),
        "commits like the task": np.sqrt(table.by_path(votes)),
        "kind of file in similar commits": _by_group(table, votes, lambda path: path.rpartition(".")[2]),
        "folder in similar commits": _by_group(table, votes, lambda path: path.rpartition("/")[0]),
        "kind of file changed lately": _by_group(table, latest, lambda path: path.rpartition(".")[2]),
        "folder changed lately": _by_group(table, latest, lambda path: path.rpartition("/")[0]),
        "area changed just now": _by_group(table, just_now, lambda path: "/".join(path.split("/")[:-1][:3])),
        "changed by the last commits": table.by_path({path: 1 / (1 + age) for path, age in ages.items()}),
        "in a cited commit": table.by_path(evidence.cited_commits),
    }
