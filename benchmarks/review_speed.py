"""How long the review and the agents' hooks take on Django, as ratios within one run.

python benchmarks/review_speed.py CHECKOUT      # a clean checkout that may be edited; it is restored afterwards
"""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from speed import CF, git, row, seconds

TASKS = (
    "select_related() ignores a filtered relation on a proxy model",
    "Admin changelist crashes when ordering by a missing annotation",
    "Squashed migrations lose their replaces attribute",
    "Password reset token stays valid after the email changes",
    "FileField does not call its storage callable on deconstruct",
)


def hook(root, event, **fields):
    payload = json.dumps({"hook_event_name": event, "session_id": "benchmark", "cwd": str(root), **fields})
    command = [sys.executable, "-P", "-m", "cadre", "claude-hook", "claude"]
    started = time.perf_counter()
    done = subprocess.run(command, input=payload, capture_output=True, text=True, check=True)
    assert not done.stderr, done.stderr
    return time.perf_counter() - started, done.stdout


def rename_functions(root, first, count):
    """In each of some files, renames the first function and leaves its callers. Each round takes other files."""
    paths = git(
        root, "grep", "-l", "^def [a-z]*_", "--", "django/utils", "django/core", "django/template"
    ).split()
    for path in paths[first : first + count]:
        (root / path).write_text((root / path).read_text().replace("\ndef ", "\ndef renamed_", 1))


def timed_review(root, first, count):
    rename_functions(root, first, count)
    taken = seconds(root, *CF, "review")
    git(root, "checkout", "-q", ".")
    return taken


def one_round(root, number):
    """Everything takes turns, so that a machine whose speed wanders treats all alike."""
    git(root, "status")
    times = {
        "floor": seconds(root, sys.executable, "-c", "pass") + seconds(root, "git", "status"),
        "query": seconds(root, *CF, "query", TASKS[number]),
        "prompt": hook(root, "UserPromptSubmit", prompt="Rename it")[0],
        "edit": hook(root, "PostToolUse", tool_name="Edit", tool_input={"file_path": "setup.cfg"})[0],
        "quiet finish": hook(root, "Stop")[0],
    }
    rename_functions(root, 50 + number, 1)
    times["finish"], _ = hook(root, "Stop")
    git(root, "checkout", "-q", ".")
    return times | {
        "review": timed_review(root, 40 + number, 1),
        "large review": timed_review(root, 5 * number, 10),
    }


def main(root):
    seconds(root, *CF, "capture")
    hook(root, "Stop")
    rounds = [one_round(root, number) for number in range(len(TASKS))]
    median = {name: statistics.median(times[name] for times in rounds) for name in rounds[0]}
    for name in ("prompt", "edit", "quiet finish"):
        row(
            f"Hook with nothing to say: {name}",
            median[name],
            median["floor"],
            "s",
            "python -c pass and git status",
        )
    row("Finish check of one changed file", median["finish"], median["query"], "s", "a query")
    row("First review of one changed file", median["review"], median["query"], "s", "a query")
    row("First review of ten", median["large review"], median["review"], "s", "of one")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
