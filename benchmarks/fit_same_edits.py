"""Fits the weights for repeated edits to the cases that review.py has saved, and prints them.

    python benchmarks/fit_same_edits.py FOLDER CLONE...

A withheld file of a same-edit case needed the edit. A file that a complete commit left did not, unless it has the new
line by now. Such files are rare, so save some hundreds of complete commits for each clone.
"""

import json
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from cadre.features.review.change import Change
from cadre.features.review.checks.same_edits import edits_with_lines_left
from cadre.features.review.edit_signals import WEIGHTS, signals_of
from cadre.git import lineage
from cadre.graph.diffs.change import read_change
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace
from replaying import git, scratch_clone, stage


def examples(folder, clone):
    """For each line that was left: its signals, whether it needed the edit, and its share of its file's weight."""
    found, newest = [], git(clone, "rev-parse", "HEAD").strip()
    with scratch_clone(clone) as root:
        for case in json.loads((folder / f"{clone.name}.cases.json").read_text()):
            kept = {path: how for path, how in case["files"].items() if path != case["withheld"]}
            if case["kind"] not in ("same-edit", "complete") or not stage(root, case["commit"], kept):
                continue
            with Workspace(Caller(root)) as workspace:
                change = Change(workspace, read_change(workspace))
                for edit, (place, *_), missed in edits_with_lines_left(change):
                    if len(edit.paths) > 1 and case["withheld"] in ("", place.path):
                        now = lineage.content_at(workspace.repo, newest, place.path).decode(errors="replace")
                        is_needed = bool(case["withheld"]) or edit.new in " ".join(now.split())
                        signals = signals_of(change, edit, place, missed)
                        found.append(([*signals.values(), 1], is_needed, 1 / missed))
    return found


def fit(rows, needed, shares):
    """A logistic regression by Newton's method. The last weight is the constant."""
    weights = np.zeros(rows.shape[1])
    for _ in range(30):
        chances = 1 / (1 + np.exp(-rows @ weights))
        slope = rows.T @ (shares * (chances - needed)) + weights
        curvature = (rows.T * shares * chances * (1 - chances)) @ rows + np.eye(len(weights))
        weights -= np.linalg.solve(curvature, slope)
    return weights


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        by_clone = pool.map(partial(examples, Path(sys.argv[1])), map(Path, sys.argv[2:]))
        columns = zip(*(example for own in by_clone for example in own), strict=True)
    fitted = fit(*(np.array(column, float) for column in columns))
    print(dict(zip(WEIGHTS, fitted[:-1].round(1).tolist(), strict=True)))
