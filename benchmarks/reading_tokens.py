"""Tokens of reads and searches, against `cat` and `rg`. Usage: python benchmarks/reading_tokens.py CHECKOUT...

Files, definitions and names are seeded samples of each repository's source.
"""

import argparse
import random
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from cadre.base.model import Kind, Role
from cadre.base.text import tokens
from cadre.tools import gateway
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace

LONG_FILE = 300
NO_CUT = 1_000_000
Sample = tuple[str, int, int]


def ask(root: Path, tool: str, **arguments: object) -> gateway.Outcome:
    outcome = gateway.call(tool, arguments, Caller(root))
    if outcome.error:
        raise SystemExit(outcome.text)
    return outcome


def rg(root: Path, *options: str) -> int:
    command = ["rg", "--hidden", "--glob", "!.git", "-nF", *options]
    done = subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return tokens.count(done.stdout.decode(errors="replace"))


def samples(root: Path, most_files: int, most_names: int) -> Iterator[Sample]:
    """What was asked, our tokens, and the other tool's."""
    chance = random.Random(0)
    with Workspace(Caller(root)) as workspace:
        view = workspace.view
        long = sorted(
            path for path, info in view.files.items() if info.role is Role.SOURCE and info.lines > LONG_FILE
        )
        chosen = {path: view.definitions(path) for path in chance.sample(long, min(len(long), most_files))}
    functions = []
    for path, definitions in chosen.items():
        cat = tokens.count((root / path).read_text(errors="replace"))
        for mode in ("outline", "signatures"):
            outcome = ask(root, "smart_read", filePath=path, mode=mode, maxTokens=NO_CUT)
            if mode == "outline" and not all(each.name in outcome.text for each in definitions):
                raise SystemExit(f"The outline of {path} drops a definition.")
            yield f"{mode} / cat", outcome.tokens, cat
        functions += [(path, each, cat) for each in definitions if each.kind in (Kind.FUNCTION, Kind.METHOD)]
    for path, each, cat in chance.sample(functions, min(len(functions), most_names)):
        body = ask(root, "smart_read", filePath=path, symbol=f"{each.qualified}:{each.line}")
        yield "symbol / cat", body.tokens, cat
        plain, grouped = rg(root, "-e", each.name), rg(root, "--heading", "-e", each.name)
        every = ask(root, "smart_search", query=each.name, mode="needle", maxFiles=NO_CUT, maxTokens=NO_CUT)
        yield "needle, every line / rg -n", every.tokens, plain
        yield "needle, every line / rg -n --heading", every.tokens, grouped
        for mode in ("needle", "balanced"):
            yield f"{mode} / rg -n", ask(root, "smart_search", query=each.name, mode=mode).tokens, plain


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path, nargs="+")
    parser.add_argument("--files", type=int, default=30, help="for each repository")
    parser.add_argument("--names", type=int, default=10, help="for each repository")
    options = parser.parse_args()
    pairs = defaultdict(list)
    for root in options.checkouts:
        own = list(samples(root.resolve(), options.files, options.names))
        outlines = [ours / theirs for label, ours, theirs in own if label.startswith("outline")]
        print(f"{root.name}: outline {statistics.median(outlines):.1%} of {len(outlines)} files", flush=True)
        for label, ours, theirs in own:
            pairs[label].append((ours, theirs))
    for label, costs in pairs.items():
        shares = [ours / theirs for ours, theirs in costs]
        ours, theirs = (statistics.median(side) for side in zip(*costs, strict=True))
        print(
            f"{label}: {len(costs)} calls, {ours:,.0f} against {theirs:,.0f} tokens at the median; "
            f"median share {statistics.median(shares):.1%}, ninth decile {statistics.quantiles(shares, n=10)[-1]:.1%}"
        )


if __name__ == "__main__":
    main()
