"""Locks, crashes, damage, and places that cannot be written."""

import os
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from cadre.base.errors import DamagedError
from cadre.store import snapshots
from cadre.store.database import Database
from cadre.tools import gateway
from cadre.tools.budget import Budget
from cadre.workspace.caller import Caller
from indexes import assert_equals_fresh, found
from support import CF, needs


@pytest.fixture
def state(project):
    """The state folder of a captured repository."""
    project.commit({"a.py": "def alpha(): ...\n"})
    project.ask("cf_capture")
    return project.root / ".git" / "cadre"


@pytest.fixture
def short_waits(monkeypatch):
    original = Database.__init__
    monkeypatch.setattr(
        Database,
        "__init__",
        lambda self, path, wait=0, read_only=False: original(self, path, 0.05, read_only),
    )
    monkeypatch.setattr("cadre.capture.drafts._WAIT_SECONDS", 0.05)
    monkeypatch.setattr("cadre.workspace.catch_up._HURRIED_SECONDS", 0.05)
    monkeypatch.setattr("cadre.workspace.catch_up._PATIENT_SECONDS", 0.1)


@contextmanager
def locked(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        yield


def test_a_query_answers_for_head_while_the_index_is_locked_and_says_so(project, state, short_waits):
    project.commit({"a.py": None, "b.py": "def alpha(): return 2\n"})
    with locked(state / "index.db"):
        text = project.ask("cf_query", query="alpha").text
        assert "behind HEAD" in text and "return 2" in text and "### a.py" not in text
        assert "untracked" not in text
        assert "stays locked by another process" in project.call("cf_capture").text
    assert "behind" not in project.ask("cf_query", query="alpha").text


def test_locked_or_corrupt_drafts_cost_only_time(project, state, short_waits):
    project.write({"a.py": "def bravo(): ...\n"})
    assert found(project, "bravo") == ["a.py"]
    project.write({"a.py": "def delta(): ...\n"})
    with locked(state / "drafts.db"):
        assert found(project, "delta") == ["a.py"]
    (state / "drafts.db").write_bytes(b"not a database" * 999)
    assert found(project, "delta") == ["a.py"]


def test_a_locked_state_refuses_writes_clearly_and_still_answers(project, state, short_waits):
    project.ask("cf_log_decision", title="Keep alpha", rationale="Clients call it.")
    with locked(state / "state.db"):
        assert "Clients call it." in project.ask("cf_query", query="alpha").text
        refused = project.call("cf_log_decision", title="Another", rationale="Later.")
        assert refused.error and "state.db is locked by another process. Try again" in refused.text


WRITER = """
import sys
from pathlib import Path
from cadre.tools.gateway import call
from cadre.workspace.caller import Caller
for number in range(3):
    decision = {"title": f"Decision {sys.argv[1]}.{number}", "rationale": "Because."}
    outcome = call("cf_log_decision", decision, Caller(Path.cwd(), "mcp"))
    assert not outcome.error, outcome.text
"""


def test_eight_processes_lose_no_decision_while_commits_land(project, state):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, str(n)], cwd=project.root) for n in range(8)]
    for number in range(4):
        project.commit({"a.py": f"def alpha(): return {number}\n"})
        assert f"return {number}" in project.ask("cf_query", query="alpha").text
    assert [writer.wait() for writer in writers] == [0] * 8
    with project.workspace() as workspace:
        assert workspace.state.value("SELECT count(DISTINCT title) FROM decisions") == 24
    assert_equals_fresh(project)


KILLED = """
import os
from pathlib import Path
from cadre.tools.gateway import call
from cadre.workspace.caller import Caller
call("cf_capture", {}, Caller(Path.cwd(), progress=lambda *_: os.kill(os.getpid(), 9)))
"""


def test_a_capture_that_is_killed_leaves_the_index_as_it_was(project, state):
    project.commit({"a.py": None, "b.py": "def bravo(): ...\n", "c.py": "def bravo(): ...\n"})
    assert subprocess.run([sys.executable, "-c", KILLED], cwd=project.root).returncode == -signal.SIGKILL
    with closing(sqlite3.connect(state / "index.db")) as db:
        assert db.execute("SELECT path FROM files").fetchall() == [("a.py",)]
    assert sorted(found(project, "bravo")) == ["b.py", "c.py"]
    assert_equals_fresh(project)


def test_a_full_disk_is_named_and_the_next_call_recovers(project, state):
    project.commit({"b.txt": "".join(f"word{number}\n" for number in range(9_000))})
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, limits[1]))
    try:
        outcome = project.call("cf_capture")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert outcome.error and "full" in outcome.text
    assert found(project, "word8999") == ["b.txt"]


def test_where_wal_fails_it_works_or_the_error_names_the_way_out(project, tmp_path, monkeypatch):
    project.commit({"a.py": "def alpha(): ...\n"})
    (project.root / ".git" / "cadre" / "index.db-shm").mkdir(parents=True)
    outcome = project.call("cf_query", query="alpha")
    assert outcome.error and "CF_STATE_DIR" in outcome.text
    monkeypatch.setenv("CF_STATE_DIR", str(tmp_path / "state"))
    assert found(project, "alpha") == ["a.py"]


@pytest.mark.parametrize("table", ["files_as_json", "documents", "terms", "search_data"])
def test_damage_deep_in_the_index_is_mended_by_the_query_that_meets_it(project, state, table, monkeypatch):
    snapshots._values_of.cache_clear()
    with closing(sqlite3.connect(state / "index.db")) as db:
        ((page,),) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table])
        ((size,),) = db.execute("PRAGMA page_size")
    with (state / "index.db").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    text = project.ask("cf_query", query="alpha").text
    assert "The index was corrupt" in text and "def alpha" in text


def test_a_call_with_effects_is_not_repeated_for_a_corrupt_index(project, state):
    runs = []

    def action(workspace):
        runs.append(1)
        raise DamagedError(state / "index.db", "malformed")

    outcome = gateway.perform("smart_test", action, Caller(project.root), Budget())
    assert runs == [1] and "Try again" in outcome.text and not (state / "index.db").exists()


def test_with_a_read_only_git_dir_reads_answer_with_a_warning(project, state, tmp_path):
    project.ask("cf_log_decision", title="Keep alpha", rationale="Clients call it.")
    project.commit({"a.py": "def alpha(): return 2\n"})
    # Root heeds permissions only once it has given up the right to ignore them.
    as_user = [needs("setpriv"), "--bounding-set=-dac_override"] if os.getuid() == 0 else []

    def cf(*args):
        environment = os.environ | {"TMPDIR": str(tmp_path)}
        return subprocess.run(
            [*as_user, *CF, *args], cwd=project.root, env=environment, capture_output=True, text=True
        )

    subprocess.run(["chmod", "-R", "a-w", project.root / ".git"], check=True)
    try:
        query, write = cf("query", "alpha", "--budget-id", "task"), cf("decision", "add", "Another", "Later.")
    finally:
        subprocess.run(["chmod", "-R", "u+w", project.root / ".git"], check=True)
    assert "return 2" in query.stdout and "Clients call it." in query.stdout and "read-only" in query.stderr
    assert write.returncode == 1 and "CF_STATE_DIR" in write.stderr


def test_a_blob_that_cannot_be_read_is_reported_and_tried_again(project):
    project.commit({"a.py": "def alpha(): ...\n", "b.py": "".join(f"b{n} = {n}\n" for n in range(999))})
    blob = project.git("rev-parse", "HEAD:b.py")
    file = project.root / ".git" / "objects" / blob[:2] / blob[2:]
    whole = file.read_bytes()
    file.chmod(0o644)
    file.write_bytes(whole[:-500] + b"\xff" * 500)
    text = project.ask("cf_query", query="alpha").text
    assert "1 file could not be indexed" in text and "def alpha" in text
    file.write_bytes(whole)
    project.commit()
    assert found(project, "b998") == ["b.py"]


def test_no_tool_writes_the_index_of_git_or_needs_its_lock(project, state):
    """A file that was only touched is what makes `git status` and `git diff` take the lock to refresh the index."""
    project.commit({"b.py": "from a import alpha\n"})
    project.write({"b.py": "from a import alpha as first\n"})
    os.utime(project.root / "a.py", (1e9, 1e9))
    index = project.root / ".git" / "index"
    before = index.read_bytes()
    calls = [
        *((name, {}) for name in ("cf_capture", "cf_drift", "cf_health", "smart_review", "smart_test")),
        ("cf_query", {"query": "alpha"}),
        ("smart_search", {"query": "al.ha", "mode": "regex"}),
        ("smart_read", {"filePath": "b.py", "mode": "diff"}),
        ("git_blame", {"filePath": "a.py"}),
        ("smart_turn", {"phase": "end", "summary": "Renamed the import"}),
        *(("smart_shell", {"command": f"git {words}"}) for words in ("status", "diff")),
    ]
    for lock in (None, ""):
        project.write({} if lock is None else {".git/index.lock": lock})
        for tool, arguments in calls:
            assert project.ask(tool, **arguments).exit_code == 0, tool
            assert index.read_bytes() == before, tool
    project.write({".git/index.lock": None})
    project.git("status")
    assert index.read_bytes() != before, "git itself would have written it"
