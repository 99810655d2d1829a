"""Fit the ranking's weights to the signals that `accuracy.py --signals FOLDER` kept.

python benchmarks/fit.py FOLDER [--worth]

This rewrites the shipped weights, and writes FOLDER/held-out.json: for each repository, weights fitted without it.
"""

import argparse
import json
import pickle
import re
from collections.abc import Collection
from pathlib import Path

import numpy as np

from cadre.route.ranking import POOLED, pooled, score
from cadre.route.signals.extract import Signals
from cadre.route.weights import WEIGHTS_FILE, Weights, WeightTable, weighted
from softmax import Group, Model

Example = tuple[dict, Signals]
FAMILIES = {
    "Words in the file": r"^(|title |prose |opening |frequent )words$",
    "Words in paths and definitions' names": r"^words in|spelled out",
    "The best passages": r"^best passages|(words|names) in a passage",
    "Phrases": r"phrases",
    "Named paths, definitions and stack frames": r"named|^defines|stack",
    "Recent changes": r"^changed|^just",
    "Similar commits": r"commit",
    "Imports": r"^imported",
    "Changing together": r"^changes with",
    "Use in docs": r"docs",
    "Length, language and place": r"length|package|language|depth",
}


def passage_groups(task: dict, signals: Signals) -> list[Group]:
    """Within each edited file, the passages that hold an edit."""
    groups = []
    for path, runs in task["edits"].items():
        if path in signals.paths:
            here = signals.passage_file == signals.paths.index(path)
            start, end = signals.start[here], signals.end[here]
            # A single line is often an insertion, which is measured together with the line above.
            right = np.any(
                [(start <= last) & (end >= first - (first == last)) for first, last in runs], axis=0
            )
            rows = np.column_stack([column[here] for column in signals.passages.values()])
            weight = min(right.sum(), 4) ** 0.5 / len(task["edits"])
            groups.append(Group(rows, np.zeros(len(rows)), right, signals.length, task["repo"], weight))
    return [group for group in groups if group.right.any()]


def table(names: Collection[str], weights: np.ndarray) -> WeightTable:
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def file_weights(
    examples: list[Example], passages: WeightTable, without: str, dropped: str = "^$"
) -> WeightTable:
    names = [*examples[0][1].files, POOLED]
    kept = np.array([not re.search(dropped, name) for name in names])
    groups = []
    for task, signals in examples:
        right = np.array([path in task["edits"] for path in signals.paths])
        if right.any() and task["repo"] != without:
            scores = weighted(signals.passages, passages, signals.length, question=False).sum(axis=1)
            rows = np.column_stack(
                [*signals.files.values(), pooled(scores, signals.passage_file, len(right))]
            )
            groups.append(
                Group(rows * kept, sum(signals.set_for_files.values()), right, signals.length, task["repo"])
            )
    return table(names, Model(groups).weights())


def accuracy(examples: list[Example], held_out: dict[str, Weights]) -> str:
    """Acc@1 and Acc@5 of the ranking alone, for each set."""
    places: dict[str, list[int]] = {}
    for task, signals in examples:
        ranked = [file.path for file in score(signals, held_out[task["repo"]]).files]
        worst = max(ranked.index(path) if path in ranked else len(ranked) + 5 for path in task["edits"])
        places.setdefault(task["set"], []).append(worst)
    return " | ".join(
        f"{name} " + " / ".join(f"{100 * np.mean(np.less(places[name], k)):.1f}" for k in (1, 5))
        for name in sorted(places)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--worth", action="store_true", help="also refit without each family of signals")
    options = parser.parse_args()
    files = sorted(options.folder.glob("*.pickle"))
    examples = [pair for file in files for pair in pickle.loads(file.read_bytes()) if pair[1]]
    model = Model([group for task, signals in examples for group in passage_groups(task, signals)])
    repositories = ["", *sorted({task["repo"] for task, _ in examples})]
    passages = {repo: table(examples[0][1].passages, model.weights(without=repo)) for repo in repositories}

    def fitted(dropped: str = "^$") -> dict[str, Weights]:
        return {
            repo: Weights(file_weights(examples, own, repo, dropped), own) for repo, own in passages.items()
        }

    held_out = fitted()
    text = json.dumps(held_out[""]._asdict(), indent=1)
    WEIGHTS_FILE.write_text(re.sub(r"\[\s+(\S+)\s+(\S+)\s+\]", r"[\1 \2]", text) + "\n")
    (options.folder / "held-out.json").write_text(json.dumps({r: w._asdict() for r, w in held_out.items()}))
    print("All signals |", accuracy(examples, held_out), flush=True)
    for family, pattern in FAMILIES.items() if options.worth else ():
        print(f"Without: {family} |", accuracy(examples, fitted(pattern)), flush=True)


if __name__ == "__main__":
    main()
