"""Reads and searches in a running server against one `rg` search, and what `warm_cache` saves the next call.

Usage: python benchmarks/reading_speed.py DJANGO_CHECKOUT [--runs N]

Times are as the MCP client sees them. CPU time includes the server's git processes.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import anyio
import psutil
from mcp import Client, StdioServerParameters

NEEDLES = ("get_or_create", "CsrfViewMiddleware", "select_related(", "ImproperlyConfigured", "no_such_text")
FILES = ("db/models/query.py", "utils/text.py", "forms/fields.py", "urls/resolvers.py", "http/request.py")
CALLS = {
    "needle": lambda run: ("smart_search", {"query": NEEDLES[run % 5], "mode": "needle"}),
    "read, outline": lambda run: ("smart_read", {"filePath": f"django/{FILES[run % 5]}", "mode": "outline"}),
    "read, full": lambda run: ("smart_read", {"filePath": f"django/{FILES[run % 5]}", "mode": "full"}),
    "balanced": lambda run: ("smart_search", {"query": NEEDLES[run % 4]}),
    "regex": lambda run: ("smart_search", {"query": r"def \w+_or_create\(", "mode": "regex"}),
    "semantic": lambda run: ("smart_search", {"query": "remove markup from a string", "mode": "semantic"}),
}
FRESH_SERVERS = 3


@asynccontextmanager
async def server(root: Path) -> AsyncIterator[Client]:
    command = StdioServerParameters(
        command=sys.executable,
        args=["-P", "-m", "cadre", "serve", "--tools", "all"],
        cwd=root,
        env=dict(os.environ),
    )
    async with Client(command) as client:
        await client.list_tools()
        yield client


async def call(client: Client, tool: str, arguments: dict[str, str]) -> None:
    if (result := await client.call_tool(tool, arguments)).is_error:
        raise SystemExit(str(result.content))


async def rg(root: Path, needle: str) -> None:
    done = subprocess.run(["rg", "-nF", needle, "."], cwd=root, capture_output=True, check=False)
    if done.returncode > 1:
        raise SystemExit(done.stderr.decode())


def cpu_seconds() -> float:
    own = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in (own, *own.children()))


async def timed(action: Callable[[], Awaitable[None]]) -> tuple[float, float]:
    """Milliseconds on the clock, and of CPU."""
    cpu, started = cpu_seconds(), time.perf_counter()
    await action()
    return (time.perf_counter() - started) * 1000, (cpu_seconds() - cpu) * 1000


def summary(times: list[tuple[float, float]]) -> tuple[float, float]:
    """CPU time comes in ticks of 10 ms, so it takes the mean."""
    return statistics.median(wall for wall, _ in times), statistics.mean(cpu for _, cpu in times)


async def against_rg(root: Path, runs: int) -> None:
    times = defaultdict(list)
    async with server(root) as client:
        await call(client, "warm_cache", {})
        for run in range(runs):
            times["rg"].append(await timed(partial(rg, root, NEEDLES[run % 5])))
            for label, arguments in CALLS.items():
                times[label].append(await timed(partial(call, client, *arguments(run))))
    rg_wall, rg_cpu = summary(times["rg"])
    for label, (wall, cpu) in zip(times, map(summary, times.values()), strict=True):
        print(f"{label}: {wall:.0f} ms, {wall / rg_wall:.2f} x rg; CPU {cpu:.0f} ms, {cpu / rg_cpu:.2f} x rg")


async def first_calls(root: Path) -> None:
    for label in ("needle", "read, full"):
        for warmed in (False, True):
            times = []
            for _ in range(FRESH_SERVERS):
                async with server(root) as client:
                    if warmed:
                        await call(client, "warm_cache", {})
                    times.append(await timed(partial(call, client, *CALLS[label](0))))
            wall, cpu = summary(times)
            print(
                f"first {label}, {'after' if warmed else 'without'} warm_cache: {wall:.0f} ms; CPU {cpu:.0f} ms"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--runs", type=int, default=30)
    options = parser.parse_args()
    # Until git's index is refreshed after a clone, every `git status` reads the files again.
    subprocess.run(["git", "status"], cwd=options.checkout, check=True, capture_output=True)
    anyio.run(against_rg, options.checkout, options.runs)
    anyio.run(first_calls, options.checkout)


if __name__ == "__main__":
    main()
