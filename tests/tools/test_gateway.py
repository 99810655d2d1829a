"""Arguments, shared budgets and errors, for every tool alike."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from cadre.base.errors import UsageError
from cadre.base.reply import Reply
from cadre.base.text import tokens
from cadre.tools import gateway
from cadre.tools.arguments import bind
from cadre.tools.budget import Budget, split_budget
from cadre.tools.registry import find_tool
from cadre.workspace.caller import Caller

CODE = "".join(
    f"def settle_invoice_{number}(amount):\n    return amount * {number}\n\n" for number in range(80)
)


@pytest.mark.parametrize(
    ("tool", "given", "bound"),
    [
        ("cf_query", {"query": 404, "includeDrift": "False"}, {"query": "404", "include_drift": False}),
        ("cf_query", {"query": "a\ud800", "model": None}, {"query": "a\ufffd"}),
        (
            "smart_read",
            {"file_path": "a", "startLine": "3", "endLine": 4.0},
            {"start_line": 3, "end_line": 4},
        ),
        ("cf_log_decision", {"title": "T", "rationale": "R", "tags": '["a", "b"]'}, {"tags": ["a", "b"]}),
        ("cf_log_decision", {"title": "T", "rationale": "R", "tags": "a"}, {"tags": ["a"]}),
    ],
)
def test_loose_arguments_are_understood(tool, given, bound):
    assert bind(find_tool(tool), given).items() >= bound.items()


@pytest.mark.parametrize(
    ("tool", "given", "message"),
    [
        ("cf_qeury", {}, "There is no tool 'cf_qeury'. Try cf_query"),
        ("cf_query", {}, "cf_query needs query."),
        ("cf_query", {"query": ["a"]}, "query must be text, not ['a']."),
        ("cf_query", {"query": "a", "budget_pct": "inf"}, "budget_pct must be a number"),
        ("cf_query", {"query": "a", "max_tokens": 150.5}, "max_tokens must be a whole number"),
        ("cf_query", {"query": "a", "budgetId": "x" * 201}, "at most 200 characters"),
        ("cf_capture", {"full": True}, "cf_capture has no argument 'full'. It takes none."),
        ("smart_read", {"filePath": "a", "mode": "all"}, "mode must be one of"),
    ],
)
def test_wrong_arguments_are_named(project, tool, given, message):
    outcome = project.call(tool, **given)
    assert (outcome.error, outcome.exit_code) == (True, 2) and message in outcome.text


def test_each_spelling_of_a_budget():
    assert split_budget({"maxTokens": "500", "query": "a"}) == (Budget(500), {"query": "a"})
    assert split_budget({"tokenBudget": 300, "max_tokens": 500})[0] == Budget(300)
    assert split_budget({"tokenBudget": {"id": "t", "maxTokens": 900, "shared": True}})[0] == Budget(900, "t")
    assert split_budget({"tokenBudget": {"id": "t", "maxTokens": 900, "shared": False}})[0] == Budget(900)
    with pytest.raises(UsageError, match="from 100"):
        split_budget({"tokenBudget": {"maxTokens": 0}})


def test_tools_share_a_budget_and_are_told_what_is_left(project):
    project.commit({"pay.py": CODE})
    left = 900
    for tool, arguments in [
        ("cf_capture", {"maxTokens": 900}),
        ("cf_query", {"query": "settle_invoice_7", "max_tokens": 300}),
        ("smart_search", {"query": "settle_invoice_8", "maxTokens": 200}),
        ("smart_read", {"filePath": "pay.py", "mode": "full", "maxTokens": 5_000}),
    ]:
        text = project.ask(tool, budgetId="task", **arguments).text
        left -= tokens.count(text)
        assert left >= 0 and re.search(r"\[shared budget: (\d+) tokens left\]$", text)[1] == str(left)
    assert "'task' is spent" in project.call("cf_query", query="settle", budget_id="task").text
    assert project.ask("cf_query", query="settle", budget_id="other").data["files"]


def test_calls_side_by_side_cannot_overspend(project):
    all_started = threading.Barrier(4)

    def action(workspace):
        all_started.wait(timeout=60)
        return Reply.of(CODE)

    def call(_):
        return gateway.perform("smart_read", action, Caller(project.root), Budget(2_000, "task"))

    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(call, range(4)))
    assert 1_900 <= sum(outcome.tokens for outcome in outcomes) <= 2_000


def test_an_unexpected_failure_is_masked_and_keeps_to_the_budget(project):
    key = "ghp_" + "q7Zr2mXc9VbT4nLs8KdW1yHf6GpJ3aEu5RoN"

    def action(workspace):
        raise ValueError(f"{key} {CODE}")

    outcome = gateway.perform("cf_query", action, Caller(project.root), Budget(100))
    assert outcome.error and "ValueError" in outcome.text and key not in outcome.text
    assert tokens.count(outcome.text) <= 100


def test_a_warning_that_is_masked_is_not_marked_as_cut(project):
    def action(workspace):
        workspace.warn("Saw ghp_" + "a1B2c3D4e5" * 4 + " there.")
        return Reply.of("Done.")

    outcome = gateway.perform("example", action, Caller(project.root, "mcp"), Budget())
    assert outcome.text.endswith(" there.\nDone.")
