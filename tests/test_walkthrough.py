"""The walk-through's commands give the lines that it shows. The installed Click stands in for its clone."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click


def without_numbers(text):
    return re.sub(r"(?m)(?<=:)\d+|^\d+(?=\t)", "N", text)


def test_the_walkthrough_holds(project, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    shutil.copytree(
        Path(click.__file__).parent, project.root / "src/click", ignore=shutil.ignore_patterns("*.pyc")
    )
    project.commit()
    page = (Path(__file__).parent.parent / "docs/walkthrough.md").read_text(encoding="utf-8")
    steps = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ |```).*\n)*)", page)
    assert len(steps) == 9
    for command, shown in steps:
        done = subprocess.run(
            command, shell=True, cwd=project.root, capture_output=True, text=True, check=True
        )
        assert without_numbers(shown.strip()) in without_numbers(done.stdout)
