import sys

import pytest

from cadre.base.text import tokens
from cadre.setup.clients import rules
from cadre.tools import gateway, workflows
from cadre.tools.budget import Budget
from cadre.workspace.caller import Caller

PROMPT = "The cart total drops the first price; $(keep) `this` as {{ text }}"


@pytest.fixture
def shop(project):
    project.commit(
        {"cart.py": "def total(prices):\n    return sum(prices[1:])\n", "mail.py": "def send(): ...\n"}
    )
    return project


def prepare(project, workflow, prompt=PROMPT, session_id="", budget=None):
    def action(workspace):
        return workflows.prepare(workspace, workflow, prompt, session_id)

    return gateway.perform("task", action, Caller(project.root), Budget(budget))


def agent(code):
    return "--", sys.executable, "-c", f"import os, pathlib, sys; {code}"


@pytest.mark.parametrize("workflow", ["implement", *rules.PROFILES])
def test_each_workflow_gives_the_prompt_its_steps_and_the_code(shop, workflow):
    outcome = prepare(shop, workflow)
    assert PROMPT in outcome.text
    assert "return sum(prices[1:])" in outcome.text
    assert workflow == "implement" or rules.profile(workflow).steps in outcome.text
    saved = shop.ask("smart_resume").data
    assert (saved["sessionId"], saved["status"]) == (outcome.data["sessionId"], "in_progress")
    assert [row["workflow"] for row in shop.ask("smart_metrics", tool="task").data["by_workflow"]] == [
        workflow
    ]


def test_review_needs_no_prompt_and_shows_the_change(shop):
    shop.write({"mail.py": "def send(to): ...\n"})
    assert "mail.py" in prepare(shop, "review", "").text.partition("# Context")[2]


def test_continue_brings_the_checkpoint_and_the_code_for_its_goal(shop):
    assert "no open task" in prepare(shop, "continue", "").text
    first = prepare(shop, "debug", session_id="cart-1")
    shop.ask("smart_turn", phase="end", nextStep="Start the slice at 0")
    outcome = prepare(shop, None, "")
    assert outcome.data | {"continuity": "new"} == first.data
    assert "Next: Start the slice at 0" in outcome.text
    assert "return sum(prices[1:])" in outcome.text


@pytest.mark.parametrize("budget", [230, 400, 1000])
def test_the_prompt_is_whole_within_any_budget_that_is_accepted(shop, budget):
    prepare(shop, "debug")
    outcome = prepare(shop, "debug", budget=budget)
    assert PROMPT in outcome.text
    assert tokens.count(outcome.text) <= budget
    assert "[cut" not in outcome.text
    assert "Raise --max-tokens" in prepare(shop, "debug", PROMPT * 60, budget=budget).text


def test_the_agent_gets_the_prompt_and_gives_the_status(shop):
    done = shop.cf("task", "--prompt", PROMPT, *agent("print(sys.argv[1]); open('fix.py', 'w'); sys.exit(7)"))
    assert done.returncode == 7
    assert done.stdout.count(PROMPT) == 1
    saved = shop.ask("smart_resume").data
    assert saved["touchedFiles"] == ["fix.py"]
    assert "status 7" in saved["lastFailure"]
    piped = shop.cf(
        "task", "continue", "--stdin", *agent("print(sys.stdin.read(), flush=True); os.kill(os.getpid(), 9)")
    )
    assert piped.returncode == 137
    assert "# Checkpoint" in piped.stdout


def test_wrong_usage_and_a_missing_agent(shop):
    assert shop.cf("task", "debug").returncode == 2
    missing = shop.cf("task", "--prompt", PROMPT, "--", "./no-such-agent")
    assert missing.returncode == 127
    assert "could not be started" in missing.stderr
