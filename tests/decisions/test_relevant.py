import random

from cadre.base.text import tokens
from cadre.decisions import local
from cadre.decisions.model import Anchor, Decision, Event
from cadre.decisions.relevance import decisions_on, relevant_decisions

WORDS = "cache queue retry index worker schema client token session cookie log limit batch shard lock"


def titles(repo, task, paths=()):
    with repo.workspace() as workspace:
        return [note.title for note in relevant_decisions(workspace, task, paths)]


def test_the_right_ones_come_among_5000(repo):
    repo.decide(title="Store money as integer cents", rationale="Floats round invoice totals wrongly.")
    repo.decide("sign_cookie", title="Never roll our own crypto")
    chance, made = random.Random(0), (Event("2026-01-01", "recorded"),)
    with repo.workspace() as workspace, workspace.state.writing():
        for number in range(5_000):
            anchors = (Anchor("app/auth.py", "", "0", "0", "", "", True),) * (number % 100 == 0)
            title, rationale = (" ".join(chance.sample(WORDS.split(), size)) for size in (3, 6))
            decision = Decision(
                number + 3, str(number), f"{title} {number}", rationale, history=made, anchors=anchors
            )
            local.save(workspace.state, decision)
    assert titles(repo, "the invoice totals in the cache round wrongly")[0] == "Store money as integer cents"
    assert "Never roll our own crypto" in titles(repo, "fix sign_cookie", ["app/auth.py"])
    assert titles(repo, "translate the landing page") == []


def test_a_briefing_shows_each_state_within_the_budget(repo):
    repo.decide("sign_cookie", title="Old rule")
    repo.decide("sign_cookie", title="Never roll our own crypto", rationale="Audits. " * 2000, supersedes=1)
    repo.decide(title="Deploy on Tuesdays")
    repo.write({"app/auth.py": repo.auth.replace("sha256", "md5")})
    text = repo.ask("cf_query", query="how is the cookie signed", max_tokens=500).text
    assert tokens.count(text) <= 500
    assert any("changed" in line and "Never roll" in line for line in text.split("\n"))
    assert "Old rule" not in text
    assert "Tuesdays" not in text


def test_a_decision_comes_with_the_file_that_its_code_moved_to(repo):
    repo.decide("sign_cookie", title="Symbol")
    repo.decide("app/auth.py", title="File")
    repo.commit({"app/auth.py": None, "core/login.py": repo.auth})
    assert sorted(titles(repo, "anything", ["core/login.py"])) == ["File", "Symbol"]
    with repo.workspace() as workspace:
        assert len(decisions_on(workspace, ["core/login.py"])) == 2


def test_a_briefing_still_comes_when_the_decisions_cannot_be_read(repo):
    repo.write({".git/cadre/state.db": "not a database" * 99})
    text = repo.ask("cf_query", query="sign_cookie").text
    assert "def sign_cookie" in text
    assert "cf doctor --repair" in text
