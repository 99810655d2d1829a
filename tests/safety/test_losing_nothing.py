"""Kills, damage and odd files cost the user nothing."""

import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from indexes import contents
from support import CF, Project, needs

# Runs `cf`, and signals itself in the middle of writing its nth file.
INTERRUPTED = """
import os, signal, sys
from cadre.cli.main import main
from cadre.features.edit.writing import journal
number, left, put = int(sys.argv.pop(1)), [int(sys.argv.pop(1))], journal._put
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # Under nohup it would be ignored.
def interrupted(root, path, data):
    left[0] -= 1
    if left[0] == 0:
        with open(root / path, "r+b") as file:
            file.write(data[:5])
        os.kill(os.getpid(), number)
    put(root, path, data)
journal._put = interrupted
main()
"""
OLD, NEW = "x = 'old value'\n", "x = 'a newer value'\n"


@pytest.fixture(autouse=True)
def edits_on(monkeypatch):
    monkeypatch.setenv("CF_ALLOW_EDITS", "1")


def interrupt(project, number, at):
    project.commit({f"f{n}.py": OLD for n in range(6)})
    command = [sys.executable, "-c", INTERRUPTED, str(int(number)), str(at), "edit", "'old", "'a newer", "."]
    assert subprocess.run(command, cwd=project.root, capture_output=True, check=False).returncode


def texts(project):
    return [(project.root / f"f{n}.py").read_text() for n in range(6)]


@pytest.mark.parametrize(
    ("number", "at"), [(signal.SIGINT, 2), (signal.SIGTERM, 1), (signal.SIGHUP, 6), (signal.SIGKILL, 3)]
)
def test_an_interrupted_edit_is_undone_by_the_next_call(project, number, at):
    interrupt(project, number, at)
    text = project.ask("smart_search", query="value").text
    assert ("was interrupted, and has been undone" in text) == (number != signal.SIGINT)
    assert texts(project) == [OLD] * 6 and project.git("status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize(("changed", "others"), [(0, NEW), (5, OLD)])
def test_recovery_leaves_what_the_user_has_changed_since(project, changed, others):
    interrupt(project, signal.SIGKILL, 3)
    project.write({f"f{changed}.py": "mine\n"})
    assert f"left alone: f{changed}.py" in project.cf("doctor").stderr
    assert texts(project) == [others if n != changed else "mine\n" for n in range(6)]


@pytest.mark.parametrize(
    "glob", ["src/*", "src/**", "*.py", "src/*/b.py", "s*", "src/[[:alpha:]].py", "src/{a,pkg/b}.py"]
)
def test_search_and_edit_take_the_same_files_for_a_glob(project, glob):
    project.commit(dict.fromkeys(("src/a.py", "src/pkg/b.py", "setup.py"), "a\n"))
    found = project.ask("smart_search", query=glob, mode="glob").data["files"]
    edited = project.ask("smart_edit", pattern="a", replacement="b", files=[glob], dryRun=True).data["files"]
    assert sorted(each["path"] for each in found) == sorted(each["path"] for each in edited)


@pytest.mark.parametrize(
    ("pattern", "files"), [(r"a\s+b", 1), (r"a[^x\n]b", 1), (r"a\nb", 1), (r"a\s*\n?b", 2), (r"\Qa b\E", 1)]
)
def test_search_and_edit_read_a_pattern_alike(project, pattern, files):
    project.commit({"one.txt": "a b\n", "two.txt": "a\nb\n"})
    found = project.ask("smart_search", query=pattern, mode="regex").data["files"]
    edited = project.ask(
        "smart_edit", pattern=pattern, replacement="c", files=["."], mode="regex", dryRun=True
    )
    assert len(found) == files and {each["path"] for each in found} == {
        each["path"] for each in edited.data["files"]
    }


def test_nothing_outside_the_edit_changes(project):
    project.commit({"a.py": b"# coding: utf-8\ndef f():\r\n    x = 1\n    y = 2\r\n    return x\n"})
    os.link(project.root / "a.py", project.root / "twin")
    project.ask(
        "smart_edit",
        patches=[{"path": "a.py", "symbol": "f", "text": "def f():\n    x = 1\n    y = 3\n    return x"}],
    )
    assert (
        project.root / "twin"
    ).read_bytes() == b"# coding: utf-8\ndef f():\r\n    x = 1\n    y = 3\r\n    return x\n"


def test_a_doubtful_encoding_gets_no_new_letters(project, monkeypatch):
    project.commit({"a.txt": "price: £5\ncafe\n".encode("cp1252")})
    assert "£5" in project.ask("smart_read", filePath="a.txt").text
    edit = {"pattern": "cafe", "replacement": "café", "files": ["a.txt"]}
    assert "`encodings`" in project.call("smart_edit", **edit).text
    monkeypatch.setenv("CF_ENCODINGS", "cp1252")
    project.ask("smart_edit", **edit)
    assert (project.root / "a.txt").read_bytes() == "price: £5\ncafé\n".encode("cp1252")


def remember(project):
    project.commit({"a.py": "def charge():\n    return 2\n"})
    for number in range(30):
        project.ask(
            "cf_log_decision", title=f"Rule {number}", rationale="Because. " * 60, anchors=["a.py::charge"]
        )
    project.cf("decision", "retire", "2")
    project.ask("smart_summary", action="update", goal="Salt the hashes", completed=["one", "two"])
    project.ask("smart_summary", action="append", completed=["one"], touchedFiles=["a.py"])
    return project.root / ".git/cadre/state.db"


def remembered(project):
    return (
        project.ask("cf_decisions").data,
        project.ask("cf_decisions", id=30).text,
        project.ask("smart_status").data,
    )


@pytest.mark.parametrize(
    "damage",
    [
        Path.unlink,
        lambda file: file.write_bytes(b""),
        lambda file: os.truncate(file, file.stat().st_size // 2),
    ],
)
def test_repair_restores_every_decision_and_checkpoint(project, damage):
    state = remember(project)
    before = remembered(project)
    damage(state)
    assert "doctor --repair" in project.call("cf_decisions").text and project.cf("doctor").returncode == 1
    assert project.cf("doctor", "--repair").returncode == 0
    assert remembered(project) == before


def test_a_damaged_copy_is_made_again(project):
    state = remember(project)
    state.with_name("decisions-copy.db").write_bytes(b"junk" * 500)
    before = remembered(project)
    state.unlink()
    assert project.cf("doctor", "--repair").returncode == 0 and remembered(project) == before


def test_a_purge_leaves_a_copy_that_restores(project):
    state = remember(project)
    before = remembered(project)
    copy = project.cf("uninstall", "--purge").stdout.partition("checkpoints is in ")[2].partition(". To")[0]
    state.parent.mkdir()
    shutil.copy(copy, state.parent)
    assert project.cf("doctor", "--repair").returncode == 0 and remembered(project) == before


def test_what_the_first_release_stored_is_found(project, tmp_path, monkeypatch):
    project.commit({"a.py": "def charge():\n    return 2\n"})
    (project.root / ".git/cadre").mkdir()
    for name, target in (
        ("state-5", project.root / ".git/cadre/state.db"),
        ("global-1", tmp_path / "global.db"),
    ):
        shutil.copy(Path(__file__).with_name("fixtures") / f"{name}.db", target)
    monkeypatch.setenv("CF_GLOBAL_MEMORY", "1")
    monkeypatch.setenv("CF_GLOBAL_DB", str(tmp_path / "global.db"))
    monkeypatch.setenv("CF_OUTPUT_RETENTION_DAYS", "100000")
    shown = project.ask("cf_decisions", id=2).text
    assert all(
        part in shown
        for part in ("[fresh] Charge twice", "The acquirer", "billing", "a.py::charge", "Supersedes #1")
    )
    assert "Charge twice" in project.ask("cf_query", query="charge").text
    status = project.ask("smart_status").text
    assert all(
        part in status for part in ("Salt the hashes", "Pick a salt", "Read the code", "No pepper", "a.py")
    )
    assert "saved words" in project.ask("smart_output", action="excerpt", id="out-1").text
    assert "Prefer small queues" in project.ask("global_memory", action="recall", query="queues").text
    with closing(sqlite3.connect(project.root / ".git/cadre/state.db")) as db:
        assert db.execute("SELECT count(*) FROM usage").fetchone()[0] >= 4
        assert db.execute("SELECT total FROM budgets WHERE id = 'shared'").fetchone() == (5000,)


def test_a_submodule_is_searched_read_and_reviewed(project, tmp_path):
    Project.create(tmp_path / "lib").commit({"oven.py": "def preheat():\n    return 200\n"})
    project.commit({"a.py": "x = 1\n"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "lib", "lib")
    project.commit()
    assert "return 200" in project.ask("cf_query", query="preheat").text
    inner = Project(project.root / "lib")
    for save in (inner.write, inner.commit):
        save({"oven.py": "def preheat():\n    return 220\n"})
        assert "lib/oven.py" in project.ask("smart_search", query="220").text
        assert "changed preheat" in project.ask("smart_review").text
    project.git("submodule", "deinit", "-f", "lib")
    assert "submodule that is not checked out" in project.ask("smart_search", query="preheat").text


def test_git_lfs_installs_after_us_and_both_work(project):
    needs("git-lfs")
    project.commit({"a.py": "x = 1\n"})
    project.cf("init")
    project.git("lfs", "install", "--local")
    commit, hook = project.commit({"a.py": "x = 2\n"}), project.root / ".git/hooks/post-commit"
    with closing(sqlite3.connect(project.root / ".git/cadre/index.db")) as index:
        while index.execute("SELECT value FROM meta WHERE key = 'commit'").fetchone() != (commit,):
            time.sleep(0.05)
    assert "cadre-hook" in hook.read_text()
    project.cf("uninstall")
    assert "git lfs post-commit" in hook.read_text()


def dump(project):
    with project.workspace() as workspace:
        return contents(workspace.index)


@pytest.mark.parametrize("seed", range(8))
def test_a_killed_capture_leaves_no_trace(project, seed):
    """The parent, a worker or a git process dies, at some point of a first or a later capture."""
    draw = random.Random(seed)
    project.commit(
        {f"m{n}.py": f"import m{n + 1}\n" + f"def f{n}():\n    return {n}\n" * 30 for n in range(150)}
    )
    if seed % 2:
        project.ask("cf_capture")
        project.commit({f"m{n}.py": f"def g{n}():\n    return {n}\n" * 30 for n in range(120)}, "Rename them")
    with subprocess.Popen(
        [*CF, "capture"], cwd=project.root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as ours:
        parent = psutil.Process(ours.pid)
        time.sleep(draw.uniform(0.1, 0.6))
        while ours.poll() is None and not (victims := parent.children() if seed % 4 > 1 else [parent]):
            time.sleep(0.005)
        if ours.poll() is None:
            subprocess.run(["kill", "-9", str(draw.choice(victims).pid)], check=False)
    after = dump(project)
    project.ask("build_index", incremental=False)
    assert after == dump(project)
