"""Decisions that travel with git, watch what their code depends on, and hold for a place."""

import json
import re
from pathlib import Path

import pytest
import yaml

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


def test_a_helpers_type_hints_are_not_watched_but_its_defaults_are(shop):
    shop.write({"pay/billing.py": BILLING.replace("wait(times)", "wait(times: int) -> int")})
    assert states(shop) == [("Two retries", "fresh")]
    shop.write({"pay/billing.py": BILLING.replace("wait(times)", "wait(times, pause=9)")})
    assert states(shop) == [("Two retries", "changed")]


def test_of_many_constants_only_those_that_the_decision_speaks_of_are_watched(project):
    code = "RETRIES = 2\nCOLOUR = 3\nPORT = 4\nWIDTH = 5\n\n\ndef charge():\n    return RETRIES, COLOUR, PORT, WIDTH\n"
    project.commit({"pay.py": code})
    project.call("cf_log_decision", title="Two retries", rationale="The bank bans more.", anchors=["charge"])
    project.write({"pay.py": code.replace("3", "9")})
    assert states(project) == [("Two retries", "fresh")]
    project.write({"pay.py": code.replace("2", "9")})
    assert states(project) == [("Two retries", "changed")]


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


def test_an_anchor_follows_a_rename_also_in_a_fresh_clone(shop, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("CF_ALLOW_EDITS", "1")
    shop.cf("decision", "export")
    shop.commit({})
    shop.call("smart_code", action="rename", symbol="charge", newName="take_payment", dryRun=False)
    assert "def take_payment" in (shop.root / "pay/billing.py").read_text()
    shop.commit({})
    clone = Project.create(tmp_path_factory.mktemp("clone") / "clone")
    clone.git("pull", str(shop.root), "main")
    for each in (shop, clone):
        (decision,) = each.call("cf_decisions").data["decisions"]
        assert (decision["state"], decision["anchors"]) == ("fresh", ["pay/billing.py::take_payment"])


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("app.toml", "[http]\ntimeout = 5\nport = 80\n"),
        ("app.yml", "http:\n  timeout: 5\n  port: 80\n"),
        ("app.json", '{"http": {\n"timeout": 5,\n"port": 80\n}}\n'),
    ],
)
def test_a_key_in_a_config_file_goes_stale_only_with_its_own_value(project, path, text):
    project.commit({path: text})
    project.call("cf_log_decision", title="Wait", rationale="Slow bank.", anchors=[f"{path}::http.timeout"])
    project.write({path: text.replace("80", "81")})
    assert states(project) == [("Wait", "fresh")]
    project.write({path: text.replace("5", "6")})
    assert states(project) == [("Wait", "changed")]


@pytest.mark.parametrize(
    "text",
    [
        'class App:\n    defaults = dict(\n        {\n            "COOKIE_HTTPONLY": True,\n            "DEBUG": 0,\n        }\n    )\n',
        'def create(app):\n    app.config["COOKIE_HTTPONLY"] = True\n    app.config["DEBUG"] = 0\n',
        "COOKIE_HTTPONLY = True\nDEBUG = 0\n",
    ],
)
def test_a_setting_that_a_decision_names_is_anchored_to_where_it_is_set(project, text):
    reader = 'def flags(app):\n    return app.config["COOKIE_HTTPONLY"]\n'
    project.commit({"app.py": text, "sessions.py": reader})
    project.call("cf_log_decision", title="Hide cookies", rationale="COOKIE_HTTPONLY stays on.")
    project.write({"app.py": text.replace("0", "1")})
    assert states(project) == [("Hide cookies", "fresh")]
    project.write({"app.py": text.replace("True", "False")})
    assert states(project) == [("Hide cookies", "changed")]


def test_a_task_that_breaks_a_rule_gets_that_rule_and_no_other(shop):
    shop.commit({"pyproject.toml": "[project]\ndependencies = []\n", "web.py": "def request():\n    pass\n"})
    shop.call(
        "cf_log_decision", title="No new runtime dependencies", rationale="We ship to air-gapped sites."
    )
    shop.call("cf_log_decision", title="One context for each call", rationale="A request owns its state.")
    text = shop.call("cf_query", query="add requests as a dependency").text
    assert "No new runtime dependencies" in text
    assert "One context" not in text and "Two retries" not in text


@pytest.mark.parametrize("depth", [[], ["--depth=1"]])
def test_the_hook_and_the_workflow_fail_in_a_clone_that_breaks_a_decision(shop, tmp_path_factory, depth):
    root = Path(__file__).parents[2]
    hook, _ = yaml.safe_load((root / ".pre-commit-hooks.yaml").read_text())
    (step,) = re.findall(r"- run: cf (.*)", (root / "docs/decisions.md").read_text())
    shop.cf("decision", "export")
    shop.commit({})
    shop.commit({"notes.txt": "a\n"})
    folder = tmp_path_factory.mktemp("clone") / "clone"
    shop.git("clone", *depth, shop.root.as_uri(), str(folder))
    clone = Project(folder)
    assert clone.cf(*hook["entry"].split()[1:]).returncode == 0
    clone.write({"settings.py": "RETRIES = 9\nOTHER = 1\n"})
    assert clone.cf(*hook["entry"].split()[1:]).returncode == 1
    clone.commit({})
    checked = clone.cf(*step.split())
    assert checked.returncode == 1 and "title=stale-decision" in checked.stdout
