"""What differs from client to client: its folder, its patience, and how much it shows."""

import os

import pytest
from mcp import Client, StdioServerParameters, types

from cadre.setup.clients.table import claude_desktop_folder
from cadre.tools import gateway
from cadre.workspace.caller import Caller, Limits
from support import CF, Project, unnumbered

LONG = "".join(f"def settle_invoice_number_{n}(amount):\n    return amount * {n}\n" for n in range(1500))
WAITING = """import os, time


def test_waits():
    while not os.path.exists("go"):
        time.sleep(0.05)
    assert 1 + 1 == 3
"""


def connected(folder, name="other"):
    server = StdioServerParameters(command=CF[0], args=[*CF[1:], "serve"], cwd=folder, env=dict(os.environ))
    return Client(server, client_info=types.Implementation(name=name, version="1"))


@pytest.mark.anyio
async def test_a_server_above_several_repositories_serves_each(tmp_path):
    for name in ("api", "apps/web"):
        Project.create(tmp_path / "all" / name).commit({"main.py": f"def start():\n    return '{name}'\n"})
    Project.create(tmp_path / "outside").commit({"main.py": "def start(): ...\n"})
    (tmp_path / "all/link").symlink_to(tmp_path / "outside")
    async with connected(tmp_path / "all") as client:
        for tool in (await client.list_tools()).tools:
            assert tool.input_schema["properties"]["repo"]["enum"] == ["api", "apps/web"]
        for name in ("api", "apps/web"):
            assert (
                f"'{name}'"
                in (await client.call_tool("cf_query", {"query": "start", "repo": name})).content[0].text
            )
        for wrong in ({}, {"repo": "../outside"}, {"repo": "link"}):
            refused = await client.call_tool("cf_query", {"query": "start"} | wrong)
            assert refused.is_error and "api, apps/web" in refused.content[0].text


@pytest.mark.anyio
async def test_a_long_reply_reaches_claude_code_whole_and_is_fitted_for_gemini(project):
    project.commit({"long.py": LONG})
    asked = {"filePath": "long.py:1-3000", "maxTokens": 40_000}
    async with connected(project.root, "claude-code") as client:
        (limit,) = {tool.meta["anthropic/maxResultSizeChars"] for tool in (await client.list_tools()).tools}
        text = (await client.call_tool("smart_read", asked)).content[0].text
        assert LONG in unnumbered(text) and len(text) < limit
    async with connected(project.root, "gemini-cli-mcp-client") as client:
        text = (await client.call_tool("smart_read", asked)).content[0].text
        assert 30_000 < len(text) < 40_000 and "that this client shows" in text and "[cut; the rest" in text


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("smart_shell", {"command": "python -m pytest -q -p no:cacheprovider"}),
        ("smart_test", {"action": "run", "files": ["test_slow.py"]}),
    ],
)
def test_a_run_that_outlasts_the_clients_patience_goes_on_and_is_waited_for(project, tool, arguments):
    project.commit({"test_slow.py": WAITING})
    hurried = Caller(project.root, "mcp", limits=Limits(seconds=0.2))
    handle = gateway.call(tool, arguments, hurried).data["output_id"]
    assert gateway.call("smart_output", {"action": "wait", "id": handle}, hurried).data["state"] == "running"
    project.write({"go": ""})
    ended = project.ask("smart_output", action="wait", id=handle)
    assert ended.data["exit_code"] == 1 and "assert (1 + 1) == 3" in ended.text


def test_a_run_that_went_to_the_background_can_be_cancelled(project):
    project.commit({"test_slow.py": WAITING})
    hurried = Caller(project.root, "mcp", limits=Limits(seconds=0.2))
    handle = gateway.call("smart_shell", {"command": "python -m pytest"}, hurried).data["output_id"]
    assert project.ask("smart_output", action="cancel", id=handle).data["state"] == "cancelled"


def test_claude_desktops_folder_on_macos_and_windows(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "xdg"))
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    assert claude_desktop_folder("darwin").parts[-3:] == ("Library", "Application Support", "Claude")
    (packaged := tmp_path / "Packages/Claude_abc/LocalCache/Roaming/Claude").mkdir(parents=True)
    assert claude_desktop_folder("win32") == packaged


@pytest.mark.parametrize(
    "words",
    [
        ["read", "long.py"],
        ["read", "long.py:1-3000"],
        ["read", "long.py", "--mode", "full"],
        ["read", "long.py", "long.py", "long.py", "long.py", "long.py"],
        ["search", "amount"],
        ["query", "--file", "long.py", "settle"],
        ["run", "cat long.py"],
        ["code", "references", "settle_invoice_number_1"],
    ],
)
def test_advice_on_the_command_line_names_commands_and_flags(project, words):
    project.commit({"long.py": LONG})
    done = project.cf(words[0], "--max-tokens", 150, *words[1:])
    assert done.returncode == 0 and done.stdout, done.stderr
    assert not any(name in done.stdout for name in ("smart_", "maxTokens", "mode=", "startLine", "symbol="))


def test_a_users_text_keeps_the_names_of_our_tools(project):
    project.commit({"a.py": "smart_read = dict(maxTokens=1, mode=range)\n"})
    assert "smart_read = dict(maxTokens=1, mode=range)" in project.cf("read", "a.py").stdout
