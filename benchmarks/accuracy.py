"""Acc@k and Sites@N on real tasks, through the product's own capture, ranking and rendering.

python benchmarks/accuracy.py TASKS CLONES [--weights FILE] [--signals FOLDER] [--baseline] [--only NAME...]

TASKS holds the .jsonl files, and CLONES a clone named OWNER__NAME for each repository.
"""

import argparse
import json
import pickle
import statistics
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from cadre.base.config import Settings
from cadre.base.text import tokens
from cadre.git.repo import Repo
from cadre.route.ranking import Ranking, score
from cadre.route.signals.extract import extract
from cadre.route.task import read_task
from cadre.route.weights import Weights, shipped
from cadre.tools.replay.baseline import Baseline
from cadre.tools.replay.cases import Case
from cadre.tools.replay.measures import BUDGETS, percentages
from cadre.tools.replay.past import at_each_base, briefed, judged


def run_repository(options: argparse.Namespace, tasks: list[dict]) -> list[tuple[dict, str, dict, int]]:
    """For each task and method: its hits, and the size of its largest reply."""
    name = tasks[0]["repo"]
    repo = Repo.discover(options.clones / name.replace("/", "__"))
    weights = Weights(**json.loads(options.weights.read_text())[name]) if options.weights else shipped()
    tasks.sort(key=lambda task: int(repo.run("log", "-1", "--format=%ct", task["base"])))
    cases = [Case(task["base"], task["query"], task["edits"]) for task in tasks]
    baseline, rows, saved = Baseline(), [], []
    for task, (case, workspace) in zip(tasks, at_each_base(repo, Settings(), cases), strict=True):
        read = read_task(case.query)
        signals = extract(read, workspace.view)
        answers = {
            "briefing": briefed(workspace, case.query, score(signals, weights) if signals else Ranking(read))
        }
        if options.baseline:
            answers["plain BM25"] = baseline.answer(workspace, case.query)
        for method, answer in answers.items():
            sizes = [tokens.count(answer.texts[budget]) for budget in BUDGETS]
            assert all(size <= budget for size, budget in zip(sizes, BUDGETS, strict=True)), task["id"]
            rows.append((task, method, judged(workspace, case, answer), sizes[-1]))
        saved.append((task, signals))
    if options.signals:
        (options.signals / f"{repo.root.name}.pickle").write_bytes(pickle.dumps(saved))
    print(name, percentages([hits for _, method, hits, _ in rows if method == "briefing"]), file=sys.stderr)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument(
        "--weights", type=Path, help="held-out weights from fit.py, in place of the shipped ones"
    )
    parser.add_argument("--signals", type=Path, help="keep the signals in this folder, for fit.py")
    parser.add_argument("--baseline", action="store_true", help="also run plain BM25")
    parser.add_argument("--only", nargs="+", default=[""], help="repositories, by the ends of their names")
    options = parser.parse_args()
    by_repository = defaultdict(list)
    for file in sorted(options.tasks.glob("*.jsonl")):
        for task in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
            if task["repo"].endswith(tuple(options.only)):
                by_repository[task["repo"]].append(task | {"set": file.stem})
    results = defaultdict(list)
    with ProcessPoolExecutor(2) as pool:
        for rows in pool.map(partial(run_repository, options), sorted(by_repository.values(), key=len)[::-1]):
            for task, method, hits, size in rows:
                results[task["set"], method].append((hits, size))
    for (name, method), rows in sorted(results.items()):
        figures = percentages([hits for hits, _ in rows])
        print(
            name,
            method,
            f"{len(rows)} tasks",
            figures,
            f"mean size {statistics.mean(s for _, s in rows):.0f}",
        )


if __name__ == "__main__":
    main()
