"""How many of the existing tests that a real commit changed does `smart_test` list, given its source change alone?

python benchmarks/affected_tests.py CLONES [--set tuning|held-out] [--keep FILE]
python benchmarks/affected_tests.py --fit FILE

CLONES holds full clones named OWNER__NAME. `--keep` saves each commit's signals, and `--fit` prints weights for them.
"""

import argparse
import json
import re
import statistics
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from cadre.graph.diffs.change import read_change
from cadre.graph.testing.affected import evidence_for
from cadre.graph.testing.suite import subject, suite_of
from cadre.tools import gateway
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace
from replaying import changes, scratch_clone, stage

# Which of a repository's eligible commits, counted from the newest.
SETS = {
    "tuning": {
        "honojs__hono": (40, 80),
        "gin-gonic__gin": (40, 80),
        "google__gson": (40, 100),
        "pytest-dev__pytest": (0, 50),
        "sphinx-doc__sphinx": (0, 30),
    },
    "held-out": {
        "honojs__hono": (0, 40),
        "gin-gonic__gin": (0, 40),
        "google__gson": (0, 40),
        "pallets__flask": (0, 20),
        "pydata__xarray": (0, 20),
        "mwaskom__seaborn": (0, 20),
        "apache__commons-cli": (0, 20),
        "tj__commander.js": (0, 20),
    },
}
MOST_FILES = 25
# The labels follow the runners' naming rules, not the product's own idea of a test.
TEST = re.compile(r"(^|/)test_[^/]*\.py$|_test\.go$|\.test\.[jt]sx?$|Test\.java$")
CODE = re.compile(r"\.(py|go|[jt]sx?|java)$")
NOT_SOURCE = re.compile(
    r"(^|/)(tests|testdata|runtime-tests|docs?|examples?)/|^testing/|src/test/|conftest\.py$"
)

Row = dict[str, Any]


def eligible(clone: Path) -> Iterator[tuple[str, dict[str, str], list[str]]]:
    for commit, files in changes(clone, 2_000):
        tests = [path for path, status in files.items() if status == "M" and TEST.search(path)]
        source = {
            path: status
            for path, status in files.items()
            if CODE.search(path) and not TEST.search(path) and not NOT_SOURCE.search(path)
        }
        if tests and source and len(files) <= MOST_FILES:
            yield commit, source, tests


def replay(clone: Path, first: int, last: int, with_signals: bool) -> Iterator[Row]:
    with scratch_clone(clone) as root:
        for commit, source, tests in reversed(list(islice(eligible(clone), first, last))):
            if not stage(root, commit, source):
                continue
            outcome = gateway.call("smart_test", {}, Caller(root))
            assert not outcome.error, outcome.text
            listed = [test["path"] for test in outcome.data["tests"]]
            row = {"repository": clone.name, "commit": commit, "source": list(source), "wanted": tests}
            row |= {"listed": listed, "suite": outcome.data["suite"], "tokens": outcome.tokens}
            if with_signals:
                with Workspace(Caller(root)) as workspace:
                    found = evidence_for(workspace.view, suite_of(workspace.view), read_change(workspace))
                row["signals"] = {test: each.signals for test, each in found.items() if each.is_affected}
            yield row


def summary(name: str, rows: list[Row]) -> str:
    wanted = [(row, test) for row in rows for test in row["wanted"]]
    shares = (
        statistics.mean(test in row["listed"] for row, test in wanted),
        statistics.mean(test in row["listed"][:10] for row, test in wanted),
        statistics.mean(test in row["listed"][:3] for row, test in wanted),
        statistics.mean(len(row["listed"]) / row["suite"] for row in rows),
        statistics.mean(subject(test) in map(subject, row["source"]) for row, test in wanted),
    )
    counts = (len(rows), len(wanted), statistics.median_low(row["suite"] for row in rows))
    return f"| {' | '.join([name, *map(str, counts), *(f'{share:.0%}' for share in shares)])} |"


def fit(rows: list[Row], penalty: float = 1.0) -> dict[str, float]:
    """A softmax over each commit's tests, by Newton's method."""
    names = sorted({name for row in rows for signals in row["signals"].values() for name in signals})
    commits = [
        (
            np.array([[signals.get(name, 0.0) for name in names] for signals in row["signals"].values()]),
            np.array([test in row["wanted"] for test in row["signals"]], float),
        )
        for row in rows
        if row["signals"].keys() & row["wanted"]
    ]
    weights = np.zeros(len(names))
    for _ in range(40):
        slope, curvature = penalty * weights, penalty * np.eye(len(names))
        for signals, wanted in commits:
            chance = np.exp(signals @ weights)
            chance /= chance.sum()
            centred = signals - chance @ signals
            slope -= wanted @ centred
            curvature += wanted.sum() * (centred.T * chance) @ centred
        weights -= np.linalg.solve(curvature, slope) / 2
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", type=Path, nargs="?", default=Path())
    parser.add_argument("--set", choices=SETS, default="held-out")
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--fit", type=Path)
    options = parser.parse_args()
    if options.fit:
        print(json.dumps(fit(json.loads(options.fit.read_text())), indent=4))
        return
    print(
        "| Repository | Commits | Tests | Suite | Listed | First ten | First three | Selected | By name alone |"
    )
    rows: list[Row] = []
    for name, (first, last) in SETS[options.set].items():
        own = list(replay(options.clones / name, first, last, bool(options.keep)))
        rows += own
        print(summary(name.partition("__")[2], own), flush=True)
        if options.keep:
            options.keep.write_text(json.dumps(rows))
    print(summary("All", rows))
    print(f"Median reply: {statistics.median(row['tokens'] for row in rows):.0f} tokens")


if __name__ == "__main__":
    main()
