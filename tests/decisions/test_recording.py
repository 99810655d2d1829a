import pytest

from cadre.decisions import recording


@pytest.mark.parametrize(
    ("rationale", "anchors"),
    [
        ("Always go through sign_cookie.", ["app/auth.py::sign_cookie"]),
        ("`Session.save` in auth.py sets the expiry.", ["app/auth.py::Session.save"]),
        ("All of app/auth.py is frozen.", ["app/auth.py"]),
        ("We save every session to Redis, as requests.get() is slow.", []),
    ],
)
def test_the_text_names_the_anchors(repo, rationale, anchors):
    reply = repo.decide(rationale=rationale)
    assert reply.data["anchors"] == anchors
    assert reply.data["state"] == ("fresh" if anchors else "unanchored")
    assert (anchors or ["Unanchored"])[0] in reply.text


def test_an_ambiguous_name_is_never_guessed(repo):
    repo.commit({"old/auth.py": repo.sign})
    reply = repo.decide(rationale="Use `sign_cookie`.")
    assert (reply.data["anchors"], reply.data["ambiguous"]) == ([], ["sign_cookie"])
    for given in ("sign_cookie", "auth.py"):
        refused = repo.call("cf_log_decision", title="T", rationale="R", anchors=[given])
        assert refused.error
        assert all(part in refused.text for part in ("ambiguous", "app/auth.py", "old/auth.py"))


def test_bad_input_names_its_cause_and_stores_nothing(repo):
    for arguments, cause in [
        ({"title": " "}, "title is empty"),
        ({"rationale": ""}, "rationale is empty"),
        ({"title": "x" * 301}, "limit of 300"),
        ({"rationale": "x" * 20_001}, "limit of 20,000"),
        ({"title": "two\nlines"}, "one line"),
        ({"anchors": ["app/nope.py"]}, "does not exist"),
        ({"anchors": ["app/auth.py::sign_cookies"]}, "Near matches: sign_cookie"),
        ({"anchors": ["sign_cookies"]}, "Near matches: sign_cookie"),
        ({"anchors": ["app/auth.py::"]}, "incomplete"),
        ({"anchors": ["../outside.py"]}, "outside the repository"),
        ({"anchors": ["app/*.rs"]}, "No file matches"),
        ({"supersedes": 7}, "no decision '7'"),
        ({"confirms": "9" * 30}, "no decision"),
    ]:
        reply = repo.call("cf_log_decision", **{"title": "T", "rationale": "R"} | arguments)
        assert reply.error
        assert cause in reply.text
    assert repo.stored() == []


def test_text_is_exact_and_secrets_are_not_kept(repo):
    text = 'Use `Map<string, User>`; p99 < 50ms & "admin access" {{ x }} 決済 \'); DROP TABLE decisions; --'
    key = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    repo.decide(title=text, rationale=f"  {text}\n\n\tend ")
    repo.decide(rationale=f"The token is {key}.", tags=[key])
    listed = repo.ask("cf_decisions")
    assert (listed.data["decisions"][0]["title"], repo.stored()[0].rationale) == (text, f"  {text}\n\n\tend ")
    assert text in listed.text
    assert not any(key.encode() in file.read_bytes() for file in repo.root.glob(".git/cadre/*.db*"))


def test_show_gives_the_commit_and_the_diff_and_confirm_accepts_it(repo):
    repo.decide("sign_cookie")
    commit = repo.commit({"app/auth.py": repo.auth.replace("sha256", "md5")}, "Use a weaker hash")
    shown = repo.ask("cf_decisions", id=1).text
    assert f"{commit[:8]} Use a weaker hash" in shown
    assert '-    digest = hmac.new(key, value, "sha256")' in shown
    assert '+    digest = hmac.new(key, value, "md5")' in shown
    repo.ask("cf_log_decision", confirms=1)
    assert repo.states() == ["fresh"]
    repo.commit({"app/auth.py": repo.session})
    assert "no code here to confirm" in repo.call("cf_log_decision", confirms=1).text
    repo.ask("cf_log_decision", confirms="#1", anchors=["Session"])
    assert repo.states() == ["fresh"]


def test_superseded_and_retired_decisions_keep_their_history(repo):
    repo.decide("sign_cookie", title="First")
    repo.decide(title="Second", supersedes=1)
    assert "already superseded by #2" in repo.call("cf_log_decision", confirms=1).text
    repo.act(recording.retire, 2, "No cookies now")
    repo.write({"app/auth.py": None})
    assert repo.states() == ["superseded", "retired"]
    shown = repo.ask("cf_decisions", id=2).text
    assert "Supersedes #1: First" in shown
    assert "No cookies now" in shown
    assert repo.ask("cf_drift").data["decisions"] == []


def test_a_decision_needs_no_commit_and_is_shared_by_worktrees(project, tmp_path):
    project.write({"a.py": "def first_step():\n    return 1\n"})
    project.ask("cf_log_decision", title="Early", rationale="Keep first_step pure.")
    project.commit()
    project.git("worktree", "add", "-q", tmp_path / "linked")
    (listed,) = type(project)(tmp_path / "linked").cf_json("decision", "list")["decisions"]
    assert (listed["state"], listed["anchors"]) == ("fresh", ["a.py::first_step"])
