"""How often `semantic` and `balanced` find the file that a paraphrased question is about.

Usage: python benchmarks/semantic.py CHECKOUTS [--set tuning|held-out]

CHECKOUTS holds a folder OWNER__NAME for each repository, at the commit that paraphrases/README.md names.
"""

import argparse
import csv
import math
from pathlib import Path

from cadre.tools import gateway
from cadre.workspace.caller import Caller

MODES = ("balanced", "semantic")
DEPTH = 10


def rank_of(root: Path, mode: str, question: str, answers: list[str]) -> float:
    arguments = {"query": question, "mode": mode, "maxFiles": DEPTH}
    outcome = gateway.call("smart_search", arguments, Caller(root))
    if outcome.error or not any((root / answer).is_file() for answer in answers):
        raise SystemExit(f"{question}: {outcome.text if outcome.error else 'no answer exists'}")
    found = [file["path"] for file in outcome.data["files"]]
    return next((place for place, path in enumerate(found, 1) if path in answers), math.inf)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--set", choices=("tuning", "held-out"), default="held-out")
    options = parser.parse_args()
    with (Path(__file__).parent / "paraphrases" / f"{options.set}.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    ranks = {}
    for mode in MODES:
        ranks[mode] = places = [
            rank_of(
                options.checkouts.resolve() / row["repository"], mode, row["question"], row["answers"].split()
            )
            for row in rows
        ]
        first, five = (sum(place <= limit for place in places) for limit in (1, 5))
        reciprocal = sum(1 / place for place in places) / len(places)
        print(
            f"{mode}: of {len(rows)}, {first} first and {five} in the first five; MRR@{DEPTH} {reciprocal:.2f}"
        )
    pairs = list(zip(*ranks.values(), strict=True))
    better, worse = sum(new < old for old, new in pairs), sum(new > old for old, new in pairs)
    tail = sum(math.comb(better + worse, count) for count in range(min(better, worse) + 1))
    chance = min(1, 2 * tail / 2 ** (better + worse))
    print(
        f"semantic ranks the answer higher for {better} and lower for {worse} (sign test, p = {chance:.2g})"
    )


if __name__ == "__main__":
    main()
