"""How true and how complete doc drift is.

    python benchmarks/doc_drift.py findings N CLONE...    findings at N snapshots, to be labelled
    python benchmarks/doc_drift.py replay N CLONE...      up to N renames or removals from each history

A well-kept repository has few stale names at any one time, so findings are gathered from HEAD and from every second
year before it. A name counts once for each doc.

A replayed case is a commit that takes a file, a definition or a task out of the code and also takes its name out
of a doc: the authors' own word that the doc meant it. The commit is checked out, the doc is put back as it was,
and the case is caught if a line with the name is reported. Cases are found without any code of the product.
The clones are only read.
"""

import random
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from cadre.drift.docs.scan import scan_all
from cadre.drift.docs.stale import stale_mentions
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace
from replaying import scratch_clone

CODE = (".py", ".go", ".rs", ".java", ".js", ".ts", ".tsx", ".rb")
PROSE = (".md", ".rst")
HISTORY = re.compile(r"change|history|news|release|upgrad|migrat|deprecat|whats|announce", re.I)
NOT_PRODUCT = re.compile(r"(^|/)(tests?|testing|examples?|docs?|benchmarks?)/|[._]test\.|vendor|packages/")
KEYWORD = r"\b(def|class|func|fn|function|struct|trait|interface|enum) (\([^)]*\) )?"
DEFINITION = re.compile(KEYWORD + r"(\w{4,})")
TASK = {
    "Makefile": re.compile(r"^([a-z][\w-]+):(?!=)"),
    "package.json": re.compile(r'^\s+"([a-z][\w:-]+)": "[a-z]'),
}


def git(root, *args):
    done = subprocess.run(["git", "-C", root, *args], capture_output=True, check=False)
    return done.stdout.decode(errors="replace")


def check_out(root, commit):
    git(root, "checkout", "-qf", commit)
    done = git(root, "rev-parse", "HEAD").strip() == commit
    if not done:
        print(f"Left out {commit[:8]}: it cannot be checked out.")
    return done


def findings(root, docs=None):
    with Workspace(Caller(Path(root))) as workspace:
        scan_all(workspace)
        return stale_mentions(workspace, docs or workspace.view.files)


def changed_lines(root, commit):
    removed, added = defaultdict(list), defaultdict(list)
    for part in git(root, "show", "--format=", "-U0", "--no-renames", commit).split("diff --git a/")[1:]:
        path = part.partition(" b/")[0]
        for line in part.partition("\n@@")[2].split("\n"):
            if line[:1] in ("-", "+"):
                (removed if line[0] == "-" else added)[path].append(line[1:])
    return removed, added


def gone_names(root, commit, removed, deleted):
    """(kind, name, a pattern for a doc's mention of it, whether it still exists)."""
    for path in deleted:
        if "/" in path or not path.endswith(PROSE):
            yield "path", path, rf"(?<![\w/-]){re.escape(path)}\b", lambda: False
    for path, lines in removed.items():
        if path in TASK:
            for name in {found[1] for line in lines if (found := TASK[path].match(line))}:
                yield (
                    "task",
                    name,
                    rf"\b(make|run|yarn) {re.escape(name)}(?![\w:-])",
                    lambda name=name, path=path: re.search(
                        rf'(?m)(^|"){name}"?:', git(root, "show", f"{commit}:{path}")
                    ),
                )
        elif path.endswith(CODE) and not NOT_PRODUCT.search(path):
            for name in {found[3] for line in lines if (found := DEFINITION.search(line))}:
                plain = name.isalpha() and name[1:].islower()
                defined = rf"{KEYWORD}{name}\b|\b{name} *=[^=]|import .*\b{name}\b"
                yield (
                    "symbol",
                    name,
                    rf"[`.]{name}[`(]|auto\w+:: \S*\b{name}$" if plain else rf"\b{name}\b",
                    lambda defined=defined: git(
                        root, "grep", "-lE", defined, commit, "--", *(f"*{s}" for s in CODE)
                    ),
                )


def cases(root, wanted):
    """At most one for each commit, drawn at random."""
    candidates = []
    listing = git(root, "log", "--no-merges", "--no-renames", "--name-status", "--format=%x00%H")
    for record in listing.split("\0")[1:]:
        commit, *rows = filter(None, record.split("\n"))
        files = {row[2:]: row[0] for row in rows}
        docs = [
            path for path in files if files[path] == "M" and path.endswith(PROSE) and not HISTORY.search(path)
        ]
        if docs and any(not path.endswith(PROSE) or files[path] == "D" for path in files):
            candidates.append((commit, docs, [path for path in files if files[path] == "D"]))
    age = {commit: position for position, (commit, _, _) in enumerate(candidates)}
    random.Random(0).shuffle(candidates)
    found = []
    for commit, docs, deleted in candidates:
        removed, added = changed_lines(root, commit)
        for kind, name, pattern, exists in sorted(
            gone_names(root, commit, removed, deleted), key=lambda row: row[:2]
        ):
            fixed = [
                doc
                for doc in docs
                if any(re.search(pattern, line) for line in removed[doc])
                and not any(re.search(pattern, line) for line in added[doc])
            ]
            if (
                fixed
                and not exists()
                and git(root, "ls-tree", f"{commit}^", "--", fixed[0]).startswith("100")
            ):
                found.append((commit, kind, name, fixed[0], pattern))
                break
        if len(found) == wanted:
            break
    return sorted(found, key=lambda case: age[case[0]])


def replay_case(root, commit, kind, name, doc, pattern):
    """Whether it is caught, and whether with the right commit."""
    git(root, "checkout", f"{commit}^", "--", doc)
    lines = Path(root, doc).read_text(errors="replace").split("\n")
    last = name.rpartition("/")[2]
    hits = [each for each in findings(root, [doc]) if re.search(pattern, lines[each.line - 1])]
    # A class may be reported by the module that went with it.
    hits = [
        each
        for each in hits
        if last in each.name or each.name in name or f"{each.name}.{name}" in lines[each.line - 1]
    ]
    shown = hits[0].note if hits else next(line.strip() for line in lines if re.search(pattern, line))
    print("caught" if hits else "MISSED", commit[:8], kind, name, doc, "|", shown[:120], flush=True)
    return bool(hits), any(each.commit == commit for each in hits)


def replay(wanted, clones):
    results = []
    for clone in clones:
        print(f"# {clone}")
        with scratch_clone(clone) as root:
            results += [replay_case(root, *case) for case in cases(clone, wanted) if check_out(root, case[0])]
    caught, dated = map(sum, zip(*results, strict=True))
    print(f"{caught} of {len(results)} caught, {dated} with the right commit")


def snapshots(clone, count):
    newest = int(git(clone, "log", "-1", "--format=%ct"))
    moments = (newest - step * 730 * 86_400 for step in range(count))
    found = (git(clone, "rev-list", "-1", "--first-parent", f"--min-age={at}", "HEAD") for at in moments)
    return dict.fromkeys(filter(None, map(str.strip, found)))


def list_findings(count, clones):
    for clone in clones:
        print(f"# {clone}")
        seen = set()
        with scratch_clone(clone) as root:
            for commit in snapshots(clone, count):
                for each in findings(root) if check_out(root, commit) else ():
                    if (key := (Path(each.path).stem.lower(), each.name)) not in seen:
                        seen.add(key)
                        line = Path(root, each.path).read_text(errors="replace").split("\n")[each.line - 1]
                        print(f"{commit[:8]} {each.path}:{each.line} {each.note}")
                        print(f"    {line.strip()[:160]}", flush=True)


def main(action, number, *clones):
    {"findings": list_findings, "replay": replay}[action](int(number), list(map(Path, clones)))


if __name__ == "__main__":
    main(*sys.argv[1:])
