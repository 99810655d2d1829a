"""Fit the ranking's weights to the signals that `accuracy.py --signals FOLDER` kept.

python benchmarks/fit.py FOLDER

This rewrites the shipped weights, and writes FOLDER/held-out.json: for each repository, weights fitted without it.
"""

import json
import pickle
import re
import sys
from collections.abc import Callable, Collection
from pathlib import Path

import numpy as np

from cadre.route.ranking import own_columns, relatives_columns, score
from cadre.route.signals.extract import Signals
from cadre.route.weights import WEIGHTS_FILE, Weights, WeightTable
from softmax import Group, Model

Example = tuple[dict, Signals]


def passage_groups(task: dict, signals: Signals) -> list[Group]:
    """Within each edited file, the passages that hold an edit."""
    groups = []
    for path, runs in task["edits"].items():
        if path in signals.paths:
            here = signals.passage_file == signals.paths.index(path)
            start, end = signals.start[here], signals.end[here]
            # A single line is often an insertion, which is measured together with the line above.
            above = not signals.task.is_question
            right = np.any(
                [(start <= last) & (end >= first - above * (first == last)) for first, last in runs], axis=0
            )
            rows = np.column_stack([column[here] for column in signals.passages.values()])
            weight = min(right.sum(), 4) ** 0.5 / len(task["edits"]) ** 0.5
            groups.append(Group(rows, np.zeros(len(rows)), right, signals.blend, task["repo"], weight))
    return [group for group in groups if group.right.any()]


def table(names: Collection[str], weights: np.ndarray) -> WeightTable:
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def file_tables(
    examples: list[Example], columns_of: Callable, repositories: list[str]
) -> dict[str, WeightTable]:
    groups = []
    for task, signals in examples:
        right, columns = (
            np.array([path in task["edits"] for path in signals.paths]),
            columns_of(task["repo"], signals),
        )
        if right.any():
            rows, offsets = np.column_stack(list(columns.values())), sum(signals.set_for_files.values())
            groups.append(
                Group(rows, offsets, right, signals.blend, task["repo"], min(right.sum(), 4) ** 0.5)
            )
    model = Model(groups)
    return {repo: table(columns, model.weights(without=repo)) for repo in repositories}


def fitted(examples: list[Example]) -> dict[str, Weights]:
    """Each stage learns from the stage before as that was fitted without the example's repository."""
    repositories = ["", *sorted({task["repo"] for task, _ in examples})]
    model = Model([group for task, signals in examples for group in passage_groups(task, signals)])
    passages = {repo: table(examples[0][1].passages, model.weights(without=repo)) for repo in repositories}
    alone = file_tables(examples, lambda repo, signals: own_columns(signals, passages[repo]), repositories)

    def with_relatives(repo: str, signals: Signals) -> dict:
        own = own_columns(signals, passages[repo])
        return own | relatives_columns(signals, own, alone[repo])

    files = file_tables(examples, with_relatives, repositories)
    return {repo: Weights(passages[repo], alone[repo], files[repo]) for repo in repositories}


def accuracy(examples: list[Example], held_out: dict[str, Weights]) -> str:
    """Acc@1 and Acc@5 of the ranking alone, for each set."""
    places: dict[str, list[int]] = {}
    for task, signals in examples:
        ranked = [file.path for file in score(signals, held_out[task["repo"]]).files]
        worst = max(ranked.index(path) if path in ranked else len(ranked) + 5 for path in task["edits"])
        places.setdefault(task["set"], []).append(worst)
    shares = {
        name: [f"{100 * np.mean(np.less(found, k)):.1f}" for k in (1, 5)]
        for name, found in sorted(places.items())
    }
    return " | ".join(f"{name} {' / '.join(figures)}" for name, figures in shares.items())


def examples_in(folder: Path) -> list[Example]:
    pairs = (pair for file in sorted(folder.glob("*.pickle")) for pair in pickle.loads(file.read_bytes()))
    return [(task, signals) for task, signals in pairs if signals and task["set"] not in ("why", "howto")]


def save(folder: Path, held_out: dict[str, Weights]) -> None:
    text = json.dumps(held_out[""]._asdict(), indent=1)
    WEIGHTS_FILE.write_text(re.sub(r"\[\s+(\S+)\s+(\S+)\s+([^\s{]+)\s+\]", r"[\1 \2 \3]", text) + "\n")
    (folder / "held-out.json").write_text(
        json.dumps({repo: each._asdict() for repo, each in held_out.items()})
    )


def main(folder: Path) -> None:
    examples = examples_in(folder)
    steps = json.loads(WEIGHTS_FILE.read_text()).get("steps", ())
    held_out = {repo: each._replace(steps=steps) for repo, each in fitted(examples).items()}
    save(folder, held_out)
    print(accuracy(examples, held_out))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
