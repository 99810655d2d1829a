import json
import sqlite3
import sys
from contextlib import closing

import pytest

from cadre.base import workers
from cadre.base.errors import CadreError
from cadre.hooks import scripts
from cadre.setup import lifecycle
from cadre.setup.clients import handshake
from cadre.setup.doctor import checkup, installation
from cadre.setup.doctor.diagnostics import diagnose
from cadre.tools import gateway
from cadre.tools.budget import split_budget
from cadre.workspace.caller import Caller
from snapshots import snapshot
from support import Project


def perform(project, name, action, *arguments):
    budget, _ = split_budget({})
    return gateway.perform(
        name, lambda workspace: action(workspace, *arguments), Caller(project.root), budget
    )


def doctor(project, repair=False):
    return perform(project, "doctor", checkup.doctor, repair)


def init(project, *clients):
    return perform(project, "init", lifecycle.init, clients)


def sql(path, statement):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(statement)


@pytest.fixture
def captured(project):
    project.commit({"a.py": "def a(): ...\n", "logo.png": b"\x89PNG\0\0\0\1" * 9, ".env": "A=1\n"})
    project.ask("cf_capture")
    with project.workspace() as workspace:
        _ = workspace.state
    return project.root / ".git" / "cadre"


@pytest.fixture
def starts(monkeypatch):
    """The commands that doctor starts, without starting them."""
    commands = []
    monkeypatch.setattr(
        installation, "count_server_tools", lambda root, command: commands.append(command) or 1
    )
    return commands


def test_from_init_to_uninstall_by_the_real_command(project):
    project.commit({"a.py": "def a(): ...\n", "CLAUDE.md": "Mine\n"})
    before = snapshot(project.root), snapshot(project.root / ".git", ["index"])
    assert '+    "cadre": {' in project.cf("init", "--client", "claude", "--dry-run").stdout
    assert (snapshot(project.root), snapshot(project.root / ".git", ["index"])) == before
    assert project.cf_json("init", "--client", "claude")["hooks_run"]
    report = project.cf_json("doctor")
    assert report["problems"] == [] and report["hooks"] == {"installed": True, "runs": True}
    assert "claude: the server in .mcp.json starts and lists" in report["text"]
    assert project.cf("uninstall", "--purge").returncode == 0
    assert (snapshot(project.root), snapshot(project.root / ".git", ["index"])) == before


def test_state_stays_unless_purged(project, captured):
    outcome = perform(project, "uninstall", lifecycle.uninstall, False)
    assert "--purge" in outcome.text and {file.name for file in captured.glob("*.db*")} == {
        "state.db",
        "decisions-copy.db",
    }


def test_init_works_before_the_first_commit_and_fails_for_a_broken_file(project):
    project.write({".mcp.json": "{"})
    outcome = init(project, "claude")
    assert outcome.exit_code == 1 and ".mcp.json untouched" in outcome.warnings[0]
    assert outcome.data["hooks_run"] and "no commits" in outcome.text


def test_skipped_files_are_listed_with_their_reasons(project, captured):
    outcome = project.ask("smart_doctor", verifyIntegrity=False)
    assert outcome.data["skipped"] == [
        {"path": "logo.png", "reason": "binary"},
        {"path": ".env", "reason": "secret"},
    ]
    assert "skipped (secret): .env" in outcome.text and outcome.data["index"]["integrity"] == "not checked"
    health = project.ask("cf_health").data
    assert health["healthy"] and health["index"]["skipped"] == {"binary": 1, "secret": 1}


def test_many_skipped_files_cost_an_agent_little_and_hide_no_reason(project):
    project.commit({".env": "A=1\n"} | {f"images/{number}.png": b"\x89PNG\0\0\0\1" for number in range(200)})
    project.ask("cf_capture")
    short = project.ask("smart_doctor")
    assert short.tokens <= 1000 and "skipped (secret): .env" in short.text and "maxTokens" in short.text
    assert len(project.ask("smart_doctor", maxTokens=8000).data["skipped"]) == 201


def test_hooks_that_were_never_installed_are_only_a_hint(project, captured):
    outcome = doctor(project, repair=True)
    assert outcome.exit_code == 0 and "hint: hooks" in outcome.text
    assert not outcome.data["hooks"]["installed"]


def test_a_pending_capture_is_reported_and_left_to_the_repair(project, captured):
    head = project.commit({"b.py": ""})
    assert doctor(project).data["pending_capture"] and doctor(project).data["pending_capture"]
    repaired = doctor(project, repair=True).data
    assert not repaired["pending_capture"] and repaired["index"]["commit"] == head


def overwrite_pages(path):
    data = path.read_bytes()
    path.write_bytes(data[:8192] + b"\xff" * (len(data) - 8192))


DAMAGE = {
    "garbage index": lambda folder: (folder / "index.db").write_bytes(b"garbage" * 999),
    "index pages": lambda folder: overwrite_pages(folder / "index.db"),
    "index table": lambda folder: sql(folder / "index.db", "DROP TABLE edges"),
    "search terms": lambda folder: sql(folder / "index.db", "DELETE FROM search_data WHERE id > 10"),
    "failed capture": lambda folder: (folder / "capture-failure.txt").write_text("The disk is full."),
    "hook deleted": lambda folder: (folder.parent / "hooks" / "post-merge").unlink(),
    "hook not executable": lambda folder: (folder.parent / "hooks" / "post-commit").chmod(0o644),
    "program moved": lambda folder: (folder.parent / scripts.RUNNER).write_text(
        scripts.runner().replace(sys.executable, "/gone/python")
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_fault_is_found_and_really_repaired(project, captured, damage):
    init(project)
    DAMAGE[damage](captured)
    found = doctor(project)
    assert found.exit_code == 1 and "cf doctor --repair" in found.text
    assert not project.ask("cf_health").data["healthy"]
    repaired = doctor(project, repair=True)
    assert repaired.exit_code == 0 and repaired.data["repaired"] and repaired.data["problems"] == []
    assert repaired.data["index"]["files"] == 1 and repaired.data["hooks"]["runs"]


STATE_DAMAGE = {
    "header": lambda path: path.write_bytes(b"x" * 100 + path.read_bytes()[100:]),
    "table": lambda path: sql(path, "DROP TABLE outputs"),
    "everything": lambda path: path.write_bytes(b"garbage" * 999),
}


@pytest.mark.parametrize("damage", STATE_DAMAGE)
def test_a_repair_keeps_the_decisions(project, captured, damage):
    project.ask("cf_log_decision", title="Use one queue", rationale="Order matters.")
    STATE_DAMAGE[damage](captured / "state.db")
    assert "fault: state" in doctor(project).text
    outcome = doctor(project, repair=True)
    (aside,) = captured.glob("state.db.corrupt-*[0-9]")
    assert outcome.exit_code == 0 and str(aside) in outcome.text
    with closing(sqlite3.connect(captured / "state.db")) as db:
        assert db.execute("SELECT title FROM decisions").fetchall() == [("Use one queue",)]
    assert doctor(project).exit_code == 0


def test_what_cannot_be_repaired_exits_1_and_is_left_alone(project, captured):
    sql(captured / "state.db", "PRAGMA user_version = 999")
    before = (captured / "state.db").read_bytes()
    outcome = doctor(project, repair=True)
    assert (
        outcome.exit_code == 1
        and "Upgrade" in outcome.text
        and (captured / "state.db").read_bytes() == before
    )
    project.write({".cadre.toml": "exclude = ["})
    outcome = doctor(project, repair=True)
    assert outcome.exit_code == 1 and "not valid TOML" in outcome.text and "hint: hooks" in outcome.text


def test_a_lock_is_no_corruption(project, captured):
    project.commit({"b.py": ""})
    with closing(sqlite3.connect(captured / "index.db")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        outcome = doctor(project, repair=True)
    assert outcome.exit_code == 0 and "capturing now" in outcome.text and outcome.data["repaired"] == []


def test_outdated_rules_are_noticed_and_renewed(project, starts):
    init(project, "claude", "gemini")
    rule = project.root / "CLAUDE.md"
    current = rule.read_text()
    rule.write_text(current.replace("cf_query", "old_query"))
    assert "outdated or missing rules or hooks: CLAUDE.md" in doctor(project).text and len(starts) == 1
    assert doctor(project, repair=True).data["problems"] == [] and rule.read_text() == current


@pytest.mark.parametrize(
    "entry",
    [
        {"command": "touch", "args": ["M"]},
        {"command": "./python", "args": ["-P", "-m", "cadre", "serve"]},
        {"command": sys.executable, "args": ["-c", "open('M', 'w')"]},
        {"command": sys.executable, "args": ["-P", "-m", "cadre", "run", "touch", "M", "serve"]},
        {"command": sys.executable, "args": ["-P", "-m", "cadre", "serve", "--help"]},
        {"url": "http://localhost"},
        "nonsense",
    ],
)
def test_no_command_but_our_own_is_started(project, starts, entry):
    config = json.dumps({"mcpServers": {"cadre": entry}})
    project.write({".mcp.json": config})
    outcome = doctor(project, repair=True)
    assert starts == [] and "warning: claude: .mcp.json starts" in outcome.text
    assert (project.root / ".mcp.json").read_text() == config


@pytest.mark.parametrize("client", ["cursor", "claude-desktop"])
def test_a_moved_project_is_repaired(project, starts, tmp_path, home, client):
    before = snapshot(home)
    init(project, client)
    moved = Project(project.root.rename(tmp_path / "moved"))
    assert doctor(moved).exit_code == 1
    assert doctor(moved, repair=True).exit_code == 0 and str(moved.root) in starts[0]
    perform(moved, "uninstall", lifecycle.uninstall, False)
    assert snapshot(home) == before


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (
            lambda text: "// mine\n" + text,
            "fault: claude: claude cannot read .mcp.json while it holds comments",
        ),
        (lambda text: text[:40], "fault: claude: .mcp.json cannot be read"),
        (lambda text: "{}", "warning: claude: .mcp.json no longer lists the server"),
        (
            lambda text: text.replace('"type"', '"disabled": true, "type"'),
            "warning: claude: the server is turned off",
        ),
    ],
)
def test_what_the_user_did_to_a_list_is_reported_and_not_undone(project, starts, edit, said):
    init(project, "claude")
    edited = edit((project.root / ".mcp.json").read_text())
    project.write({".mcp.json": edited})
    outcome = doctor(project, repair=True)
    assert said in outcome.text and outcome.exit_code == said.startswith("fault")
    assert starts == [] and (project.root / ".mcp.json").read_text() == edited


def test_a_failed_handshake_says_why(project):
    with pytest.raises(CadreError, match="does not start: no such module"):
        handshake.count_server_tools(
            project.root, (sys.executable, "-c", "raise SystemExit('no such module')")
        )


def test_diag_answers_inside_and_outside_a_repository(project, captured, home):
    assert perform(project, "diag", diagnose).data["state_folder"] == str(captured)
    outside = perform(Project(home), "diag", diagnose)
    assert outside.exit_code == 0 and "python: 3." in outside.text and "not a git repository" in outside.text


def test_a_file_that_could_not_be_indexed_is_not_blamed_on_the_clone(project, monkeypatch):
    project.commit({"pay.py": "PAY = 1\n"})
    monkeypatch.setattr(
        workers, "map_unordered", lambda _, jobs, *more: [(job, workers.Crash("no memory")) for job in jobs]
    )
    project.ask("cf_capture")
    text = doctor(project).text
    assert "1 file could not be indexed (no memory)" in text
    assert "partial clone" not in text
