"""The payloads have the fields that Claude Code documents, and that version 2.1 was seen to send."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from cadre.base.text import tokens
from cadre.cli.main import cf
from cadre.git.repo import Repo
from cadre.setup.clients.install import install
from support import Project

EVENTS = {
    "startup": {"hook_event_name": "SessionStart", "source": "startup"},
    "compacted": {"hook_event_name": "SessionStart", "source": "compact", "model": "a-model"},
    "compacting": {"hook_event_name": "PreCompact", "trigger": "auto", "custom_instructions": None},
    "stop": {"hook_event_name": "Stop", "stop_hook_active": False, "last_assistant_message": "Done."},
}
GOAL, NEXT = "Make add() add", "test negative numbers"
TEST = (
    "import unittest, calc\nclass T(unittest.TestCase):\n    def test_add(self): assert calc.add(1, 2) == 3\n"
)


def payload(project, event):
    common = {"session_id": "abc123", "transcript_path": "/nowhere.jsonl", "cwd": str(project.root)}
    return json.dumps(common | {"permission_mode": "default"} | EVENTS[event])


def run(stdin, *extra, project_dir=None):
    result = CliRunner().invoke(cf, ["claude-hook", *extra], stdin, {"CLAUDE_PROJECT_DIR": project_dir})
    assert result.exit_code == 0
    return result


def context(stdout):
    (output,) = json.loads(stdout).values()
    assert output["hookEventName"] == "SessionStart"
    return output["additionalContext"]


@pytest.fixture
def task(project):
    project.commit(
        {"calc.py": "def add(a, b): return a - b\n", "test_calc.py": TEST, ".gitignore": "*.pyc\n"}
    )
    project.ask("smart_summary", action="update", goal=GOAL, nextStep=NEXT)
    return project


def test_the_commands_that_init_writes_work_through_a_shell_with_a_bare_path(task):
    install(Repo.discover(task.root), ["claude"])
    task.commit()
    task.write({"notes.py": ""})
    hooks = json.loads((task.root / ".claude/settings.local.json").read_text())["hooks"]
    replies = []
    for event in "compacting", "compacted":
        ((hook,),) = [group["hooks"] for group in hooks[EVENTS[event]["hook_event_name"]]]
        options = {"env": {"PATH": "", "HOME": os.environ["HOME"]}, "capture_output": True, "text": True}
        done = subprocess.run(hook["command"], shell=True, input=payload(task, event), check=True, **options)
        replies.append(done.stdout + done.stderr)
    assert replies[0] == "" and GOAL in context(replies[1])
    assert "notes.py" in task.ask("smart_status").data["touchedFiles"]


@pytest.mark.parametrize("event", ["compacting", "stop"])
def test_changed_files_and_the_last_failure_join_the_goal_and_next_step(task, event, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    task.write({"calc.py": "def add(a, b): return a * b\n"})
    assert task.ask("smart_shell", command="python -m unittest").exit_code
    assert run(payload(task, event)).output == ""
    for start in "startup", "compacted":
        shown = context(run(payload(task, start)).stdout)
        assert GOAL in shown and NEXT in shown and "calc.py" in shown
        assert "`python -m unittest`" in shown and tokens.count(shown) <= 210
    task.write({"calc.py": "def add(a, b): return (a + b)\n"})
    assert not task.ask("smart_shell", command="python -m unittest").exit_code
    run(payload(task, event))
    assert "failure" not in context(run(payload(task, "startup")).stdout)


def test_without_an_open_task_nothing_is_said_and_none_is_begun(project):
    project.commit({"a.py": ""})
    project.write({"a.py": "A = 1\n"})
    assert run(payload(project, "stop")).output == ""
    assert not (project.root / ".git/cadre/state.db").exists()
    project.ask("smart_summary", action="update", goal=GOAL, status="completed")
    assert [run(payload(project, event)).output for event in EVENTS] == [""] * len(EVENTS)


def test_the_project_counts_and_not_where_the_agents_shell_has_gone(task, tmp_path):
    elsewhere = Project.create(tmp_path / "elsewhere")
    assert GOAL in context(run(payload(elsewhere, "startup"), project_dir=str(task.root)).stdout)


@pytest.mark.parametrize(
    "stdin", ["", "{", "[]", "null", "{}", '{"hook_event_name": "Stop", "cwd": 1}', b"\xff"]
)
def test_bad_input_is_named_and_never_blocks(stdin):
    result = run(stdin, "--from-a-later-version")
    assert (
        result.stdout == ""
        and result.stderr == "cf: claude-hook needs the JSON of a Claude Code hook on stdin.\n"
    )


@pytest.mark.parametrize("event", EVENTS)
def test_a_fault_is_named_and_never_blocks(task, home, event):
    (task.root / ".git/cadre/state.db").write_bytes(b"garbage" * 999)
    for place, cause in (task, "is corrupt"), (Project(home), "not a git repository"):
        result = run(payload(place, event))
        assert result.stdout == "" and cause in result.stderr


def test_a_writer_does_not_hold_the_agent_up(task):
    with closing(sqlite3.connect(task.root / ".git/cadre/state.db")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert GOAL in context(run(payload(task, "startup")).stdout)
        assert "locked by another process" in run(payload(task, "stop")).stderr
