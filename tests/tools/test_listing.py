"""The tool list as a client sees it, and the ways to the tools that it leaves out."""

import json
import subprocess
import sys

import pytest

from cadre.base.text import tokens
from cadre.tools.registry import tool_names

LISTED = {"cf_query", "smart_read", "smart_search", "smart_shell", "cf_log_decision", "cf_call"}
CALLS = {
    "cf_capture": ({}, "files"),
    "build_index": ({"incremental": False}, "files"),
    "warm_cache": ({}, "files"),
    "cf_query": ({"query": "cart total"}, "sum(prices)"),
    "smart_context": ({"task": "cart total", "detail": "minimal"}, "cart.py"),
    "cf_drift": ({}, "mail.py"),
    "cf_health": ({}, "index"),
    "smart_doctor": ({"verifyIntegrity": True}, "index"),
    "smart_read": ({"filePath": "cart.py", "symbol": "total"}, "sum(prices)"),
    "smart_read_batch": ({"files": [{"path": "cart.py"}, {"path": "mail.py"}]}, "def send"),
    "smart_search": ({"query": "total"}, "cart.py"),
    "smart_code": ({"action": "callers", "symbol": "total"}, "test_cart.py"),
    "git_blame": ({"mode": "file", "filePath": "cart.py"}, "Test"),
    "smart_edit": (
        {"pattern": "sum", "replacement": "max", "files": ["cart.py"], "dryRun": True},
        "max(prices)",
    ),
    "cross_project": ({"mode": "discover"}, "No sibling"),
    "smart_shell": ({"command": "cat cart.py"}, "sum(prices)"),
    "smart_output": ({"action": "list"}, "cat cart.py"),
    "smart_test": ({"action": "affected", "files": ["cart.py"]}, "test_cart.py"),
    "smart_review": ({}, "mail.py"),
    "cf_log_decision": (
        {"title": "Prices are cents", "rationale": "No floats", "anchors": ["cart.py"]},
        "cents",
    ),
    "cf_decisions": ({"id": 1}, "No floats"),
    "smart_turn": ({"phase": "start", "userPrompt": "Add coupons to the cart"}, "coupons"),
    "smart_summary": ({"action": "update", "nextStep": "Round them"}, "Saved"),
    "smart_resume": ({}, "Round them"),
    "smart_status": ({"format": "compact"}, "Round them"),
    "global_memory": ({"action": "save", "content": "Prefer cents"}, "Saved"),
    "smart_playbook": ({"name": "ramp-up"}, "4 done"),
    "cf_call": ({"name": "smart_resume"}, "Round them"),
    "smart_metrics": ({"window": "24h"}, "smart_playbook"),
}


@pytest.fixture
def shop(project):
    project.commit(
        {
            "cart.py": "def total(prices):\n    return sum(prices)\n",
            "test_cart.py": "from cart import total\n\n\ndef test_total():\n    assert total([]) == 0\n",
            "mail.py": "def send(): ...\n",
        }
    )
    project.write({"mail.py": "def send(to): ...\n"})
    return project


@pytest.mark.anyio
@pytest.mark.parametrize("edits", [False, True])
async def test_the_default_list_and_the_instructions_take_few_tokens(project, monkeypatch, edits):
    monkeypatch.setenv("CF_ALLOW_EDITS", str(edits))
    async with project.client() as client:
        tools, instructions = (await client.list_tools()).tools, client.instructions
    sent = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
    assert {tool["name"] for tool in sent} == LISTED | ({"smart_edit", "smart_code"} if edits else set())
    assert tokens.count(json.dumps(sent, separators=(",", ":"))) + tokens.count(instructions) <= (
        2000 if edits else 1200
    )
    hints = {tool["name"]: tool["annotations"] for tool in sent}
    assert all(len(each) == 4 for each in hints.values())
    assert hints["cf_query"]["readOnlyHint"]
    assert hints["smart_shell"]["destructiveHint"]
    assert not hints["cf_call"]["destructiveHint"]


@pytest.mark.anyio
async def test_every_tool_answers_over_mcp_although_it_is_not_listed(shop, monkeypatch):
    assert sorted(CALLS) == tool_names()
    monkeypatch.setenv("CF_GLOBAL_MEMORY", "1")
    async with shop.client() as client:
        for name, (arguments, expected) in CALLS.items():
            result = await client.call_tool(name, arguments)
            assert not result.is_error, (name, result.content[0].text)
            assert expected in result.content[0].text, name


@pytest.mark.parametrize(
    ("query", "tool"),
    [
        ("review my diff", "smart_review"),
        ("who wrote this function", "git_blame"),
        ("read several files at once", "smart_read_batch"),
        ("search a sibling project", "cross_project"),
        ("how many tokens were saved", "smart_metrics"),
        ("remember a note for other projects", "global_memory"),
        ("list decisions", "cf_decisions"),
        ("rebuild the index", "build_index"),
        ("smart_turn", "smart_turn"),
    ],
)
def test_cf_call_finds_a_tool_and_gives_its_schema(project, query, tool):
    outcome = project.ask("cf_call", query=query)
    assert tool in outcome.data["tools"]
    schema = json.loads(outcome.text.partition(f"{tool}: ")[2].splitlines()[1])
    assert schema["type"] == "object"


def test_cf_call_lists_the_unlisted_tools_when_nothing_matches(project):
    assert set(project.ask("cf_call", query="zebra").data["tools"]) == set(tool_names()) - LISTED


def test_cf_call_gives_the_tools_own_reply_and_keeps_either_budget(shop):
    shop.commit({"long.txt": "".join(f"line {n}\n" for n in range(5000))})
    arguments = {"filePath": "long.txt", "mode": "full"}
    for inner in ({}, {"maxTokens": 300}, {"maxTokens": 12_000}):
        forwarded = shop.ask("cf_call", name="smart_read", arguments=arguments | inner)
        assert forwarded.text == shop.ask("smart_read", **arguments, **inner).text
    shared = shop.ask("cf_call", name="smart_read", arguments=arguments, max_tokens=300, budget_id="b")
    assert shared.tokens <= 300
    assert "startLine" in shared.text
    assert "filePath" in shop.call("cf_call", name="smart_read", arguments={"filePth": "x"}).text


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("smart_shell", {"command": "ls"}),
        ("smart_shell", {"command": "ls", "background": True}),
        ("smart_test", {"action": "run"}),
        ("smart_edit", {"pattern": "sum", "replacement": "max", "files": ["cart.py"], "dryRun": False}),
        ("smart_code", {"action": "rename", "symbol": "total", "newName": "x", "dryRun": False}),
        ("smart_playbook", {"name": "preflight-merge", "args": {"run": True}}),
    ],
)
def test_cf_call_never_edits_or_runs(shop, monkeypatch, name, arguments):
    monkeypatch.setenv("CF_ALLOW_EDITS", "1")
    assert "never edits or runs" in shop.call("cf_call", name=name, arguments=arguments).text
    assert shop.git("status", "--short") == "M mail.py"
    assert shop.ask("smart_output", action="list").data["total"] == 0


def test_listing_the_tools_loads_no_heavy_module():
    script = "import sys; from cadre.tools.listing import listing; listing('all', True); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    heavy = {"numpy", "jinja2", "jedi", "tiktoken", "pygit2", "yaml", "chardet", "cadre.features.shell.run"}
    assert "cadre.tools.catalog.cf_query" in loaded
    assert heavy.isdisjoint(loaded.split())


def test_smart_contexts_own_arguments_work(shop):
    shop.write({"cart.py": "def total(prices):\n    return max(prices)\n"})
    assert "cart.py::total: Test" in shop.ask("smart_review", includeBlame=True).text
    assert "max(prices)" in shop.ask("smart_context", task="cart total", intent="refactor").text
    assert len(shop.ask("smart_search", query="total", semanticLimit=1).data["files"]) == 1
    shop.ask("smart_turn", phase="start", prompt="Add coupons to the cart", verbosity="minimal")
    shop.ask("smart_summary", action="append", completed=[f"Step number {n} is done" for n in range(45)])
    assert "Step number 0 " not in shop.ask("smart_resume").text
    assert "Step number 0 " in shop.ask("smart_resume", verbosity="full").text
    assert "maxCallers: no effect here" in shop.ask("smart_review", maxCallers=3).text
