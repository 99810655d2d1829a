"""Acc@k, Sites@N and Shown on real tasks, through the product's own capture, ranking and rendering.

python benchmarks/accuracy.py CLONES TASKS.jsonl... [--weights FILE] [--signals FOLDER] [--only NAME...]

CLONES holds a clone named OWNER__NAME for each repository.
"""

import argparse
import json
import pickle
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import fmean

from cadre.base.config import Settings
from cadre.base.text import tokens
from cadre.features.briefing.unasked import is_sure
from cadre.git.repo import Repo
from cadre.route.ranking import Ranking, score
from cadre.route.signals.extract import extract
from cadre.route.task import read_task
from cadre.route.weights import Weights, shipped
from cadre.tools.replay.cases import Case
from cadre.tools.replay.measures import BUDGETS
from cadre.tools.replay.past import briefing_answer, score_answer, workspaces_at_bases
from tasks import by_repository


def shown(workspace, task: dict, text: str) -> float:
    if task["kind"] == "why":
        return float(task["commit"][:7] in text)
    lines = [(step["path"], workspace.source(step["path"]).lines[step["line"] - 1]) for step in task["steps"]]
    return fmean(path in text and line.strip()[:80] in text for path, line in lines)


def measured(workspace, task: dict, case: Case, ranking: Ranking) -> dict[str, float]:
    answer = briefing_answer(workspace, case.query, ranking)
    text = answer.texts[BUDGETS[-1]]
    if "kind" in task:
        return {"Shown": 100 * shown(workspace, task, text), "tokens": tokens.count(text)}
    deep = score_answer(workspace, case, briefing_answer(workspace, case.query, ranking, is_deep=True))
    hits = score_answer(workspace, case, answer) | {"Sites with 8,000 named": deep["Sites@8000"]}
    speaks = is_sure(workspace, ranking)
    hits |= {"hook speaks": speaks, "and is right": speaks and ranking.files[0].path in case.edits}
    return {name: 100 * hit for name, hit in hits.items()} | {"tokens": tokens.count(text)}


def run_repository(options: argparse.Namespace, tasks: list[dict]) -> list[tuple[str, dict[str, float]]]:
    name = tasks[0]["repo"]
    repo = Repo.discover(options.clones / name.replace("/", "__"))
    weights = Weights(**json.loads(options.weights.read_text())[name]) if options.weights else shipped()
    tasks.sort(key=lambda task: int(repo.run("log", "-1", "--format=%ct", task["base"])))
    cases = [Case(task["base"], task["query"], task["edits"]) for task in tasks]
    rows, saved = [], []
    for task, (case, workspace) in zip(tasks, workspaces_at_bases(repo, Settings(), cases), strict=True):
        for label, terms in {"": (), " with terms": task["terms"]}.items():
            if terms or not label:
                read = read_task(case.query, terms)
                signals = extract(read, workspace.view)
                ranking = score(signals, weights) if signals else Ranking(read)
                rows.append((task["set"] + label, measured(workspace, task, case, ranking)))
                saved.append((task | {"set": task["set"] + label}, signals))
    if options.signals:
        (options.signals / f"{repo.root.name}.pickle").write_bytes(pickle.dumps(saved))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("tasks", type=Path, nargs="+")
    parser.add_argument(
        "--weights", type=Path, help="held-out weights from fit.py, in place of the shipped ones"
    )
    parser.add_argument("--signals", type=Path, help="keep the signals in this folder, for fit.py")
    parser.add_argument("--only", nargs="+", default=[""], help="repositories, by the ends of their names")
    options = parser.parse_args()
    results = defaultdict(list)
    with ProcessPoolExecutor(2) as pool:
        for rows in pool.map(partial(run_repository, options), by_repository(options.tasks, options.only)):
            for name, figures in rows:
                results[name].append(figures)
    for name, rows in sorted(results.items()):
        print(
            name, len(rows), {measure: round(fmean(row[measure] for row in rows), 1) for measure in rows[0]}
        )


if __name__ == "__main__":
    main()
