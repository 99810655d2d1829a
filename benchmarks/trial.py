"""The agent trial: the same tasks with plain tools and with cf, with every look logged.

    python benchmarks/trial.py prepare FOLDER CLONES CHANGES.jsonl QUESTIONS.jsonl...
    python benchmarks/trial.py look FOLDER WAY TASK COMMAND       # what an agent runs for each call
    python benchmarks/trial.py answer FOLDER WAY TASK PATH:LINE...
    python benchmarks/trial.py report FOLDER

Give each agent FOLDER/tasks.txt, and nothing else of FOLDER.
"""

import json
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from cadre.base.text import tokens

EACH_KIND = 12
LONGEST_REPLY = 30_000
NEAR_LINES = 15


def prepare(folder, clones, changes, *questions):
    def read(files):
        return [json.loads(line) for file in files for line in Path(file).read_text().splitlines()]

    chance = random.Random(7)
    tasks = chance.sample([each for each in read([changes]) if len(each["query"].split()) > 6], EACH_KIND)
    tasks += chance.sample([each for each in read(questions) if each["kind"] == "flow"], EACH_KIND)
    for number, task in enumerate(tasks):
        # No ref but the base, so that no later commit is there to be found.
        root, clone = Path(folder, str(number)), Path(clones, task["repo"].replace("/", "__")).resolve()
        subprocess.run(["git", "init", "-q", root], check=True)
        objects = subprocess.check_output(
            ["git", "-C", clone, "rev-parse", "--path-format=absolute", "--git-path", "objects"]
        )
        (root / ".git/objects/info/alternates").write_bytes(objects)
        subprocess.run(["git", "-C", root, "checkout", "-q", "-B", "main", task["base"]], check=False)
    Path(folder, "key.json").write_text(json.dumps(tasks))
    lines = (
        f"{number} ({'question' if 'kind' in task else 'change'}, {task['repo']}): {task['query']}\n"
        for number, task in enumerate(tasks)
    )
    Path(folder, "tasks.txt").write_text("".join(lines))


def log(folder, way, entry):
    with Path(folder, f"{way}.jsonl").open("a") as file:
        file.write(json.dumps(entry) + "\n")


def look(folder, way, task, command):
    """Runs one call. A client cuts a longer reply, so this does too."""
    done = subprocess.run(
        ["bash", "-c", command],
        cwd=Path(folder, task),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    text = done.stdout.decode(errors="replace")[:LONGEST_REPLY]
    log(
        folder,
        way,
        {"task": int(task), "command": command, "tokens": tokens.count(command) + tokens.count(text)},
    )
    print(text)


def answer(folder, way, task, *places):
    log(folder, way, {"task": int(task), "answer": places})


def is_right(task, places):
    """A change names every file of the real fix. A question names at least two in three of the labelled steps."""
    named = [
        (path, int(line.partition("-")[0] or 0)) for path, _, line in (each.partition(":") for each in places)
    ]
    if "kind" not in task:
        return task["edits"].keys() <= {path for path, _ in named}
    found = [
        any(path == step["path"] and abs(line - step["line"]) <= NEAR_LINES for path, line in named)
        for step in task["steps"]
    ]
    return 3 * sum(found) >= 2 * len(found)


def report(folder):
    tasks = json.loads(Path(folder, "key.json").read_text())
    for file in sorted(Path(folder).glob("*.jsonl")):
        totals = defaultdict(lambda: {"calls": 0, "tokens": 0, "right": 0})
        for entry in map(json.loads, file.read_text().splitlines()):
            task = tasks[entry["task"]]
            for group in ("questions" if "kind" in task else "changes", ("even", "odd")[entry["task"] % 2]):
                totals[group]["calls"] += "command" in entry
                totals[group]["tokens"] += entry.get("tokens", 0)
                totals[group]["right"] += "answer" in entry and is_right(task, entry["answer"])
        print(file.stem, dict(sorted(totals.items())))


if __name__ == "__main__":
    {"prepare": prepare, "look": look, "answer": answer, "report": report}[sys.argv[1]](*sys.argv[2:])
