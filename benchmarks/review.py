"""How often the review names a file that was withheld from a real commit, and what it says of complete commits.

    python benchmarks/review.py CLONE... --out FOLDER [--each 70] [--kinds complete old-name same-edit any-file]

Each commit is laid over its parent as uncommitted work. The cases are chosen from the text of the diffs, without
cf's parsers. FOLDER gets a JSON line for each case, with its findings, so that they can be read and labelled.
It also keeps the choice of cases for the next run.
"""

import argparse
import json
import random
import re
import subprocess
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from affected_tests import NOT_SOURCE, TEST
from cadre.features.review.change import Change
from cadre.features.review.pipeline import run_checks
from cadre.graph.diffs.change import read_change
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace
from replaying import changes, git, grep, scratch_clone, stage

KINDS = ("complete", "old-name", "same-edit", "any-file")
CODE = re.compile(r"\.(py|go|rs|java|rb|php|[cm]?[jt]sx?|vue|svelte|erb)$")
RECORDS = re.compile(
    r"(?i)changelog|(^|/)(changes|history|news|releases?|migrations?|migrate|versions)[/.]|lock|\.sum$"
)
DEFINES = re.compile(
    r"\b(?:def|class|function|func|fn|interface|struct|enum|type|export const)\s+(?:\([^()]*\)\s*)?(?:self\.)?(\w{5,})"
)
MOST_FILES = 40


def is_source(path):
    return CODE.search(path) and not (TEST.search(path) or NOT_SOURCE.search(path))


def hunks(clone, commit):
    """The removed and the added lines of each hunk, by path."""
    by_path, path = defaultdict(list), ""
    for line in git(clone, "show", "-U0", "--format=", "--no-renames", commit).split("\n"):
        if line.startswith("diff --git"):
            path, is_header = line.rpartition(" b/")[2], True
        elif line.startswith("@@"):
            by_path[path].append(([], []))
            is_header = False
        elif line[:1] in ("+", "-") and not is_header:
            by_path[path][-1][line[0] == "+"].append(line[1:].strip())
    return by_path


def old_name_case(clone, commit, files, diff, chance):
    """The commit removes a definition and every mention of its name. A file that only mentions it is withheld."""
    removed = {path: "\n".join(line for hunk in own for line in hunk[0]) for path, own in diff.items()}
    added = "\n".join(line for own in diff.values() for hunk in own for line in hunk[1])
    defined = {path: set(DEFINES.findall(text)) for path, text in removed.items() if CODE.search(path)}
    names = sorted({name for path, own in defined.items() if is_source(path) for name in own})
    for name in chance.sample(names, min(len(names), 6)):
        word = re.compile(rf"\b{name}\b")
        mentioning = [
            path
            for path, text in removed.items()
            if files.get(path) == "M" and word.search(text) and name not in defined.get(path, ())
            if not RECORDS.search(path)
        ]
        if mentioning and not word.search(added) and not grep(clone, commit, "-w", name):
            return chance.choice(mentioning), name
    return None


def same_edit_case(clone, commit, files, diff, chance):
    """The commit replaces one line in the same way in three files or more, and the old line is gone."""
    edits = defaultdict(set)
    for path, own in diff.items():
        for old, new in own if files.get(path) == "M" and not RECORDS.search(path) else ():
            for pair in zip(old, new, strict=True) if len(old) == len(new) else ():
                if (
                    pair[0] != pair[1]
                    and len(re.findall(r"\w+", pair[0])) >= 2
                    and any(map(CODE.search, [path]))
                ):
                    edits[pair].add(path)
    repeated = sorted(pair for pair, paths in edits.items() if len(paths) >= 3)
    for pair in chance.sample(repeated, min(len(repeated), 4)):
        if not grep(clone, commit, pair[0]):
            return chance.choice(sorted(edits[pair])), " => ".join(pair)
    return None


def any_file_case(clone, commit, files, diff, chance):
    sources = [path for path in files if is_source(path)]
    edited = [path for path in sources if files[path] == "M"]
    return (chance.choice(edited), "") if 3 <= len(sources) <= 10 and edited else None


def is_generated(clone, commit, path):
    """cf does not read such a file, and nobody edits one."""
    start = git(clone, "show", f"{commit}:{path}")[:1_000] if path else ""
    return bool(re.search(r"@generated|DO NOT EDIT", start))


def cases(clone, options):
    """Of each kind, those of the newest commits."""
    makers = dict(
        zip(KINDS, (lambda *_: ("", ""), old_name_case, same_edit_case, any_file_case), strict=True)
    )
    counts, found = Counter(), []
    for commit, files in changes(clone, options.history):
        wanted = [
            kind
            for kind in options.kinds
            if counts[kind] < (options.each if kind == "complete" else options.each // 3)
        ]
        if wanted and len(files) <= MOST_FILES and any(map(is_source, files)):
            try:
                diff = hunks(clone, commit)
            except subprocess.CalledProcessError:  # The snapshot lacks a blob.
                continue
            for kind in wanted:
                case = makers[kind](clone, commit, files, diff, random.Random(commit))
                if case and not is_generated(clone, commit, case[0]):
                    counts[kind] += 1
                    found.append(
                        {
                            "kind": kind,
                            "commit": commit,
                            "files": files,
                            "withheld": case[0],
                            "about": case[1],
                        }
                    )
    return found[::-1]


def later_change(clone, commit, place, text):
    """The first later commit that changed or removed the line of a finding."""
    commits = git(
        clone, "log", "--reverse", "--format=%H", f"-S{text}", f"{commit}..HEAD", "--", place["path"]
    ).split()
    return commits[0][:10] if commits and text else ""


def run(options, clone):
    results, saved = [], options.out / f"{clone.name}.cases.json"
    if not saved.exists():
        saved.write_text(json.dumps(cases(clone, options)))
    with scratch_clone(clone) as root:
        for case in json.loads(saved.read_text()):
            files = case.pop("files")
            if case["kind"] not in options.kinds:
                continue
            if not stage(
                root, case["commit"], {path: how for path, how in files.items() if path != case["withheld"]}
            ):
                continue
            with Workspace(Caller(root)) as workspace:
                change = Change(workspace, read_change(workspace))
                review = run_checks(change, with_hints=case["kind"] == "any-file")
                findings = [
                    finding.data() | {"text": change.line(finding.places[0]).strip()}
                    for finding in review.findings
                ]
            for finding in findings if case["kind"] == "complete" else ():
                finding["changed_later_by"] = later_change(clone, case["commit"], finding, finding["text"])
            named = [f for f in findings if any(place["path"] == case["withheld"] for place in f["places"])]
            counted = [f for f in named if f["certain"] or f["kind"] == "also look at"]
            is_hit = any(f["certain"] for f in findings) if case["kind"] == "complete" else bool(counted)
            results.append(
                case
                | {
                    "repository": clone.name,
                    "hit": is_hit,
                    "findings": findings,
                    "unfinished": review.unfinished,
                }
            )
    (options.out / f"{clone.name}.jsonl").write_text("".join(json.dumps(result) + "\n" for result in results))
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument(
        "--each", type=int, default=70, help="complete commits in each clone; a third of that for the others"
    )
    parser.add_argument("--history", type=int, default=900)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    options = parser.parse_args()
    options.out.mkdir(exist_ok=True)
    with ProcessPoolExecutor(2) as pool:
        results = [result for own in pool.map(partial(run, options), options.clones) for result in own]
    for kind in options.kinds:
        hits = [result["hit"] for result in results if result["kind"] == kind]
        what = "have a certain finding" if kind == "complete" else "name the withheld file"
        print(f"{kind}: {sum(hits)} of {len(hits)} ({sum(hits) / max(len(hits), 1):.0%}) {what}")


if __name__ == "__main__":
    main()
