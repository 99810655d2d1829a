"""Whether renames keep a real project working, and how long navigation takes.

    python benchmarks/navigation.py renames CHECKOUT --check 'pytest -q -x' --under src
    python benchmarks/navigation.py timing CHECKOUT --under src

`renames` edits the checkout and resets it, so give it a clean one that you can spare. The check passes if it exits
with 0, or prints no more lines with "error" than it did at first.
"""

import argparse
import os
import random
import statistics
import subprocess
import time
from collections import Counter
from pathlib import Path

from cadre.base.model import Kind, Role
from cadre.syntax.languages import family
from cadre.tools import gateway
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace

KINDS = (Kind.FUNCTION, Kind.METHOD, Kind.CLASS, Kind.VARIABLE, Kind.INTERFACE, Kind.TYPE)


def sample(root, under, count, seed):
    with Workspace(Caller(root)) as workspace:
        view = workspace.view
        found = [
            {"filePath": path, "symbol": f"{each.qualified}:{each.line}"}
            for path, info in sorted(view.files.items())
            if path.startswith(under)
            and info.role is Role.SOURCE
            and family(info.language) in ("python", "typescript")
            for each in view.definitions(path)
            if each.kind in KINDS and each.name != "constructor" and not each.name.endswith("__")
        ]
    return random.Random(seed).sample(found, min(count, len(found)))


def ask(root, action, target, **more):
    return gateway.call("smart_code", {"action": action} | target | more, Caller(root))


def rename(root, target, **more):
    name = target["symbol"].partition(":")[0].rpartition(".")[2]
    return ask(root, "rename", target, newName=f"{name}X", strict=True, maxFiles=500, **more)


def check(root, command):
    done = subprocess.run(command, shell=True, cwd=root, capture_output=True, text=True, check=False)
    return done.returncode, [
        line for line in (done.stdout + done.stderr).splitlines() if "error" in line.lower()
    ]


def renames(root, targets, command, batch):
    if subprocess.check_output(["git", "status", "--porcelain", "-uno"], cwd=root):
        raise SystemExit("The checkout has changes, which this would discard.")
    os.environ["CF_ALLOW_EDITS"] = "1"
    status, errors = check(root, command)
    print(f"At first the check exits with {status} and prints {len(errors)} errors.")
    tally = Counter()

    def attempt(group):
        outcomes = [rename(root, target, dryRun=False) for target in group]
        now, printed = check(root, command) if not all(each.error for each in outcomes) else (0, [])
        subprocess.run(["git", "checkout", "-q", "."], cwd=root, check=True)
        passed = now == 0 or (now == status and len(printed) <= len(errors))
        if not passed and len(group) > 1:
            attempt(group[: len(group) // 2])
            attempt(group[len(group) // 2 :])
            return
        for target, outcome in zip(group, outcomes, strict=True):
            verdict = "refused" if outcome.error else "passed" if passed else "broke the check"
            tally[verdict] += 1
            tally["places"] += outcome.data.get("total", 0)
            if verdict != "passed":
                print(
                    f"{verdict}: {target['symbol']}: {outcome.text[:600]}",
                    *[each for each in printed if each not in errors][:2] * (not passed),
                    sep="\n  ",
                    flush=True,
                )

    for start in range(0, len(targets), batch):
        attempt(targets[start : start + batch])
    print(dict(tally))


def timing(root, targets):
    seconds = []
    for target in targets:
        started = time.perf_counter()
        outcome = ask(root, "references", target)
        seconds.append(time.perf_counter() - started)
        if outcome.error or not outcome.data["exact"]:
            raise SystemExit(f"No exact answer: {outcome.text[:300]}")
    first, *others = seconds
    print(
        f"references: first call {first:.2f} s; then median {statistics.median(others):.2f} s, most {max(others):.2f} s"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=("renames", "timing"))
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--check", default="", help="a shell command, run in the checkout")
    parser.add_argument("--under", default="", help="take symbols from this folder")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--batch", type=int, default=10, help="renames for each run of the check")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.measure == "renames" and not options.check:
        parser.error("renames needs --check")
    root = options.checkout.resolve()
    targets = sample(root, options.under, options.count, options.seed)
    if options.measure == "renames":
        renames(root, targets, options.check, options.batch)
    else:
        timing(root, targets)


if __name__ == "__main__":
    main()
