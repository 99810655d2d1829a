import pytest

REFORMATTED = """import hmac
# Signs.
def sign_cookie(
    value,
    key,
):
    digest = hmac.new(key, value, 'sha256').hexdigest()  # keyed

    return (value + '.' + digest)
"""


def places(repo):
    return [(each.state, *map(str, each.anchors)) for each in repo.checked()]


def test_only_a_change_to_the_anchored_code_counts(repo):
    repo.decide("sign_cookie")
    repo.decide("app/auth.py")
    for text, states in [
        ((REFORMATTED + repo.session).replace("\n", "\r\n"), ["fresh", "fresh"]),
        (repo.auth.replace("3600", "60"), ["fresh", "changed"]),
        (repo.auth.replace("sha256", "md5"), ["changed", "changed"]),
        (repo.session, ["gone", "changed"]),
        (None, ["gone", "gone"]),
        (repo.auth, ["fresh", "fresh"]),
    ]:
        repo.write({"app/auth.py": text})
        assert repo.states() == states


def test_anchors_follow_renamed_files(repo):
    repo.decide("sign_cookie")
    repo.decide("app/auth.py")
    repo.git("mv", "app/auth.py", "app/login.py")
    assert places(repo) == [("fresh", "app/login.py::sign_cookie"), ("fresh", "app/login.py")]
    repo.commit()
    repo.commit({"app/login.py": None, "core/決済 x.py": repo.auth.replace("3600", "60")})
    assert places(repo) == [("fresh", "core/決済 x.py::sign_cookie"), ("changed", "core/決済 x.py")]


def test_anchors_follow_a_moved_symbol_but_not_a_namesake(repo):
    repo.commit({"legacy.py": repo.sign})
    repo.decide("app/auth.py::sign_cookie")
    repo.commit({"app/auth.py": repo.session, "app/signing.py": repo.sign})
    assert places(repo) == [("fresh", "app/signing.py::sign_cookie")]
    repo.write({"app/signing.py": repo.sign.replace("sha256", "md5")})
    assert places(repo) == [("changed", "app/signing.py::sign_cookie")]
    repo.write({"app/signing.py": None})
    assert repo.states() == ["gone"]


def test_a_moved_symbol_is_followed_past_the_alias_left_behind(repo):
    repo.decide("app/auth.py::sign_cookie")
    repo.commit(
        {"app/auth.py": f"sign_cookie = signing.sign_cookie\n{repo.session}", "app/signing.py": repo.sign}
    )
    assert places(repo) == [("fresh", "app/signing.py::sign_cookie")]


def test_a_method_is_followed_when_its_class_is_renamed(repo):
    repo.decide("Session.save")
    repo.commit({"app/auth.py": repo.auth.replace("Session", "Visit")})
    assert places(repo) == [("fresh", "app/auth.py::Visit.save")]


PAY = "def charge_card(card, cents):\n    return gateway.charge(card, cents, retries=3)\n"
MERGES = {
    "merge": [("merge", "-q", "--no-edit", "feature")],
    "squash": [("merge", "--squash", "feature"), ("commit", "-qm", "Squashed")],
    "rebase": [("rebase", "-q", "main", "feature"), ("switch", "-q", "main"), ("merge", "-q", "feature")],
}


@pytest.mark.parametrize("committed_first", [True, False])
@pytest.mark.parametrize("how", MERGES)
def test_a_branchs_decision_is_unmerged_until_it_lands(repo, how, committed_first):
    repo.git("switch", "-qc", "feature")
    (repo.commit if committed_first else repo.write)({"pay.py": PAY})
    repo.decide("charge_card")
    repo.commit({"notes.txt": "More work\n"})
    repo.git("switch", "-q", "main")
    repo.commit({"other.txt": "Meanwhile\n"})
    assert repo.states() == ["unmerged"]
    for command in MERGES[how]:
        repo.git(*command)
    repo.git("branch", "-qD", "feature")
    assert repo.states() == ["fresh"]
    repo.commit({"pay.py": None})
    assert repo.states() == ["gone"]


def test_code_that_changed_before_a_squash_is_changed_even_once_the_commit_is_pruned(repo):
    repo.git("switch", "-qc", "feature")
    repo.commit({"pay.py": PAY})
    repo.decide("charge_card")
    repo.commit({"pay.py": PAY.replace("3", "5")})
    repo.git("switch", "-q", "main")
    for command in MERGES["squash"]:
        repo.git(*command)
    assert repo.states() == ["changed"]
    repo.git("branch", "-qD", "feature")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    repo.commit()
    assert repo.states() == ["changed"]
    assert "retries=5" in repo.ask("cf_decisions", id=1).text


def test_an_unmerged_edit_of_old_code_is_not_called_changed(repo):
    repo.git("switch", "-qc", "feature")
    repo.commit({"app/auth.py": repo.auth.replace("sha256", "sha512")})
    repo.decide("sign_cookie")
    repo.git("switch", "-q", "main")
    assert repo.states() == ["unmerged"]
    assert repo.ask("cf_drift").data["decisions"] == []
    repo.commit({"app/auth.py": repo.auth.replace("3600", "60")})
    repo.git("rebase", "-q", "main", "feature")
    assert repo.states() == ["fresh"]


def test_show_offers_a_confirmation_that_works_for_a_renamed_symbol(repo):
    repo.decide("sign_cookie")
    renamed = repo.auth.replace("sign_cookie(", "seal_cookie(salt, ")
    repo.commit({"app/auth.py": renamed})
    command = "cf decision confirm 1 --anchor app/auth.py::seal_cookie"
    text = repo.ask("cf_decisions", id=1).text
    assert f"`{command}`" in text
    assert text.count("app/auth.py::sign_cookie") == 1
    assert repo.cf_json(*command.split()[1:])["state"] == "fresh"


def test_show_gives_only_the_start_of_long_code_that_is_gone(repo):
    repo.commit({"app/big.py": "".join(f"value_{number} = {number}\n" for number in range(100))})
    repo.decide("app/big.py")
    repo.commit({"app/big.py": None})
    shown = repo.ask("cf_decisions", id=1)
    assert "-value_8 = 8\n```\n[91 more removed lines" in shown.text
    assert "confirm 1 --anchor PATH::SYMBOL" in shown.text
    assert "-value_99 = 99" in shown.data["changes"][0]["diff"]
