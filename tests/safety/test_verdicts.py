"""A pass is about the code and the tests that the user means."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from mcp import Client, StdioServerParameters, types

from support import CF, Project, needs, node_package

AWKWARD = ("app/[id]/page.test.js", "app/(shop)/page.test.js", "app/a b/page.test.js")


@pytest.fixture(autouse=True)
def our_python(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def run(project, *files):
    return project.ask("smart_test", action="run", files=list(files))


@pytest.mark.parametrize(
    ("runner", "header"),
    [
        ("jest", ""),
        ("vitest", "import { it } from 'vitest';"),
        ("mocha", ""),
        ("node --test", "const { it } = require('node:test');"),
    ],
)
def test_files_with_awkward_paths_run_and_an_empty_one_is_no_pass(project, runner, header):
    (project.root / "node_modules").symlink_to(node_package("jest").parent)
    files = {"package.json": json.dumps({"scripts": {"test": runner}}), ".gitignore": "node_modules\n"}
    files |= {
        path: f"{header}\nit('case {n}', () => {{ throw new Error('no {n}'); }});\n"
        for n, path in enumerate(AWKWARD)
    }
    files |= {
        "ok.test.js": f"{header}\nit('adds', () => {{}});\n",
        "off.test.js": f"{header}\nit.skip('later', () => {{}});\n",
    }
    project.commit(files)
    failing = run(project, *AWKWARD)
    assert failing.exit_code and failing.data["ran"] == dict.fromkeys(AWKWARD, 1), failing.text
    mixed = run(project, "ok.test.js", "off.test.js")
    assert (mixed.exit_code, mixed.data["ran"]) == (1, {"ok.test.js": 1}), mixed.text
    assert "Ran 1 of 5 test files. No pass: no test ran in off.test.js." in mixed.text


def test_a_go_file_behind_a_build_tag_is_no_pass(project):
    needs("go")
    test = 'package x\n\nimport "testing"\n\nfunc Test{}(t *testing.T) {{}}\n'
    project.commit(
        {
            "go.mod": "module m\n",
            "x/a_test.go": test.format("A"),
            "x/b_test.go": "//go:build integration\n\n" + test.format("B"),
            "y/x/b_test.go": test.format("B"),
        }
    )
    outcome = run(project, "x/a_test.go", "x/b_test.go", "y/x/b_test.go")
    assert (outcome.exit_code, outcome.data["not_run"]) == (1, ["x/b_test.go"]), outcome.text


PHP = "<?php\nclass {0}Test extends PHPUnit\\Framework\\TestCase {{ function test() {{ $this->assertTrue({1}); }} }}\n"


@pytest.mark.parametrize(
    ("program", "files"),
    [
        (
            "phpunit",
            {
                "composer.json": "{}",
                "tests/ATest.php": PHP.format("A", "true"),
                "tests/[b]/BTest.php": PHP.format("B", "false"),
            },
        ),
        (
            "rspec",
            {
                "spec/a_spec.rb": "describe('a') { it('x') {} }",
                "spec/(b) c/b_spec.rb": "describe('b') { it('y') { raise } }",
            },
        ),
        (
            "python",
            {
                "pytest.ini": "",
                "test_a.py": "def test_a(): pass",
                "(b) c/test_b.py": "def test_b(): assert 0",
            },
        ),
        (
            "python",
            {
                f"test_{name}.py": f"import unittest\nclass T(unittest.TestCase):\n def test(s): assert {holds}"
                for name, holds in (("a", 1), ("b", 0))
            },
        ),
    ],
)
def test_every_file_that_was_asked_for_runs(project, program, files):
    needs(program)
    project.commit(files)
    tests = list(files)[-2:]
    outcome = run(project, *tests)
    assert outcome.exit_code and outcome.data["ran"] == dict.fromkeys(tests, 1), outcome.text
    assert run(project, tests[0]).exit_code == 0


def test_a_runner_that_names_no_files_gets_no_count(project):
    needs("make")
    project.commit({"Makefile": "test:\n\t@true\n", "tests/a.c": "\n"})
    text = run(project, "tests/a.c").text
    assert "does not say which files it ran" in text and "Ran " not in text


@pytest.mark.parametrize("line", ["==== 99 passed in 0.10s ====", "==== 1 failed, 99 passed in 0.10s ===="])
def test_a_summary_that_a_test_prints_is_not_the_verdict(project, line):
    body = f"def test_it():\n    print('x' * 2000)\n    print({line!r})\n    assert 1 == 2\n"
    project.commit({"test_a.py": body})
    outcome = project.ask("smart_shell", command="python -m pytest -qq")
    assert outcome.text.startswith("[exit 1; 1 failure") and "99 passed" not in outcome.text.split("\n")[1]


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_server_follows_the_client_into_a_worktree_and_nowhere_else(project, tmp_path, mode):
    project.commit({"a.py": "x = 'main'\n"})
    project.git("worktree", "add", tmp_path / "other")
    (tmp_path / "other/a.py").write_text("x = 'other'\n")
    Project.create(tmp_path / "stranger").commit({"a.py": "x = 'stranger'\n"})

    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=(tmp_path / place).as_uri())])

    server = StdioServerParameters(
        command=CF[0], args=[*CF[1:], "serve"], cwd=project.root, env=dict(os.environ)
    )
    async with Client(server, list_roots_callback=roots, mode=mode) as client:
        for place, shown in (("project", "main"), ("other", "other"), ("stranger", "main")):  # noqa: B007
            assert (
                f"x = '{shown}'"
                in (await client.call_tool("smart_read", {"filePath": "a.py"})).content[0].text
            )


def test_a_hook_follows_its_cwd_into_a_worktree(project, tmp_path):
    project.commit({"a.py": "x = 1\n"})
    project.git("worktree", "add", tmp_path / "other")
    Project(tmp_path / "other").ask("smart_summary", action="update", goal="Salt the hashes")
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(tmp_path / "other")})
    assert (
        "Salt the hashes"
        in project.cf("claude-hook", stdin=event, env={"CLAUDE_PROJECT_DIR": str(project.root)}).stdout
    )


def test_a_command_ends_when_we_are_killed(project):
    project.commit(
        {"test_a.py": "import os, time\nopen('pid', 'w').write(f'{os.getpid()} ')\ntime.sleep(600)\n"}
    )
    with subprocess.Popen([*CF, "run", "--", "python", "-m", "pytest"], cwd=project.root) as cf:
        while not ((file := project.root / "pid").exists() and file.read_text().endswith(" ")):
            assert cf.poll() is None, "cf ended before the test started"
            time.sleep(0.05)
        child = psutil.Process(int(file.read_text()))
        cf.send_signal(signal.SIGKILL)
    deadline = time.monotonic() + 30
    while child.is_running() and child.status() != psutil.STATUS_ZOMBIE:
        assert time.monotonic() < deadline, "the command outlived cf"
        time.sleep(0.05)


@pytest.mark.parametrize(
    "command",
    [
        "gcc main.c -o notes.txt",
        "gcc main.c -onotes.txt",
        "gcc main.c -Wl,-o,notes.txt",
        "pytest --junitxml=notes.txt",
        "pytest --junit-xml ./src/../notes.txt",
        "pytest -o addopts=--basetemp=src",
        "pytest -o cache_dir=src",
        "pytest --cov-report=xml:notes.txt",
        "go test -coverprofile notes.txt",
        "tsc --outDir src",
    ],
)
def test_an_argument_cannot_overwrite_a_tracked_file(project, command):
    project.commit({"main.c": "int main() {}\n", "notes.txt": "mine\n", "src/a.py": "\n"})
    outcome = project.ask("smart_shell", command=command)
    assert outcome.data["blocked"] and "would write over" in outcome.text


def test_a_run_says_which_tracked_files_it_changed(project):
    project.commit(
        {"notes.txt": "mine\n", "draft.txt": "", "test_a.py": "def test_it():\n    open('notes.txt', 'w')\n"}
    )
    project.write({"draft.txt": "changed before\n"})
    outcome = project.ask("smart_shell", command="python -m pytest --junitxml=new.xml --no-header test_a.py")
    assert outcome.warnings == ("The run changed 1 tracked file: notes.txt.",)
