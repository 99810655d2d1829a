"""Real repositories and real processes for the tests."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import asynccontextmanager, suppress
from functools import cache
from pathlib import Path

import pytest

from cadre.tools import gateway
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace

CF = [sys.executable, "-P", "-m", "cadre"]


_PROBES = {"go": ["version"], "gopls": ["version"], "strace": ["true"], "false": None, "mvn": ["-v"]}
_REQUIRED_BY = {"gopls": "go", "rust-analyzer": "cargo", "npm": "node", "rake": "ruby"}
_AT_START = dict(os.environ)


@cache
def _working(program):
    """The first on PATH that runs. rustup, for one, leaves a launcher there for a program that it has not installed."""
    probe = _PROBES.get(program, ["--version"])
    for folder in (str(Path(sys.executable).parent), *os.get_exec_path(_AT_START)):
        with suppress(OSError, subprocess.TimeoutExpired):
            if (path := shutil.which(program, path=folder)) and (
                probe is None
                or not subprocess.run(
                    [path, *probe], capture_output=True, timeout=60, env=_AT_START
                ).returncode
            ):
                return path
    return None


def needs(program):
    """The path of an optional program, which is also put first on PATH. If it is missing or broken, the test skips."""
    if program in _REQUIRED_BY:
        needs(_REQUIRED_BY[program])
    path = _working(program) or pytest.skip(f"{program} is not installed, or does not run")
    if shutil.which(program) != path:
        folder = Path(os.environ["HOME"], "working-programs")
        folder.mkdir(exist_ok=True)
        (folder / program).symlink_to(path)
        os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"
    return path


def node_package(name):
    """The folder of a package from tests/node/package.json. Without it the test skips."""
    needs("node")
    folder = Path(__file__).parent / "node" / "node_modules" / name
    return (
        folder if folder.is_dir() else pytest.skip(f"{name} is not installed; `make toolchains` installs it")
    )


class Project:
    """A git repository to write to, commit in and ask."""

    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, *init_options):
        Path(root).mkdir(parents=True, exist_ok=True)
        project = cls(root)
        project.git("init", "-q", "-b", "main", *init_options)
        return project

    def git(self, *args, check=True):
        done = subprocess.run(
            ["git", *map(str, args)], cwd=self.root, capture_output=True, text=True, check=False
        )
        assert not check or done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """`files` maps each path to text, to bytes, or to None to delete it."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files=None, message="Change files"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def call(self, tool, /, **arguments):
        """A tool's `Outcome`, through the gateway in this process, as an MCP client would get it."""
        return gateway.call(tool, arguments, Caller(self.root, "mcp"))

    def ask(self, tool, /, **arguments):
        """The same, for a call that has to succeed."""
        outcome = self.call(tool, **arguments)
        assert not outcome.error, outcome.text
        return outcome

    def workspace(self):
        return Workspace(Caller(self.root))

    def cf(self, *args, stdin=None, env=None):
        """The real command, in a process of its own."""
        return subprocess.run(
            [*CF, *map(str, args)],
            cwd=self.root,
            input=stdin or "",
            env=os.environ | (env or {}),
            capture_output=True,
            encoding="utf-8",
            check=False,
        )

    def cf_json(self, *args, **options):
        done = self.cf("--json", *args, **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    @asynccontextmanager
    async def client(self, *options):
        """The official MCP client, talking to `cf serve`. Mark the test with `pytest.mark.anyio`."""
        from mcp import Client, StdioServerParameters

        server = StdioServerParameters(
            command=CF[0], args=[*CF[1:], "serve", *options], cwd=self.root, env=dict(os.environ)
        )
        async with Client(server) as client:
            yield client


def unnumbered(text):
    """A briefing without the numbers before its lines of code."""
    return re.sub(r"(?m)^\d+\t", "", text)
