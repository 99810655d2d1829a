"""Whether a prompt goes on with the open task or begins another."""

from pathlib import Path

import pytest


@pytest.fixture
def shop(project):
    project.commit(
        {"pay/billing.py": "def charge():\n    return wait(2)\n\n\ndef wait(times):\n    return times\n"}
    )
    return project


@pytest.mark.parametrize(
    "prompt",
    [
        "let's pick up where we left off yesterday",
        "finish the salt thing",
        "can you wrap up what we started",
        "get that thing from before lunch done",
        "hmm, still seems broken",
        "do the remaining bits",
    ],
)
def test_a_vague_prompt_goes_on_with_the_open_task(shop, prompt):
    shop.call("smart_turn", phase="start", prompt="Rotate the salt of signed session cookies")
    assert shop.call("smart_turn", phase="start", prompt=prompt).data["continuity"] == "continued"


@pytest.mark.parametrize("prompt", ["Add OAuth login", "charge waits forever", "fix billing"])
def test_a_short_prompt_with_a_subject_of_its_own_is_a_new_task(shop, prompt):
    shop.call("smart_turn", phase="start", prompt="Rotate the salt of signed session cookies")
    assert shop.call("smart_turn", phase="start", prompt=prompt).data["continuity"] == "new"


def test_of_forty_model_written_ways_to_return_to_a_task_at_most_two_begin_another(shop):
    shop.call("smart_turn", phase="start", prompt="Rotate the salt of signed session cookies")
    prompts = Path(__file__).with_name("vague.txt").read_text(encoding="utf-8").splitlines()
    replies = (shop.call("smart_turn", phase="start", prompt=each, ensureSession=False) for each in prompts)
    assert sum(each.data["continuity"] == "new" for each in replies) <= 2
