"""Decisions that travel with git, watch what their code depends on, and hold for a place."""

import json

import pytest

from support import Project

BILLING = "from settings import RETRIES\n\n\ndef charge():\n    return wait(RETRIES)\n\n\ndef wait(times):\n    return times\n"


@pytest.fixture
def shop(project):
    project.commit({"pay/billing.py": BILLING, "settings.py": "RETRIES = 2\nOTHER = 1\n"})
    project.call(
        "cf_log_decision", title="Two retries", rationale="The acquirer bans more.", anchors=["charge"]
    )
    return project


def states(project):
    return [(each["title"], each["state"]) for each in project.call("cf_decisions").data["decisions"]]


def test_a_constant_that_the_anchor_reads_is_watched(shop):
    shop.write({"settings.py": "RETRIES = 2\nOTHER = 5\n"})
    assert states(shop) == [("Two retries", "fresh")]
    shop.write({"settings.py": "RETRIES = 9\nOTHER = 5\n"})
    assert "`RETRIES = 2` became `RETRIES = 9`" in shop.call("cf_drift").text
    assert "Two retries" in shop.call("smart_review").text
    shop.call("cf_log_decision", confirms=1)
    assert states(shop) == [("Two retries", "fresh")]


def test_a_helper_that_only_the_anchor_calls_is_watched(shop):
    shop.write({"pay/billing.py": BILLING.replace("return times", "return times * 2")})
    assert "it uses wait" in shop.call("cf_drift").text


def test_the_same_decision_twice_is_one(shop):
    shop.call("cf_log_decision", title="Two retries", rationale="The acquirer bans more.", anchors=["charge"])
    assert len(states(shop)) == 1


@pytest.mark.parametrize("anchor", ["pay/", "pay/*.py", "."])
def test_a_rule_for_a_place_is_briefed_and_reviewed_and_stays_fresh(shop, anchor):
    shop.call("cf_log_decision", title="No floats", rationale="Money is exact.", anchors=[anchor])
    shop.write({"pay/billing.py": BILLING + "\n\ndef refund():\n    pass\n"})
    assert ("No floats", "fresh") in states(shop)
    assert "No floats" in shop.call("cf_query", query="refund").text
    assert "No floats" in shop.call("smart_review").text


def test_a_fresh_clone_has_the_exported_decisions_on_the_branch_that_has_them(shop, tmp_path_factory):
    assert not (shop.root / "docs").exists()
    shop.cf("decision", "export")
    shop.commit({})
    clone = Project.create(tmp_path_factory.mktemp("clone") / "clone")
    clone.git("pull", str(shop.root), "main")
    clone.write({"settings.py": "RETRIES = 9\nOTHER = 1\n"})
    assert states(clone) == [("Two retries", "changed")]
    assert clone.cf("drift", "--check").returncode == 1

    assert "Wrote docs/decisions/" in clone.call("cf_log_decision", confirms=1).text
    assert "confirmed" in next((clone.root / "docs/decisions").iterdir()).read_text()
    clone.git("checkout", "-f", "HEAD~1")
    assert states(clone) == []


def test_a_commit_with_a_reason_is_offered_until_it_is_accepted(shop):
    shop.commit(
        {"pay/billing.py": BILLING.replace("return times", "return min(times, 1)")},
        "Wait once\n\nBecause the bank times out.",
    )
    (offered,) = shop.cf_json("decision", "suggest")["suggestions"]
    assert (offered["anchor"], len(states(shop))) == ("pay/billing.py::wait", 1)
    shop.cf("decision", "suggest", "--accept", offered["commit"][:8])
    assert ("Wait once", "fresh") in states(shop)
    assert shop.cf_json("decision", "suggest")["suggestions"] == []


def test_ci_sees_only_what_the_branch_made_stale_and_gets_annotations(shop):
    shop.commit({"settings.py": "RETRIES = 9\n"})
    shop.git("checkout", "-b", "work")
    shop.commit({"notes.txt": "a\n"})
    assert shop.cf("drift", "--check", "--since", "main").returncode == 0
    shop.commit({"settings.py": "RETRIES = 8\nbreakpoint()\n"})
    checked = shop.cf("drift", "--check", "--since", "main", "--format", "github")
    assert checked.returncode == 1
    assert "::warning file=settings.py,line=1,title=stale-decision::Decision #1 is changed" in checked.stdout
    results = json.loads(shop.cf("review", "main", "--format", "sarif").stdout)["runs"][0]["results"]
    assert results[0]["locations"][0]["physicalLocation"]["region"] == {"startLine": 2}


@pytest.mark.parametrize("prompt", ["let's pick up where we left off yesterday", "finish the salt thing"])
def test_a_vague_prompt_goes_on_with_the_open_task(shop, prompt):
    shop.call("smart_turn", phase="start", prompt="Rotate the salt of signed session cookies")
    assert shop.call("smart_turn", phase="start", prompt=prompt).data["continuity"] == "continued"
