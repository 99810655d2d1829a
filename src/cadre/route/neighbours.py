"""Passing belief from the best matches to the files around them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from cadre.route.query import Floats
from cadre.store.view import View
from cadre.text.terms import terms

_LEADERS = 4


def belief(scores: Floats, members: np.ndarray, sharpness: float) -> Floats:
    if not members.any():
        return np.zeros(len(scores), np.float32)
    raised = np.exp(sharpness * np.minimum(scores - scores[members].max(), 0)) * members
    return (raised / raised.sum()).astype(np.float32)


def leaders(paths: Sequence[str], beliefs: Floats) -> dict[str, float]:
    return {
        paths[file]: float(beliefs[file])
        for file in np.argsort(-beliefs, kind="stable")[:_LEADERS]
        if beliefs[file] > 0.02
    }


def related(view: View, leaders: Mapping[str, float], paths: Sequence[str]) -> dict[str, dict[str, float]]:
    imported, importing, changing, alike = (defaultdict(float) for _ in range(4))
    edges = view.edges_from(leaders)
    for leader, target in edges:
        imported[target] += leaders[leader] / sum(edge[0] == leader for edge in edges) ** 0.5
    edges = view.edges_to(leaders)
    degree = defaultdict(int)
    for _, leader in edges:
        degree[leader] += 1
    for source, leader in edges:
        importing[source] += leaders[leader] / degree[leader] ** 0.5
    own = view.history.churn([*leaders, *paths])
    path_terms = {path: set(terms(path.rpartition(".")[0])) - {"test"} for path in paths}
    holders = defaultdict(int)
    for its in path_terms.values():
        for term in its:
            holders[term] += 1
    for leader, weight in leaders.items():
        for path, shared in view.history.changed_with(leader).items():
            if path in own:
                changing[path] += (
                    weight * shared / ((own[leader].commits + 2) * (own[path].commits + 2)) ** 0.5
                )
        for path in paths:
            if path != leader:
                alike[path] += weight * sum(
                    1 / holders[term] for term in sorted(path_terms[path] & path_terms[leader])
                )
    return {"imported by": imported, "imports": importing, "changes with": changing, "path like": alike}
