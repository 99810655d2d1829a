"""Reading the task files that the accuracy benchmarks share."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

GUESSES = Path(__file__).with_name("questions") / "guessed-terms.tsv"


def by_repository(files: Iterable[Path], only: Iterable[str] = ("",)) -> list[list[dict]]:
    """The largest first. A question's steps stand in for edits, and `terms` holds what a model guessed blind."""
    guesses = dict(line.split("\t") for line in GUESSES.read_text(encoding="utf-8").splitlines())
    found = defaultdict(list)
    for file in files:
        for task in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
            edits = task.setdefault("edits", {})
            for step in task.get("steps", ()):
                edits.setdefault(step["path"], []).append([step["line"], step["line"]])
            if task["repo"].endswith(tuple(only)):
                terms = task.get("terms") or guesses.get(task["id"], "").split()
                found[task["repo"]].append(task | {"set": task.get("kind", file.stem), "terms": terms})
    return sorted(found.values(), key=len, reverse=True)
