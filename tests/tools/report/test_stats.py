import pytest

from cadre.base.text import tokens
from cadre.setup.clients.rules import always_on_rule
from cadre.tools import listing
from cadre.tools.report.baselines import CLIENT_TOKEN_LIMIT


def functions(count):
    body = "".join(f"    value = value * {n} + step\n" for n in range(12))
    return "".join(f"def step_{n}(value, step):\n{body}    return value\n\n\n" for n in range(count))


@pytest.fixture
def repo(project):
    project.commit({"long.py": functions(30), "huge.py": functions(300), "tiny.txt": "0123456789"})
    return project


def net(repo, tool):
    (row,) = repo.ask("smart_metrics", tool=tool).data["by_tool"]
    return row["net"]


def test_a_saving_is_the_baseline_less_the_reply_and_the_tool_list(repo):
    reply = repo.ask("smart_shell", command="cat long.py", maxTokens=500)
    stats = repo.ask("smart_metrics").data
    assert stats["baseline"] == pytest.approx(tokens.count(functions(30)), rel=0.02)
    assert stats["fixed"] == listing.cost(listing.listing(None, False)) + tokens.count(always_on_rule())
    assert stats["net"] == stats["baseline"] - reply.tokens - stats["fixed"]
    assert "sav" not in reply.text


def test_no_baseline_is_more_than_a_client_would_show(repo):
    repo.ask("smart_shell", command="cat huge.py")
    assert 0 < repo.ask("smart_metrics").data["baseline"] <= CLIENT_TOKEN_LIMIT < tokens.count(functions(300))


def test_a_tiny_output_and_failed_calls_are_no_saving(repo):
    repo.ask("smart_shell", command="cat tiny.txt")
    assert repo.call("smart_read", filePath="missing.py").error
    assert repo.call("smart_search", qeury="x").error
    assert net(repo, "smart_shell") <= 0
    assert net(repo, "smart_read") < 0
    assert net(repo, "smart_search") < 0
    assert repo.ask("smart_metrics").text.startswith("Net loss")


@pytest.mark.parametrize("how", ["excerpt", "raw"])
def test_an_output_that_is_fetched_again_in_full_is_a_loss(repo, how):
    repo.commit({"print_test.py": "def test_it():\n    print('\\n'.join(f'row {n}' for n in range(900)))\n"})
    command = "pytest -s print_test.py"
    handle = repo.ask("smart_shell", command=command).data["output_id"]
    assert net(repo, "smart_shell") > 0
    if how == "raw":
        repo.ask("smart_shell", command=command, raw=True)
    else:
        repo.ask("smart_output", action="excerpt", id=handle, startLine=1, endLine=1000)
    stats = repo.ask("smart_metrics").data
    assert sum(row["net"] for row in stats["by_tool"] if row["tool"] != "smart_metrics") < 0


def test_calls_are_counted_once_by_tool_task_and_workflow(repo):
    task = repo.ask("smart_turn", phase="start", prompt="Speed up the step functions").data["sessionId"]
    played = repo.ask("smart_playbook", name="doc-sync")
    repo.ask("cf_call", name="smart_status")
    stats = repo.ask("smart_metrics", sessionId=task).data
    assert {row["tool"] for row in stats["by_tool"]} == {"smart_turn", "smart_playbook", "smart_status"}
    assert [(row["task"], row["calls"]) for row in stats["by_task"]] == [(task, 3)]
    assert [(row["workflow"], row["tokens"]) for row in stats["by_workflow"]] == [("doc-sync", played.tokens)]
    assert stats["median_ms"] > 0
    assert repo.call("smart_metrics", sessionId="nope").error


def test_the_window_leaves_out_older_calls(repo):
    repo.ask("cf_capture")
    repo.cf("stats")
    with repo.workspace() as workspace:
        workspace.state.run("UPDATE usage SET at = at - 3 * 86400")
    calls = [
        repo.ask("smart_metrics", window=each, tool="cf_capture").data["calls"] for each in ("24h", "7d")
    ]
    assert calls == [0, 1]


@pytest.mark.anyio
async def test_a_session_that_never_calls_us_is_a_loss(repo):
    async with repo.client() as client:
        await client.list_tools()
    stats = repo.cf_json("stats")
    assert (stats["sessions"], stats["sessions_used"]) == (1, 0)
    assert stats["net"] == -stats["fixed"]
    assert stats["fixed"] == listing.cost(listing.listing(None, False)) + tokens.count(always_on_rule())
    assert "used in 0 of 1 server session" in stats["text"]


def test_a_read_claims_no_saving_since_an_agent_can_read_a_range_by_itself(repo):
    repo.ask("smart_read", filePath="huge.py", symbol="step_3")
    stats = repo.ask("smart_metrics")
    assert (stats.data["baseline"], stats.data["net"]) == (0, -stats.data["fixed"])
