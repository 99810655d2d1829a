"""Fits the weights of "Also look at" to the any-file cases that review.py has saved, and prints them.

python benchmarks/fit_review.py FOLDER CLONE...
"""

import json
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from cadre.base.model import Role
from cadre.features.review.change import Change
from cadre.features.review.checks.related_files import WEIGHTS, evidence_by_file, signals_of
from cadre.graph.diffs.change import read_change
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace
from replaying import scratch_clone, stage


def examples(folder, clone):
    """For each case, the signals of each candidate, and the row of the withheld file or None."""
    found = []
    with scratch_clone(clone) as root:
        for case in json.loads((folder / f"{clone.name}.cases.json").read_text()):
            kept = {path: how for path, how in case["files"].items() if path != case["withheld"]}
            if case["kind"] == "any-file" and stage(root, case["commit"], kept):
                with Workspace(Caller(root)) as workspace:
                    change = Change(workspace, read_change(workspace))
                    evidence = evidence_by_file(change)
                    paths = [path for path in evidence if change.role(path) is Role.SOURCE]
                rows = np.array([list(signals_of(evidence[path]).values()) for path in paths])
                found.append((rows, paths.index(case["withheld"]) if case["withheld"] in paths else None))
    return found


def fit(cases):
    weights = np.zeros(len(WEIGHTS))
    for _ in range(500):
        slope = -0.4 * weights
        for rows, right in (case for case in cases if case[1] is not None):
            chances = np.exp(rows @ weights)
            slope += rows[right] - chances @ rows / chances.sum()
        weights += 1.5 * slope / len(cases)
    return weights


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        by_clone = list(pool.map(partial(examples, Path(sys.argv[1])), map(Path, sys.argv[2:])))
    hits = []
    for own in by_clone:
        weights = fit([case for other in by_clone if other is not own for case in other])
        hits += [
            right is not None and (rows @ weights > rows[right] @ weights).sum() < 3 for rows, right in own
        ]
    print(f"Among the first three, leaving one clone out at a time: {np.mean(hits):.0%}")
    print(dict(zip(WEIGHTS, fit([case for own in by_clone for case in own]).round(1).tolist(), strict=True)))
