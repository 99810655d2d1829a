"""Record real programs on the sample projects: python record.py [NAME...]

The programs must be on PATH, and the npm packages in the folder that NODE_MODULES names.
"""

import os
import shlex
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

HERE = Path(__file__).parent
SAMPLES = tomllib.loads((HERE / "samples.toml").read_text())
RUNS = tomllib.loads((HERE / "runs.toml").read_text())


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def commit_history(folder, sample):
    def git(*arguments):
        identity = ["-c", "user.name=Sample", "-c", "user.email=sample@example.com"]
        subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)

    git("init", "-b", "main")
    git("add", ".")
    git("commit", "-m", "Start the shop\n\nIt has a cart.\nIt has tests.")
    git("switch", "-c", "topic")
    write(folder, sample["broken"])
    git("commit", "-am", "Take the highest price")
    git("switch", "main")
    git("commit", "--allow-empty", "-m", "Mark the release")
    git("merge", "topic", "-m", "Merge the topic")
    write(folder, {"notes.txt": "untracked\n", "shop/__init__.py": "VERSION = 1\n"})
    git("mv", "tests/test_unit.py", "tests/test_old.py")


def record(name, run):
    project, _, variant = run["sample"].partition(".")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        write(folder, SAMPLES[project]["files"] | SAMPLES[project].get(variant, {}))
        if variant == "history":
            commit_history(folder, SAMPLES[project])
        if project == "js":
            (folder / "node_modules").symlink_to(os.environ["NODE_MODULES"])
        done = subprocess.run(
            shlex.split(run["command"]),
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
    text = done.stdout.replace(str(folder), "/project")
    if modules := os.environ.get("NODE_MODULES"):
        text = text.replace(os.path.relpath(modules, folder), "node_modules").replace(
            modules, "/project/node_modules"
        )
    for place in (sys.prefix, sys.base_prefix, *os.environ.get("HIDE_PATHS", "").split()):
        text = text.replace(place, "/usr/local").replace(os.path.relpath(place, folder), "/usr/local")
    (HERE / f"{name}.txt").write_text(text)
    if done.returncode != run.get("exit", 0):
        sys.exit(f"{name}: the exit status was {done.returncode}. Correct runs.toml.")


for name in sys.argv[1:] or RUNS:
    record(name, RUNS[name])
