"""Time and memory of capture and queries on Django, as ratios within one run.

python benchmarks/speed.py CLONE ISSUES.jsonl (--semble PROGRAM [--codegraph PROGRAM] | --scale FOLDER)

It works in a temporary clone. Memory is the peak of all processes together, by their proportional set size.
Both programs should have their bytecode compiled, as pip leaves it.
"""

import argparse
import asyncio
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import psutil
from mcp import Client, StdioServerParameters

CF = [str(Path(sys.executable).with_name("cf"))]
RUNS = 9
FIRST_RUNS = 3
COPIES = 10
FLOWS = (
    "What happens when a model form is saved?",
    "How does a request reach a view?",
    "What happens when a user logs in?",
)
MUCH_CALLED = "QuerySet.select_related"


def git(root: Path, *args: str) -> str:
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]
    return subprocess.run(
        ["git", *identity, *args], cwd=root, check=True, capture_output=True, text=True
    ).stdout


def seconds(root: Path, *command: str) -> float:
    started = time.perf_counter()
    subprocess.run(command, cwd=root, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    return time.perf_counter() - started


def megabytes(root: Path, *command: str) -> float:
    """Watching takes CPU from the command, so this run is not timed."""
    peaks, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.25):
            with suppress(psutil.Error):
                peaks.append(sum(child.memory_full_info().pss for child in psutil.Process().children(True)))

    threading.Thread(target=watch, daemon=True).start()
    seconds(root, *command)
    done.set()
    return max(peaks) / 1e6


def row(what: str, ours: float, other: float, unit: str, against: str) -> None:
    print(f"| {what} | {ours:.3g} {unit} | {other:.3g} {unit} ({against}) | {ours / other:.2f} |", flush=True)


async def in_a_server(root: Path, reports: list[str]) -> tuple[float, float]:
    """Median seconds of `cf_query`, and of `git status` between the calls."""
    queries, statuses = [], []
    server = StdioServerParameters(command=CF[0], args=["serve"], cwd=root, env=dict(os.environ))
    async with Client(server) as client:
        for report in reports:
            started = time.perf_counter()
            result = await client.call_tool("cf_query", {"query": report})
            queries.append(time.perf_counter() - started)
            assert not result.is_error
            statuses.append(seconds(root, "git", "status"))
    return statistics.median(queries[2:]), statistics.median(statuses[2:])


async def until_listed(root: Path) -> float:
    started = time.perf_counter()
    async with Client(
        StdioServerParameters(command=CF[0], args=["serve"], cwd=root, env=dict(os.environ))
    ) as client:
        await client.list_tools()
        return time.perf_counter() - started


def small_commit(root: Path, number: int) -> float:
    sources = [
        path for path in git(root, "log", "-200", "--format=", "--name-only").split() if path.endswith(".py")
    ]
    for path in [path for path in dict.fromkeys(sources) if (root / path).exists()][5 * number :][:5]:
        with (root / path).open("a") as file:
            file.write(f"\n\ndef added_{number}():\n    return {number}\n")
    git(root, "commit", "-qam", f"Change five files, round {number}")
    return seconds(root, *CF, "capture")


def settle(root: Path) -> None:
    """Files as new as git's index are read again by every `git status`, until the index is written later."""
    time.sleep(1.1)
    git(root, "status")


def afresh(measure: Callable[..., float], root: Path, *command: str) -> float:
    cache = root / ".git/cadre" if command[0] == CF[0] else Path(os.environ["SEMBLE_CACHE_LOCATION"])
    if cache.exists():
        shutil.rmtree(cache)
    measured = measure(root, *command)
    if command[0] == CF[0]:
        # A first answer leaves work in the background, which must not slow down what is timed next.
        seconds(root, *CF, "capture")
    return measured


def medians(rounds: Iterable[Sequence[float]]) -> list[float]:
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def against_peers(root: Path, reports: list[str], semble: str, codegraph: str | None) -> None:
    """The two programs take turns, so that a machine whose speed wanders treats them alike."""
    titles = [report.partition("\n")[0] for report in reports[:RUNS]]
    pairs = [((*CF, "query", title), (semble, "search", title, ".")) for title in titles]
    memory = [afresh(megabytes, root, *command) for command in pairs[0]]
    first = medians([afresh(seconds, root, *command) for command in pair] for pair in pairs[:FIRST_RUNS])
    later = medians([seconds(root, *command) for command in pair] for pair in pairs)
    size = sum(file.stat().st_size for file in (root / ".git/cadre").glob("index.db*")) / 1e6
    print(f"| Index size | {size:.0f} MB | | |")
    row("First query", *first, "s", "semble")
    row("Its peak memory", *memory, "MB", "semble")
    row("Later query", *later, "s", "semble")
    row("Query in a server", *asyncio.run(in_a_server(root, reports)), "s", "git status")
    starts = (
        (asyncio.run(until_listed(root)), seconds(root, sys.executable, "-c", "import mcp")) for _ in range(5)
    )
    row("Server start", *medians(starts), "s", "import mcp")
    answer, flows, callers = medians(
        [
            seconds(root, *CF, *command)
            for command in (("query", title), ("query", question), ("code", "callers", MUCH_CALLED))
        ]
        for title, question in zip(titles, cycle(FLOWS))
    )
    row("A flow question", flows, answer, "s", "a query")
    row("Callers of a method", callers, answer, "s", "a query")
    whole = seconds(root, *CF, "capture", "--full")
    row("First drift", seconds(root, *CF, "drift"), whole, "s", "first capture")
    row(
        "Later drift",
        statistics.median(seconds(root, *CF, "drift") for _ in range(3)),
        answer,
        "s",
        "a query",
    )
    if codegraph:
        (root / ".git/info/exclude").write_text(".codegraph\n")
        row("First capture", whole, seconds(root, codegraph, "init", "-y"), "s", "codegraph")
        theirs = statistics.median(seconds(root, codegraph, "explore", title) for title in titles[:5])
        row("Later query", answer, theirs, "s", "codegraph")
    row("Five-file capture", statistics.median(small_commit(root, n) for n in range(5)), whole, "s", "first")


def copied(source: Path, root: Path, copies: int, reports: list[str]) -> tuple[float, float, float, float]:
    root.mkdir()
    git(root, "init", "-q")
    for copy in range(copies):
        shutil.copytree(source, root / f"copy{copy}", symlinks=True, ignore=shutil.ignore_patterns(".git"))
        for file in (root / f"copy{copy}").rglob("*.py"):
            file.write_bytes(
                file.read_bytes().replace(b"def _", b"def _c%d_" % copy) + b"\nCOPY = %d\n" % copy
            )
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Add the copies")
    settle(root)
    captured = [afresh(measure, root, *CF, "capture") for measure in (seconds, megabytes)]
    whole = statistics.median(seconds(root, *CF, "query", report) for report in reports[:RUNS])
    return *captured, whole, asyncio.run(in_a_server(root, reports))[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("issues", type=Path)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--semble", help="semble's program, from an environment of its own")
    mode.add_argument("--scale", metavar="FOLDER", help=f"compare this folder with {COPIES} copies of it")
    parser.add_argument("--codegraph", help="codegraph's program, to compare with it too")
    options = parser.parse_args()
    tasks = map(json.loads, options.issues.read_text(encoding="utf-8").splitlines())
    reports = [task["query"] for task in tasks if task["repo"].replace("/", "__") == options.clone.name][-42:]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "clone")
        os.environ["SEMBLE_CACHE_LOCATION"] = str(Path(folder, "semble"))
        git(Path(folder), "clone", "-q", "--shared", str(options.clone.resolve()), str(root))
        settle(root)
        print("| What | cf | Compared with | Ratio |\n|---|---|---|---|")
        if options.scale is None:
            return against_peers(root, reports, options.semble, options.codegraph)
        one, many = (copied(root / options.scale, Path(folder, f"x{n}"), n, reports) for n in (1, COPIES))
        labels = (
            ("Capture", "s"),
            ("Its peak memory", "MB"),
            ("Later query", "s"),
            ("Query in a server", "s"),
        )
        for (what, unit), large, small in zip(labels, many, one, strict=True):
            row(f"{what}, {COPIES} copies", large, small, unit, "one copy")
    return None


if __name__ == "__main__":
    main()
