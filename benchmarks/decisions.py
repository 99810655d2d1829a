"""How much slower a query is with 5,000 decisions than with none, and whether the right ones still come.

    python benchmarks/decisions.py CLONE [ROUNDS]

The decisions are made from the clone's own code: each is anchored to a definition and worded from the commit
subjects, so that its words compete with the queries'. The anchors are out of date, which is the dearer case.
A decision is "right" for the commit subject that it was made from: its title is the subject's second half, and
its anchor is a file that the commit changed. The two states take turns, and CPU time includes child processes.
The clone must have a checkout. It is only read; both states live in a temporary folder.
"""

import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cadre.base.model import Role
from cadre.decisions import local
from cadre.decisions.model import Anchor, Decision, Event
from cadre.tools import gateway
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace
from replaying import changes, git

DECISIONS = 5_000
QUERIES = 20


def tasks(workspace):
    """The subjects of recent commits that changed one source file which is still there, with that file."""
    root, files = workspace.repo.root, workspace.view.files
    found = {}
    for commit, changed in changes(root, 5_000):
        sources = [path for path in changed if path in files and files[path].role == Role.SOURCE]
        if (
            len(sources) == 1
            and len((subject := git(root, "log", "-1", "--format=%s", commit).strip()).split()) > 5
        ):
            found[subject] = sources[0]
        if len(found) == QUERIES:
            break
    return found


def store_decisions(workspace, wanted):
    """Returns the id of the right decision for each task."""
    view, chance = workspace.view, random.Random(0)
    log = git(workspace.repo.root, "log", "--no-merges", "-5000", "--format=%s").split("\n")
    subjects = [line for line in log if len(line.split()) > 3 and line.strip() not in wanted]
    sources = sorted(path for path, info in view.files.items() if info.role == Role.SOURCE)
    places = [(path, each.qualified) for path in sources for each in view.definitions(path)]
    origin = workspace.repo.head(), workspace.status.branch, True
    made = (Event("2026-01-01T00:00:00.000Z", "recorded"),)
    planted = dict(zip(chance.sample(range(1, DECISIONS + 1), len(wanted)), wanted, strict=True))
    with workspace.state.writing():
        for number in range(1, DECISIONS + 1):
            place, (title, *reasons) = chance.choice(places), chance.sample(subjects, 5)
            if task := planted.get(number):
                place, title = (wanted[task], ""), " ".join(task.split()[len(task.split()) // 2 :])
            anchors = (Anchor(*place, "0", "0", *origin),)
            decision = Decision(number, str(number), title, ". ".join(reasons), history=made, anchors=anchors)
            local.save(workspace.state, decision)
    return {task: number for number, task in planted.items()}


def in_process(root, query):
    outcome = gateway.call("cf_query", {"query": query}, Caller(root, "mcp"))
    assert not outcome.error, outcome.text
    return outcome.text


def command(root, query):
    arguments = [sys.executable, "-P", "-m", "cadre", "-C", root, "query", "--", query]
    subprocess.run(arguments, check=True, capture_output=True)


def clocks():
    """Wall and CPU seconds."""
    usage = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return time.perf_counter(), sum(each.ru_utime + each.ru_stime for each in usage)


def timed(ask, root, query, state):
    os.environ["CF_STATE_DIR"] = state
    started = clocks()
    ask(root, query)
    return [1000 * (now - then) for now, then in zip(clocks(), started, strict=True)]


def compare(name, pairs):
    for position, clock in enumerate(("wall", "CPU")):
        none, many = (statistics.median(pair[side][position] for pair in pairs) for side in (0, 1))
        print(
            f"{name}, {clock}: {none:.0f} ms with none, {many:.0f} ms with many: {many / none - 1:+.0%}",
            flush=True,
        )


def main(clone, rounds="3"):
    root = Path(clone).resolve()
    with tempfile.TemporaryDirectory() as folder:
        none, many = f"{folder}/none", f"{folder}/many"
        os.environ["CF_STATE_DIR"] = none
        in_process(root, "first capture")
        shutil.copytree(none, many)
        os.environ["CF_STATE_DIR"] = many
        with Workspace(Caller(root)) as workspace:
            right = store_decisions(workspace, tasks(workspace))

        def one_round(ask):
            return [[timed(ask, root, task, state) for state in (none, many)] for task in right]

        compare("running server, first time", one_round(in_process))
        missed = [task for task, number in right.items() if f"#{number} " not in in_process(root, task)]
        print(
            f"The right decision came for {len(right) - len(missed)} of {len(right)} tasks.",
            *missed,
            sep="\n  ",
        )
        for name, ask in (("running server", in_process), ("command", command)):
            compare(name, [pair for _ in range(int(rounds)) for pair in one_round(ask)])


if __name__ == "__main__":
    main(*sys.argv[1:])
