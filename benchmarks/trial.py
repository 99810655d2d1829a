"""The agent trial: the same tasks with plain tools, with cf and with codegraph, and every look logged.

    python benchmarks/trial.py prepare FOLDER SEED CLONES TASKS.jsonl...
    python benchmarks/trial.py set-up FOLDER WAY [even|odd]      # the way's checkouts, indexed
    python benchmarks/trial.py tools FOLDER WAY                  # what a client would tell the agent
    python benchmarks/trial.py shell FOLDER WAY TASK COMMAND     # what an agent runs for each call
    python benchmarks/trial.py tool FOLDER WAY TASK NAME JSON
    python benchmarks/trial.py answer FOLDER WAY TASK [PATH:LINE...]
    python benchmarks/trial.py report FOLDER

A WAY starts with plain, cf or codegraph. Give each agent one of FOLDER/tasks-*.txt and its own
checkouts, and nothing else.
"""

import asyncio
import json
import os
import random
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

from cadre.base.text import tokens
from cadre.setup.clients.rules import always_on_rule
from replaying import git
from tasks import by_repository

EACH_KIND = 12
LONGEST_REPLY = 30_000
NEAR_LINES = 15
LARGE = ("django", "sympy", "matplotlib", "scikit-learn", "astropy")
SERVERS = {"cf": [sys.executable, "-P", "-m", "cadre", "serve"], "codegraph": ["codegraph", "serve", "--mcp"]}
INDEXERS = {"cf": [sys.executable, "-P", "-m", "cadre", "capture"], "codegraph": ["codegraph", "init", "-y"]}


def prepare(folder, seed, clones, *files):
    """One change from each of twelve repositories and questions on others, so that no checkout holds another's fix."""
    chance, changes, questions = random.Random(int(seed)), [], []
    for tasks in sorted(by_repository(map(Path, files)), key=lambda tasks: tasks[0]["repo"]):
        own = [each for each in tasks if "kind" not in each and len(each["query"].split()) > 6]
        if len(own) > 10 and not tasks[0]["repo"].endswith(LARGE):
            changes.append(chance.choice(own))
        elif flows := [each for each in tasks if each.get("kind") == "flow"]:
            questions += chance.sample(flows, 2)
    tasks = chance.sample(changes, EACH_KIND) + questions[:EACH_KIND]
    for task in tasks:
        task["clone"] = str(Path(clones, task["repo"].replace("/", "__")).resolve())
    Path(folder).mkdir(parents=True)
    Path(folder, "key.json").write_text(json.dumps(tasks))
    for half, name in enumerate(("even", "odd")):
        lines = (
            f"=== {number} ({'question' if 'kind' in task else 'change'}, {task['repo']})\n{task['query']}\n"
            for number, task in enumerate(tasks)
            if number % 2 == half
        )
        Path(folder, f"tasks-{name}.txt").write_text("".join(lines))


def key(folder):
    return json.loads(Path(folder, "key.json").read_text())


def of_way(table, way):
    return next((value for name, value in table.items() if way.startswith(name)), None)


def set_up(folder, way, half=None):
    for number, task in enumerate(key(folder)):
        if half is None or number % 2 == (half == "odd"):
            # No ref but the base, so that no later commit is there to be found.
            root = Path(folder, way, str(number))
            subprocess.run(["git", "init", "-q", root], check=True)
            objects = git(task["clone"], "rev-parse", "--path-format=absolute", "--git-path", "objects")
            (root / ".git/objects/info/alternates").write_text(objects)
            (root / ".git/info/exclude").write_text(".codegraph\n")
            subprocess.run(["git", "-C", root, "checkout", "-q", "-B", "main", task["base"]], check=False)
            if indexer := of_way(INDEXERS, way):
                subprocess.run(indexer, cwd=root, check=True, capture_output=True)


def log(folder, way, **entry):
    with Path(folder, f"{way}.jsonl").open("a") as file:
        file.write(json.dumps(entry) + "\n")


def looked(folder, way, task, command, text):
    log(folder, way, task=int(task), command=command, tokens=tokens.count(command) + tokens.count(text))
    print(text)


def shell(folder, way, task, command):
    """A client cuts a longer reply, so this does too."""
    done = subprocess.run(
        ["bash", "-c", command],
        cwd=Path(folder, way, task),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    looked(folder, way, task, command, done.stdout.decode(errors="replace")[:LONGEST_REPLY])


def over_mcp(root, way, ask):
    from mcp import Client, StdioServerParameters

    async def connected():
        program, *arguments = of_way(SERVERS, way)
        server = StdioServerParameters(command=program, args=arguments, cwd=root, env=dict(os.environ))
        async with Client(server) as client:
            return await ask(client)

    return asyncio.run(connected())


def tools(folder, way):
    async def described(client):
        listed = [
            [each.name, each.description, each.input_schema] for each in (await client.list_tools()).tools
        ]
        rule = always_on_rule() if way.startswith("cf") else ""
        return f"{client.instructions}\n{rule}\n{json.dumps(listed, separators=(',', ':'))}"

    text = over_mcp(min(Path(folder, way).iterdir()), way, described)
    log(folder, way, fixed=tokens.count(text))
    print(text)


def tool(folder, way, task, name, arguments):
    result = over_mcp(
        Path(folder, way, task), way, lambda client: client.call_tool(name, json.loads(arguments))
    )
    looked(folder, way, task, f"{name} {arguments}", "\n".join(each.text for each in result.content))


def answer(folder, way, task, *places):
    """A change is answered by its edits, and a question by the places of its steps."""
    diff, path = git(Path(folder, way, task), "diff", "-U0", "--no-prefix", "--diff-filter=M"), ""
    named = [(each.partition(":")[0], int(re.search(r":(\d+)", each)[1])) for each in places]
    for file, line in re.findall(r"(?m)^(?:--- (.*)|@@ -(\d+))", diff):
        path = file or path
        named += [(path, int(line))] if line else []
    log(folder, way, task=int(task), answer=named)


def is_right(task, named):
    """An edit lies near the real one in half of its files. An answer names two in three of the labelled steps."""

    def is_near(path, first, last):
        return any(path == own and first - NEAR_LINES <= line <= last + NEAR_LINES for own, line in named)

    if "kind" in task:
        found = [is_near(step["path"], step["line"], step["line"]) for step in task["steps"]]
        return 3 * sum(found) >= 2 * len(found)
    found = [any(is_near(path, *run) for run in runs) for path, runs in task["edits"].items()]
    return 2 * sum(found) >= len(found)


def report(folder):
    tasks = key(folder)
    for file in sorted(Path(folder).glob("*.jsonl")):
        entries = list(map(json.loads, file.read_text().splitlines()))
        fixed = max(each.get("fixed", 0) for each in entries)
        answers = {each["task"]: each["answer"] for each in entries if "answer" in each}
        totals = defaultdict(Counter)
        for number, named in answers.items():
            looks = [each["tokens"] for each in entries if each.get("task") == number and "command" in each]
            half = ("even", "odd")[number % 2]
            for group in (half, f"{half} {'questions' if 'kind' in tasks[number] else 'changes'}"):
                totals[group].update(tasks=1, calls=len(looks), tokens=sum(looks), fixed=fixed)
                totals[group]["right"] += is_right(tasks[number], named)
        for group, figures in sorted(totals.items()):
            print(file.stem, group, dict(figures))


if __name__ == "__main__":
    actions = (prepare, set_up, tools, shell, tool, answer, report)
    {each.__name__.replace("_", "-"): each for each in actions}[sys.argv[1]](*sys.argv[2:])
