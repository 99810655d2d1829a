"""The server as a subprocess. Starting one is dear, so each test follows a whole conversation."""

import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import anyio
import pytest

from cadre.base.text import tokens
from support import CF, Project, node_package, unnumbered

CODE = "def settle_invoice():\n    return 1\n"
SPINE = {"cf_query", "smart_read", "smart_search", "cf_log_decision"}
DECISION = {"title": "Settle each invoice once", "rationale": "Banks retry."}


@pytest.mark.anyio
async def test_the_python_client(project):
    project.commit({"pay.py": CODE} | {f"notes/{number}.txt": "filler\n" for number in range(30)})
    index = project.root / ".git" / "cadre" / "index.db"
    progress = []

    async def on_progress(done, total, message):
        progress.append((message, total))

    async with project.client() as client:

        async def ask(query):
            result = await client.call_tool("cf_query", {"query": query}, progress_callback=on_progress)
            assert not result.is_error and result.structured_content is None and len(result.content) == 1
            return result.content[0].text

        assert {tool.name for tool in (await client.list_tools()).tools} >= SPINE
        assert not index.exists(), "the tool list waits for no capture"
        assert CODE in unnumbered(await ask("settle_invoice"))
        assert progress[0] == ("Capturing", 31)

        older = index.read_bytes()
        project.commit({"pay.py": CODE.replace("1", "2")})
        project.ask("build_index", incremental=False)
        assert "return 2" in await ask("settle_invoice")
        index.write_bytes(older)
        assert "return 2" in await ask("settle_invoice")
        index.write_bytes(b"not a database" * 999)
        assert (await ask("settle_invoice")).startswith("Warning: The index was corrupt")

        assert not (await client.call_tool("cf_log_decision", DECISION)).is_error
        assert "Banks retry." in await ask("settle invoice")
        assert (await client.call_tool("cf_health")).structured_content["healthy"]
        project.write({f"notes/{number}.txt": "other\n" for number in range(30)})
        drift = (await client.call_tool("cf_drift", {"max_tokens": 300})).structured_content
        assert drift["severity"] == "HIGH" and tokens.count(json.dumps(drift)) <= 300
        refused = await client.call_tool("cf_query", {"qeury": "x"})
        assert refused.is_error and "Use query." in refused.content[0].text


def test_the_typescript_client(project):
    node_package("@modelcontextprotocol/sdk")
    commit = project.commit({"pay.py": CODE})
    calls = [
        {"name": "cf_capture"},
        {"name": "cf_log_decision", "arguments": DECISION},
        {"name": "cf_query", "arguments": {"query": "settle invoice"}},
        {"name": "cf_drift"},
        {"name": "cf_health"},
        {"name": "cf_query", "arguments": {"query": ""}},
    ]
    script = Path(__file__).parent.parent / "node" / "mcp_client.mjs"
    plan = json.dumps({"command": [*CF, "serve"], "cwd": str(project.root), "calls": calls})
    seen = json.loads(subprocess.run(["node", script, plan], stdout=subprocess.PIPE, check=True).stdout)
    capture, _, query, drift, health, _ = seen["results"]
    assert set(seen["tools"]) >= SPINE and not seen["errors"]
    assert [result["isError"] for result in seen["results"]] == [False] * 5 + [True]
    assert capture["structuredContent"]["commit"] == commit
    assert CODE in unnumbered(query["content"][0]["text"]) and "Banks retry." in query["content"][0]["text"]
    assert drift["structuredContent"]["drift_score"] == 0 and health["structuredContent"]["healthy"]


def test_a_bare_cf_outside_a_repository_speaks_only_protocol_and_explains_each_fix(tmp_path):
    with subprocess.Popen(CF, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def send(**message):
            server.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
            server.stdin.flush()

        def request(method, **params):
            send(id=1, method=method, params=params)
            return json.loads(server.stdout.readline())["result"]

        def call(name, **arguments):
            return request("tools/call", name=name, arguments=arguments)["content"][0]["text"]

        client = {"name": "test", "version": "1"}
        hello = request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        assert hello["serverInfo"]["name"] == "cadre-fabric"
        send(method="notifications/initialized")
        assert request("tools/list")["tools"]
        assert "Run `git init`" in call("cf_query", query="settle_invoice")

        project = Project.create(tmp_path)
        project.commit({"pay.py": CODE})
        project.write({".git/cadre/state.db": b"not a database" * 999})
        assert "cf doctor --repair" in call("cf_log_decision", **DECISION)
        assert "cf doctor --repair" in call("cf_query", query="settle_invoice")
        project.write({".git/cadre/state.db": None})
        assert CODE in unnumbered(call("cf_query", query="settle_invoice"))
        server.stdin.close()
        assert server.stdout.read() == b"" and server.wait() == 0


@pytest.mark.anyio
async def test_in_20000_files_tools_are_listed_before_any_capture_and_a_query_reports_progress(project):
    project.commit({f"{n % 200}/{n}.txt": "filler\n" for n in range(19_999)} | {"pay.py": CODE})
    totals = []

    async def on_progress(done, total, message):
        totals.append(total)

    async with project.client() as client:
        assert {tool.name for tool in (await client.list_tools()).tools} >= SPINE
        assert not (project.root / ".git" / "cadre" / "index.db").exists()
        result = await client.call_tool(
            "cf_query", {"query": "settle_invoice"}, progress_callback=on_progress
        )
    assert CODE in unnumbered(result.content[0].text) and 20_000 in totals


@pytest.mark.anyio
async def test_eight_servers_lose_no_decision_while_commits_land_and_a_writer_holds_the_lock_for_10_s(
    project,
):
    project.commit({"pay.py": CODE})
    project.ask("cf_log_decision", **DECISION)
    results = []

    async def decide(number, *, task_status):
        async with project.client() as client:
            task_status.started()
            await locked.wait()
            results.append(await client.call_tool("cf_log_decision", DECISION | {"title": f"Rule {number}"}))

    locked = anyio.Event()
    async with anyio.create_task_group() as group:
        for number in range(8):
            await group.start(decide, number)
        with closing(sqlite3.connect(project.root / ".git/cadre/state.db", isolation_level=None)) as holder:
            holder.execute("BEGIN IMMEDIATE")
            locked.set()
            for number in range(2, 4):
                await anyio.sleep(5)
                project.commit({"pay.py": CODE.replace("1", str(number))})
                assert f"return {number}" in project.ask("cf_query", query="settle_invoice").text
    assert [result.is_error for result in results] == [False] * 8
    assert len(project.cf_json("decision", "list")["decisions"]) == 9
