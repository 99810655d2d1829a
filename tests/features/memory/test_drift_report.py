import hashlib

import pytest

FILES = {f"f{number}.txt": f"{number}\n" for number in range(20)}


def sha(text):
    return hashlib.sha256(text.encode()).hexdigest()


def test_the_score_and_its_bounds(project):
    project.commit(FILES)
    for changed, severity in [(0, "LOW"), (1, "LOW"), (2, "MED"), (6, "MED"), (7, "HIGH")]:
        project.write(dict.fromkeys(list(FILES)[:changed], "new"))
        data = project.ask("cf_drift").data
        assert (data["drift_score"], data["severity"], data["total_components"]) == (
            5 * changed,
            severity,
            20,
        )


def test_stale_files_have_both_hashes(project):
    project.commit(FILES)
    project.write({"f0.txt": "new", "f1.txt": None, "extra.txt": "x"})
    data = project.ask("cf_drift").data
    assert data["stale"] == [
        {"path": "f0.txt", "stored_sha": sha("0\n"), "current_sha": sha("new")},
        {"path": "f1.txt", "stored_sha": sha("1\n"), "current_sha": None},
    ]
    assert data["untracked"] == ["extra.txt"]
    project.commit()
    assert project.ask("cf_drift").data["stale"] == []


@pytest.mark.parametrize("setting", [("config", "core.autocrlf", "true"), ("sparse-checkout", "set", "src")])
def test_a_clean_checkout_has_no_drift(project, setting):
    project.commit({"src/決済/請 求.txt": "a\n", "other/line\nbreak.txt": "b\n", "..dots.txt": "c\n"})
    project.git(*setting)
    project.write({"..dots.txt": None})
    project.git("checkout", "--", "..dots.txt")
    assert project.ask("cf_drift").data["drift_score"] == 0


def test_a_repository_with_no_commit_has_no_drift(project):
    project.write({"README.md": "`a_b`"})
    assert project.ask("cf_drift").data["untracked"] == ["README.md"]


def test_check_fails_for_each_cause_alone(project):
    def verdict():
        done = project.cf("drift", "--check")
        return done.returncode, done.stdout.strip().split("\n")[-1]

    project.commit(FILES | {"README.md": "See [this](f9.txt).\n"})
    project.ask("cf_log_decision", title="T", rationale="R", anchors=["f0.txt"])
    assert verdict() == (0, "Check passed.")
    project.write(dict.fromkeys(list(FILES)[10:], "new"))
    assert verdict() == (1, "Check failed: HIGH drift.")
    project.commit({"f0.txt": "new"})
    assert verdict() == (1, "Check failed: 1 stale decision.")
    project.ask("cf_log_decision", confirms=1)
    project.commit({"f9.txt": None})
    assert verdict() == (1, "Check failed: 1 stale mention in docs.")
    assert project.ask("cf_drift").exit_code == 0


@pytest.mark.anyio
async def test_a_client_gets_structured_replies_within_the_budget(project):
    project.commit(FILES)
    async with project.client() as client:
        logged = await client.call_tool("cf_log_decision", {"title": "T", "rationale": "Keep f0.txt short."})
        project.write(dict.fromkeys(FILES, "new"))
        drift = (await client.call_tool("cf_drift", {"max_tokens": 400})).structured_content
    assert logged.structured_content["anchors"] == ["f0.txt"]
    assert (drift["severity"], drift["decisions"][0]["state"]) == ("HIGH", "changed")
    assert len(drift["stale"]) + drift["left_out"]["stale"] == 20
