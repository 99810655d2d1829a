import shlex
import sys

import pytest


@pytest.fixture
def script(project, monkeypatch):
    """Writes a Python script that the user's settings allow, and returns the command that runs it."""
    command = shlex.join([sys.executable, "-S", "script.py"])
    monkeypatch.setenv("CF_SHELL_ALLOW", command)

    def write(source):
        project.write({"script.py": "import os, signal, subprocess, sys, time\n" + source})
        return command

    return write
