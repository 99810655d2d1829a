"""Acc@3 and reply size on questions that are not bug reports.

python benchmarks/questions.py CLONES [QUESTIONS.toml]     # CLONES holds a clone named OWNER__NAME for each repository
"""

import statistics
import sys
import tomllib
from collections import defaultdict
from pathlib import Path

from cadre.git.repo import Repo
from cadre.git.scratch import move_to, scratch_repo
from cadre.tools import gateway
from cadre.workspace.caller import Caller

QUESTIONS = Path(__file__).with_name("questions.toml")


def main(clones: Path, questions: Path = QUESTIONS) -> None:
    results = defaultdict(list)
    for name, entry in tomllib.loads(questions.read_text(encoding="utf-8")).items():
        with scratch_repo(Repo.discover(clones / name.replace("/", "__"))) as scratch:
            move_to(scratch, entry["commit"])
            for kind, question, *answers in entry["questions"]:
                outcome = gateway.call("cf_query", {"query": question}, Caller(scratch.root))
                first = [file["path"] for file in outcome.data["files"]][:3]
                right = [any(f"/{path}".endswith(f"/{answer}") for answer in answers) for path in first]
                for group in (kind, "all", *(["precise"] if kind != "how" else [])):
                    results[group].append((any(right[:1]), any(right), outcome.tokens))
                if not any(right):
                    print(f"miss in {name}: {question} -> {', '.join(first)}")
    print("| Kind | Questions | Acc@1 | Acc@3 | Median tokens |\n|---|---|---|---|---|")
    for kind, rows in sorted(results.items()):
        top, three, sizes = zip(*rows, strict=True)
        shares = " | ".join(f"{100 * statistics.mean(hits):.0f}" for hits in (top, three))
        print(f"| {kind} | {len(rows)} | {shares} | {statistics.median(sizes):.0f} |")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
