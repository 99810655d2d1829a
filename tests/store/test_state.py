"""Nothing is lost: migrations, corruption, concurrent writers, kills and a full disk."""

import os
import random
import resource
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from cadre.base.errors import CadreError
from cadre.decisions import local
from cadre.decisions.model import Anchor, Decision, Event
from cadre.store.salvage import salvage
from cadre.store.state import format_version, migrations, open_durable, open_state
from support import CF

PAGE = 4096
WRITER = """
import sys
from pathlib import Path
from cadre.decisions.recording import record
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace

for number in range(int(sys.argv[2])):
    title = f"{sys.argv[1]}-{number}"
    with Workspace(Caller(Path.cwd())) as workspace:
        record(workspace, title, "Why. " * 300)
    print(title, flush=True)
"""


def fill(path, count=120):
    with closing(open_durable(path)) as db, db.writing():
        for number in range(count):
            anchor = Anchor(f"src/m{number}.py", "f", "ab", f"{number:x}", "cd", "main", True)
            rationale = f"Reason é{number}. " * (900 if number % 40 == 7 else 8)
            history = (Event("2026-01-01T00:00:00.000Z", "recorded"),)
            decision = Decision(
                number + 1, f"{number:032x}", f"Rule {number}", rationale, history=history, anchors=(anchor,)
            )
            local.save(db, decision)
            local.keep_code(db, {anchor: "def f(): ..."})
    return stored(path)


def stored(path):
    with closing(open_durable(path)) as db:
        assert not db.integrity_problems()
        return [entry.decision for entry in local.read_stored(db)]


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def overwrite(path, offset, data):
    with path.open("r+b") as stream:
        stream.seek(offset)
        stream.write(data)


def root_page(path, name):
    return (sql(path, f"SELECT rootpage FROM sqlite_master WHERE name = '{name}'")[0][0] - 1) * PAGE


def state_file(project):
    return project.root / ".git/cadre/state.db"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state.db"


@pytest.mark.parametrize("version", list(migrations())[:-1])
def test_each_older_format_is_backed_up_and_upgraded(tmp_path, path, version):
    (older := tmp_path / "older").mkdir()
    for target in range(1, version + 1):
        shutil.copy(migrations()[target], older)
    with closing(open_durable(path, older)) as db:
        db.run("INSERT INTO approvals VALUES ('project', 'kept', '')")
    backup = tmp_path / f"state.db.v{version}.bak"
    backup.write_text("left by a crash")
    with closing(open_durable(path)) as db:
        assert format_version(db) == max(migrations())
    assert sql(backup, "PRAGMA user_version") == [(version,)]
    assert (
        sql(path, "SELECT subject FROM approvals")
        == sql(backup, "SELECT subject FROM approvals")
        == [("kept",)]
    )


def test_a_failed_migration_changes_nothing(tmp_path, path):
    before = fill(path, 3)
    newer = shutil.copytree(migrations()[1].parent, tmp_path / "newer")
    (newer / "0999_bad.sql").write_text("DELETE FROM decisions;\nNONSENSE;\n")
    with pytest.raises(CadreError):
        open_durable(path, newer)
    assert stored(path) == before


def test_a_newer_format_is_refused_and_untouched(project):
    project.ask("cf_log_decision", title="Kept", rationale="Why")
    sql(path := state_file(project), "PRAGMA user_version = 99")
    before = path.read_bytes()
    assert "upgrade cadre-fabric" in project.call("cf_log_decision", title="New", rationale="Why").text
    with pytest.raises(CadreError, match="format 99"):
        salvage(path)
    assert path.read_bytes() == before


HARMLESS = {
    "header": lambda path: overwrite(path, 0, b"garbage " * 12),
    "schema": lambda path: overwrite(path, 100, b"\xff" * 3000),
    "table root": lambda path: overwrite(path, root_page(path, "decisions"), b"\xff" * PAGE),
    "index": lambda path: overwrite(path, root_page(path, "decision_anchors_by_path"), b"\xff" * PAGE),
    "anchors dropped": lambda path: sql(path, "DROP TABLE decision_anchors"),
    "other table dropped": lambda path: sql(path, "DROP TABLE budgets"),
}


@pytest.mark.parametrize("damage", HARMLESS)
def test_salvage_keeps_every_decision_whose_bytes_survive(path, damage):
    before = fill(path)
    open_state(path).close()
    HARMLESS[damage](path)
    damaged = path.read_bytes()
    result = salvage(path)
    assert (stored(path), result.decisions, result.lost) == (before, len(before), [])
    assert result.damaged_copy.read_bytes() == damaged
    with closing(open_durable(path)) as db:
        assert db.value("PRAGMA journal_mode") == "wal"


@pytest.mark.parametrize("seed", range(6))
def test_salvage_restores_each_decision_after_random_damage(path, seed):
    before = fill(path)
    open_state(path).close()
    chance, pages = random.Random(seed), path.stat().st_size // PAGE
    if seed % 3:
        for page in chance.sample(range(pages), 8):
            overwrite(path, page * PAGE, chance.randbytes(PAGE))
    else:
        os.truncate(path, chance.randrange(pages // 2, pages) * PAGE + 77)
    result = salvage(path)
    assert stored(path) == before and (result.decisions, result.lost) == (len(before), [])


def test_salvage_names_what_it_lost_and_reuses_no_id(project):
    for title in ("First", "Second", "Third"):
        project.ask("cf_log_decision", title=title, rationale="Why")
    path = state_file(project)
    path.write_bytes(path.read_bytes().replace(b"Third", b"\xff" * 5))
    path.with_name("decisions-copy.db").unlink()
    assert "saved 2 decisions, lost 1 (#3" in str(salvage(path))
    assert project.ask("cf_log_decision", title="Fourth", rationale="Why").data["id"] == 4


def test_salvage_reads_the_log_of_a_process_that_was_killed(tmp_path, path):
    fill(path, 3)
    (crashed := tmp_path / "crashed").mkdir()
    with closing(open_durable(path)) as db:
        local.save(db, local.read_stored(db)[0].decision._replace(title="Only in the log"))
        for name in ("state.db", "state.db-wal"):
            shutil.copy(tmp_path / name, crashed)
    salvage(crashed / "state.db")
    assert stored(crashed / "state.db") == stored(path)


def test_salvage_of_pure_garbage_starts_afresh_and_says_so(path):
    path.write_bytes(b"not a database" * 999)
    assert "Rows may be missing from: " in str(first := salvage(path))
    assert stored(path) == []
    path.write_bytes(b"again" * 999)
    assert salvage(path).damaged_copy != first.damaged_copy


def writer(project, name, count):
    command = [sys.executable, "-P", "-c", WRITER, name, str(count)]
    return subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE, text=True)


def test_eight_writers_lose_nothing_while_commits_land(project):
    project.commit({"a.txt": "0"})
    writers = [writer(project, f"writer{number}", 6) for number in range(8)]
    while any(each.poll() is None for each in writers):
        project.commit({"a.txt": str(time.time())})
        time.sleep(0.3)
    acknowledged = [title for each in writers for title in each.communicate()[0].split()]
    assert len(acknowledged) == 48
    assert sorted(each.title for each in stored(state_file(project))) == sorted(acknowledged)


def test_kills_at_random_moments_lose_nothing_acknowledged(project):
    chance, acknowledged = random.Random(1), set()
    for number in range(4):
        with writer(project, f"round{number}", 10_000) as process:
            acknowledged.add(process.stdout.readline().strip())
            time.sleep(chance.random() / 10)
            process.kill()
            acknowledged.update(line.strip() for line in process.stdout if line.endswith("\n"))
        assert acknowledged <= {each.title for each in stored(state_file(project))}


def test_a_write_past_the_disks_room_fails_clearly_and_loses_nothing(project):
    project.ask("cf_log_decision", title="Kept", rationale="Why")
    words = " ".join(f"w{number}x" for number in range(3000))
    done = subprocess.run(
        [*CF, "decision", "add", "Too much", words],
        cwd=project.root,
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)),
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert "disk" in done.stderr
    assert "Traceback" not in done.stderr
    assert [each.title for each in stored(state_file(project))] == ["Kept"]


def test_a_full_database_says_so(path):
    (first,) = fill(path, 1)
    with closing(open_durable(path)) as db:
        db.run("PRAGMA max_page_count = 1")
        with pytest.raises(CadreError, match="disk is full"):
            local.save(db, first._replace(id=2, uid="new", rationale="long " * 40_000))
    assert stored(path) == [first]
