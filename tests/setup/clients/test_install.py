import json
import sys
import tomllib

import pytest

from cadre.base.text import tokens
from cadre.git.repo import Repo
from cadre.setup.clients import agent_hooks, jsonc, parts, placement, rules
from cadre.setup.clients.install import install, uninstall
from cadre.setup.clients.receipt import Receipt
from cadre.setup.clients.table import CLIENTS, NAMES
from snapshots import snapshot
from support import Project

ROWS = {client.name: client for client in CLIENTS if not client.user_folder}
OTHER = '"other": {"command": "node", "env": {"HINT": "kept-private"}}'
THEIR_FILES = {
    ".mcp.json": f'{{"mcpServers": {{{OTHER}}}}}',
    ".vscode/mcp.json": f'\ufeff// mine\r\n{{\r\n\t"servers": {{ // é\r\n\t\t{OTHER}, /* x */\r\n\t}},\r\n}}',
    ".cursor/mcp.json": f'{{\n  "mcpServers": {{\n    {OTHER}\n  }}\n}}\n'.encode("utf-16"),
    ".gemini/settings.json": '{\n    // mine\n    "theme": "dark"\n}\n',
    ".qwen/settings.json": "",
    ".codex/config.toml": '# mine\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "node" # why\n\n# ui\n[tui]\na = 1',
    ".claude/settings.local.json": '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say"}]}]}}',
    "CLAUDE.md": "# Règles générales\r\n\r\nÉvitez les dépendances déjà présentes.".encode("cp1252"),
    "AGENTS.md": "# Rules\n\n\n",
}


@pytest.fixture
def repo(project):
    return Repo.discover(project.root)


def text(project, name):
    return (project.root / name).read_text()


@pytest.mark.parametrize("theirs", [{}, THEIR_FILES], ids=["new", "merged"])
def test_every_client_is_set_up_once_and_undone_to_the_byte(project, repo, home, theirs):
    project.write(theirs)
    before = snapshot(project.root), snapshot(home), snapshot(repo.git_dir)
    preview = install(repo, NAMES, dry_run=True)
    assert (snapshot(project.root), snapshot(home), snapshot(repo.git_dir)) == before
    outcome = install(repo, NAMES)
    assert outcome.problems == [] and outcome.changes == preview.changes
    for client in CLIENTS:
        (change,) = [
            change for change in outcome.changes if change.name == placement.config_file(client, repo).name
        ]
        entry = placement.server_entry(client, repo).read(change.after)
        assert entry["command"] == sys.executable and entry["args"][-1] == "serve"
        assert (str(repo.root) in entry["args"]) != client.starts_in_project
    assert "kept-private" not in Receipt.path(repo).read_text()
    after = snapshot(project.root), snapshot(home)
    assert install(repo, NAMES).changes == [] and (snapshot(project.root), snapshot(home)) == after
    assert uninstall(repo).problems == []
    assert (snapshot(project.root), snapshot(home), snapshot(repo.git_dir)) == before


def test_a_merge_follows_the_files_own_style(project, repo):
    project.write(THEIR_FILES)
    install(repo, ["vscode", "claude", "codex"])
    data = (project.root / ".vscode/mcp.json").read_bytes()
    assert data.startswith(
        '\ufeff// mine\r\n{\r\n\t"servers": { // é\r\n\t\t"cadre": {\r\n\t\t\t"type"'.encode()
    )
    assert data.count(b"\n") == data.count(b"\r\n")
    assert list(json.loads(text(project, ".mcp.json"))["mcpServers"]) == ["cadre", "other"]
    assert set(tomllib.loads(text(project, ".codex/config.toml"))["mcp_servers"]) == {"cadre", "other"}
    assert len(json.loads(text(project, ".claude/settings.local.json"))["hooks"]["Stop"]) == 2


@pytest.mark.parametrize("receipt", [True, False])
def test_after_the_users_edits_only_our_part_goes(project, repo, receipt):
    theirs = {name: content for name, content in THEIR_FILES.items() if isinstance(content, str) and content}
    project.write(theirs)
    install(repo, ["all"])
    edits = {name: "\n# later\n" if name.endswith((".md", ".toml")) else "\n\n" for name in theirs}
    project.write({name: (project.root / name).read_bytes() + edit.encode() for name, edit in edits.items()})
    project.write({"GEMINI.md": text(project, "GEMINI.md") + "Mine\n"})
    if not receipt:
        Receipt.path(repo).write_text("{")
    assert uninstall(repo).problems == []
    for name in theirs:
        assert "cadre" not in text(project, name)
        assert text(project, name).split() == (theirs[name] + edits[name]).split()
    assert text(project, "GEMINI.md") == "Mine\n"
    assert not list(project.root.rglob("SKILL.md"))


@pytest.mark.parametrize(
    ("client", "content"),
    [
        ("claude", '{"mcpServers": {"other": {'),
        ("claude", "[]"),
        ("claude", '{"mcpServers": []}'),
        ("claude", "{} /* open"),
        ("claude", "[" * 100_000),
        ("claude", b"\x00\x01\x02\xff" * 20),
        ("claude", " " * (2 << 20)),
        ("codex", "[mcp_servers\n"),
        ("codex", "mcp_servers = 1\n"),
    ],
    ids=range(9),
)
def test_a_broken_file_is_left_untouched_and_others_go_ahead(project, repo, client, content):
    name = ROWS[client].config
    project.write({name: content})
    before = (project.root / name).read_bytes()
    outcome = install(repo, [client, "vscode"])
    (problem,) = outcome.problems
    assert f"{name} untouched" in problem and "\n" not in problem
    assert [done.name for done in outcome.clients] == ["vscode"]
    assert not (project.root / ROWS[client].rule).exists()
    assert uninstall(repo).problems == [] and (project.root / name).read_bytes() == before


@pytest.mark.parametrize(
    "content",
    [
        'mcp_servers = { other = { command = "node" } }\n',
        'mcp_servers.other.command = "node"\n[tui]\na = 1\n',
    ],
)
def test_toml_in_other_spellings(project, repo, content):
    project.write({".codex/config.toml": content})
    assert install(repo, ["codex"]).problems == []
    merged = tomllib.loads(text(project, ".codex/config.toml"))
    assert merged["mcp_servers"].pop("cadre")["command"] == sys.executable and merged == tomllib.loads(
        content
    )
    Receipt.path(repo).unlink()
    uninstall(repo)
    assert tomllib.loads(text(project, ".codex/config.toml")) == merged


def test_a_new_installation_renews_the_command_and_keeps_the_users_options(project, repo, monkeypatch):
    entry = {
        "command": "/old/python",
        "args": ["-P", "-m", "cadre", "serve", "--tools", "all"],
        "env": {"A": "1"},
    }
    project.write({".mcp.json": json.dumps({"mcpServers": {"cadre": entry}})})
    before = snapshot(project.root)
    for python in "/new/python", "/newer/python":
        monkeypatch.setattr(parts, "PROGRAM", (python, "-P", "-m", "cadre"))
        monkeypatch.setattr(agent_hooks, "PROGRAM", (python, "-P", "-m", "cadre"))
        install(repo, ["claude"])
        assert jsonc.get(text(project, ".mcp.json"), ("mcpServers", "cadre")) == entry | {"command": python}
        assert text(project, ".claude/settings.local.json").count(f"{python} -P") == 6
    uninstall(repo)
    assert snapshot(project.root) == before


def test_the_users_own_server_of_our_name_is_kept(project, repo):
    own = '{"mcpServers": {"cadre": {"command": "uvx", "args": ["cadre-fabric"]}}}'
    project.write({".mcp.json": own})
    assert "Kept your own" in install(repo, ["claude"]).notes[0]
    uninstall(repo)
    assert text(project, ".mcp.json") == own


def test_user_level_files_need_a_name_or_an_installed_client(project, repo, home, tmp_path):
    before = snapshot(home)
    assert len(install(repo, ["all"]).notes) == 1 and snapshot(home) == before
    (home / ".codeium" / "windsurf").mkdir(parents=True)
    namesake = Repo.discover(Project.create(tmp_path / "elsewhere" / project.root.name).root)
    install(repo, ["all"])
    install(namesake, ["windsurf"])
    uninstall(repo)
    (entry,) = json.loads((home / ".codeium/windsurf/mcp_config.json").read_text())["mcpServers"].values()
    assert str(namesake.root) in entry["args"]


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("CLAUDE.md", "../outside/notes"),
        (".claude", "../outside"),
        (".mcp.json", "../outside/new"),
        ("CLAUDE.md", ".git/config"),
    ],
)
def test_a_symlink_never_leads_a_write_out_of_the_projects_files(project, repo, tmp_path, name, target):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "notes").write_text("mine")
    (project.root / name).symlink_to(target)
    before = snapshot(tmp_path / "outside"), (repo.git_dir / "config").read_bytes()
    assert "symlink" in install(repo, ["claude"]).problems[0]
    assert (snapshot(tmp_path / "outside"), (repo.git_dir / "config").read_bytes()) == before


def test_files_shared_by_symlink_get_our_part_once(project, repo):
    project.write({"AGENTS.md": "# Rules\n", ".mcp.json": "{}", ".cursor/keep": ""})
    (project.root / ".mcp.json").chmod(0o600)
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    (project.root / ".cursor/mcp.json").symlink_to("../.mcp.json")
    before = snapshot(project.root)
    install(repo, ["all"])
    assert text(project, "AGENTS.md").count("cf_query") == 1 and install(repo, ["all"]).changes == []
    uninstall(repo)
    assert snapshot(project.root) == before


@pytest.mark.parametrize(
    ("client", "theirs", "place"),
    [
        ("claude", {"AGENTS.md": "Mine"}, ".claude/rules/cadre.md"),
        ("claude", {".claude/CLAUDE.md": "Mine"}, ".claude/CLAUDE.md"),
        ("codex", {"AGENTS.override.md": "Mine"}, "AGENTS.override.md"),
        ("windsurf", {".devin/rules/mine.md": "Mine"}, ".devin/rules/cadre.md"),
        ("qwen", {"QWEN.md": "Mine"}, "QWEN.md"),
        ("gemini", {".gemini/settings.json": '{"context": {"fileName": ["TEAM.md"]}}'}, "TEAM.md"),
    ],
)
def test_the_rule_goes_where_it_is_read_and_shadows_nothing(project, repo, client, theirs, place):
    project.write(theirs)
    before = snapshot(project.root)
    install(repo, [client])
    assert rules.always_on_rule() in text(project, place) and not (project.root / ROWS[client].rule).exists()
    uninstall(repo)
    assert snapshot(project.root) == before


def test_a_new_agents_file_points_to_the_users_claude_file(project, repo):
    project.write({"CLAUDE.md": "Mine"})
    install(repo, ["codex"])
    assert "follow CLAUDE.md" in text(project, "AGENTS.md")
    assert tokens.count(text(project, "AGENTS.md")) <= 200


def test_windsurf_gets_both_its_lists_and_all_leaves_the_users_alone(project, repo, home):
    install(repo, ["all"])
    assert "cadre" in json.loads(text(project, ".devin/mcp_config.json"))["mcpServers"]
    assert not (home / ".codeium").exists()
    install(repo, ["windsurf"])
    assert str(repo.root) in (home / ".codeium/windsurf/mcp_config.json").read_text()


def test_an_empty_list_of_the_users_stays(project, repo):
    project.write({".vscode/mcp.json": '{"servers": {}}'})
    install(repo, ["vscode"])
    project.write({".vscode/mcp.json": jsonc.put(text(project, ".vscode/mcp.json"), ("inputs",), [])})
    uninstall(repo)
    assert json.loads(text(project, ".vscode/mcp.json")) == {"servers": {}, "inputs": []}


@pytest.mark.parametrize(
    ("client", "content", "said"),
    [
        ("claude", "// mine\n{}", "while it holds comments."),
        ("claude", '\ufeff{"url": "http://a/*,}"}', ""),
        ("gemini", '\ufeff{"a": 1, /* b */}', "while it holds a trailing comma and a byte order mark."),
        ("vscode", '\ufeff{"a": 1, /* b */}', ""),
        ("qwen", '{"theme": "dark"}'.encode("utf-16"), "Save it as UTF-8."),
    ],
    ids=range(5),
)
def test_a_file_that_its_own_client_would_refuse_is_merged_with_a_note(project, repo, client, content, said):
    project.write({ROWS[client].config: content})
    outcome = install(repo, [client])
    assert outcome.problems == [] and outcome.changes[0].name == ROWS[client].config
    assert said in "".join(outcome.notes) and bool(outcome.notes) == bool(said)
