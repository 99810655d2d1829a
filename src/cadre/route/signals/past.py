"""What the history says of each file."""

import math
from collections import defaultdict

import numpy as np

from cadre.route.signals.table import Table


def _votes(table: Table) -> dict[str, float]:
    """The chance of each file, if the task is like one of the matching commits. They sum to at most 1."""
    matches, files = table.evidence.text_matches, table.view.files
    odds = [math.exp((match.score - matches[0].score) / 3) for match in matches]
    total = sum(odds)
    votes: dict[str, float] = defaultdict(float)
    for match, its_odds in zip(matches, odds, strict=True):
        paths = [path for path in match.paths if path in files and files[path].role == table.task.wanted]
        for path in paths:
            votes[path] += its_odds / total / len(paths)
    return votes


def read_history(table: Table) -> None:
    view, evidence = table.view, table.evidence
    churn = view.history.churn(table.paths)
    ages = {path: found.age for path, found in churn.items()} | {
        path: 0 for path in table.paths if view.is_draft(path)
    }
    commits = table.by_path({path: found.commits for path, found in churn.items()})
    closest: dict[str, float] = defaultdict(float)
    for match in evidence.text_matches:
        for path in match.paths:
            closest[path] = max(closest[path], match.score / len(match.paths) ** 0.25)
    table.files |= {
        "changed often": np.log1p(commits) / 3,
        "changed lately": np.log1p(table.by_path({path: found.recent for path, found in churn.items()})) / 2,
        "just changed": table.by_path({path: 1 / (1 + age / 10) for path, age in ages.items()}),
        "commits like the title": np.sqrt(table.among_files(table.by_path(evidence.title_commits))),
        "a commit like the task": np.log1p(table.by_path(closest) / 5),
        "commits like the task": np.sqrt(table.by_path(_votes(table))),
        "in a cited commit": table.by_path(evidence.cited_commits),
    }
