"""What the history says of each file."""

from collections import defaultdict

import numpy as np

from cadre.route.signals.table import Table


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
    alike = table.by_path(evidence.title_commits)
    table.files |= {
        "changed often": np.log1p(commits) / 3,
        "changed lately": np.log1p(table.by_path({path: found.recent for path, found in churn.items()})) / 2,
        "just changed": table.by_path({path: 1 / (1 + age / 10) for path, age in ages.items()}),
        "commits like the title": np.sqrt(table.among_files(alike)),
        "share of its commits like the title": np.sqrt(alike / np.sqrt(commits + 2)),
        "a commit like the task": np.log1p(table.by_path(closest) / 5),
    }
