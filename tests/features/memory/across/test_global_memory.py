import pytest

from cadre.features.memory.across.scrubbing import scrub
from cadre.features.search import noise
from support import Project


@pytest.fixture
def turned_on(monkeypatch):
    monkeypatch.setenv("CF_GLOBAL_MEMORY", "1")


def memory(project, action, **arguments):
    return project.ask("global_memory", action=action, **arguments)


def stored_bytes(home):
    return b"".join(path.read_bytes() for path in home.rglob("global.db*"))


def test_it_is_off_until_the_user_turns_it_on(project, home):
    project.write({".cadre.toml": "global_memory = true\n"})
    outcome = project.call("global_memory", action="save", content="x")
    assert outcome.error
    assert "CF_GLOBAL_MEMORY=1" in outcome.text
    with project.workspace() as workspace:
        noise.record_broad(workspace, "error", 900)
        assert noise.times_too_broad(workspace, "error") == 0
    assert not list(home.rglob("global.db*"))


def test_recall_is_ranked_and_works_outside_a_repository(project, turned_on, tmp_path):
    best = "Retry HTTP calls with exponential backoff: `Map<string, User>`, p99 < 50ms"
    for content in ("Retry flaky tests once", best, "Use tabs in Makefiles", "請求書は月末に発行する"):
        memory(project, "save", kind="pattern", content=content)
    assert "Already saved" in memory(project, "save", kind="pattern", content=best).text
    outside = Project(tmp_path)
    found = outside.cf_json("memory", "recall", "retrying with backoff")["memories"]
    assert [each["content"] for each in found] == [best, "Retry flaky tests once"]
    assert memory(outside, "recall", query="請求").data["total"] == 1
    assert memory(outside, "recall", query="retry", kind="note").data["total"] == 0
    for query in ('"open', "NOT", "*", "a-b.c"):
        assert memory(outside, "recall", query=query).text == "No memory matches."
    assert "3 more" in memory(outside, "list", limit=1).text
    assert memory(outside, "stats").data == {"total": 4, "kinds": {"pattern": 4}, "projects": 1}


def test_nothing_private_is_stored_and_a_deleted_memory_is_gone(project, turned_on, home):
    key = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
    content = f"Ask quokka@example.org about {project.root}/src and {home}/notes with {key}, wombat"
    saved = memory(project, "save", content=content)
    assert saved.data["scrubbed"]
    for private in (key, "quokka", str(project.root), str(home)):
        assert private.encode() not in stored_bytes(home)
    memory(project, "delete", id=saved.data["id"])
    assert b"wombat" not in stored_bytes(home)
    assert "no memory 1" in project.call("global_memory", action="delete", id=1).text


@pytest.mark.parametrize(
    ("text", "scrubbed"),
    [
        ("see /home/ada/.ssh/config.", "see ~/.ssh/config."),
        ("in /Users/ada.", "in ~."),
        ("file:///home/ada/x", "file://~/x"),
        (r"C:\Users\Ada King\code", r"~\code"),
        ("/mnt/c/Users/ada/code", "~/code"),
        ("<a.b+c@mail.example.co.uk>", "<[EMAIL]>"),
        ("git@example.org:a/b, react@18.2.0, @pytest.fixture, src/home/page.ts", None),
    ],
)
def test_scrubbing(text, scrubbed):
    assert scrub(text, {}) == (scrubbed or text)


def test_noise_hints_hold_no_content_and_can_be_reset(project, turned_on, home, tmp_path):
    with project.workspace() as workspace, Project.create(tmp_path / "other").workspace() as other:
        noise.record_broad(workspace, "platypus handler", 400)
        noise.record_broad(workspace, "Handlers platypus", 410)
        assert noise.times_too_broad(workspace, "platypus handler") == 2
        assert (
            noise.times_too_broad(workspace, "platypus")
            == noise.times_too_broad(other, "platypus handler")
            == 0
        )
    assert b"platypus" not in stored_bytes(home)
    assert "2 times, 410 files" in memory(project, "noise_stats").text
    assert project.cf_json("memory", "noise-reset")["deleted"] == 1
    assert memory(project, "noise_stats").data["hints"] == []


def test_a_corrupt_file_is_named_and_never_fails_a_search(project, turned_on, tmp_path, monkeypatch):
    (tmp_path / "mine.db").write_bytes(b"not a database" * 100)
    monkeypatch.setenv("DEVCTX_GLOBAL_DB", str(tmp_path / "mine.db"))
    assert "mine.db is corrupt" in project.call("global_memory", action="list").text
    with project.workspace() as workspace:
        assert noise.times_too_broad(workspace, "x") == 0
