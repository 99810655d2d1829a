"""The alarms that come from watching what a decision's code depends on, to be labelled.

    python benchmarks/alarms.py BACK CLONE...

The decisions are the commits with a reason that `cf decision suggest` finds BACK commits ago. History is then replayed,
and a decision is printed when it goes stale through nothing but a constant, a setting or a helper. Whatever made it
stale, it is then confirmed.
"""

import subprocess
import sys
from pathlib import Path

from cadre.decisions import recording, suggesting
from cadre.decisions.catalog import Catalog
from cadre.decisions.code import Code
from cadre.decisions.states import CHANGED, FRESH, Checked, check
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace
from replaying import git, scratch_clone

STEPS = 12
MOST_DECISIONS = 60


def check_out(root: Path, commit: str) -> None:
    """A clone may lack its largest files, which does not matter here."""
    subprocess.run(["git", "-C", root, "checkout", "-qf", commit], capture_output=True, check=False)


def accept_suggestions(root: Path) -> int:
    with Workspace(Caller(root)) as workspace:
        accepted = 0
        while accepted < MOST_DECISIONS and (found := suggesting.suggest(workspace).data["suggestions"]):
            for each in found:
                suggesting.settle(workspace, each["commit"], is_accepted=True)
            accepted += len(found)
        return accepted


def report(commit: str, checked: Checked) -> None:
    own = [each for each in checked.anchors if not each.anchor.watched]
    if all(each.state == FRESH for each in own):
        print(f"{commit[:8]} {checked.decision.title} | {checked.decision.rationale[:300]}")
        print(f"    {own[0]}: {'; '.join(each.how for each in checked.anchors if each.how)}", flush=True)


def replay(clone: Path, back: int) -> None:
    commits = git(clone, "rev-list", "--first-parent", f"-{back}", "HEAD").split()[::-1]
    with scratch_clone(clone) as root:
        check_out(root, commits[0])
        print(f"# {clone.name}: {accept_suggestions(root)} decisions", flush=True)
        for commit in commits[:: max(len(commits) // STEPS, 1)][1:]:
            check_out(root, commit)
            with Workspace(Caller(root)) as workspace:
                for each in check(Code(workspace), Catalog(workspace).all):
                    if each.state == CHANGED:
                        report(commit, each)
                        recording.confirm(workspace, each.decision.id)


if __name__ == "__main__":
    for clone in sys.argv[2:]:
        replay(Path(clone), int(sys.argv[1]))
