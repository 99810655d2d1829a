import pytest

from support import Project

FIRST = "def one():\n    return 1\n\n\ndef two():\n    return 2\n"


def commit_as(project, author, files, message, date=None):
    project.write(files)
    project.git("add", "-A")
    with pytest.MonkeyPatch.context() as patch:
        for variable in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE") if date else ():
            patch.setenv(variable, f"{date}T12:00:00Z")
        project.git("commit", "-q", "--author", author, "-m", message)
    return project.git("rev-parse", "HEAD")


@pytest.fixture
def history(project):
    commit_as(project, "ann <ann@old.example>", {"old.py": FIRST}, "Start", "2020-01-02")
    mailmap = "Ann Öz <ann@example.com> <ann@old.example>\n"
    commit_as(
        project,
        "Cy <cy@example.com>",
        {"old.py": None, "a b.py": FIRST, ".mailmap": mailmap},
        "Move",
        "2020-02-03",
    )
    commit_as(project, "Bo (C++) <bo@example.com>", {"a b.py": FIRST.replace("2", "22")}, "Double two")
    return project


def authors(outcome):
    return {
        each["symbol"]: {one["author"]: one["lines"] for one in each["authors"]}
        for each in outcome.data["results"]
    }


def test_symbol_mode_maps_names_and_marks_uncommitted_lines(history):
    found = history.ask("git_blame", mode="symbol", filePath="a b.py")
    assert authors(found) == {"one": {"Ann Öz": 2}, "two": {"Ann Öz": 1, "Bo (C++)": 1}}
    assert "one 1-2: Ann Öz 100%; last 2020-01-02" in found.text
    history.write({"a b.py": "def zero():\n    pass\n\n\n" + FIRST.replace("2", "22"), "new.py": FIRST})
    assert authors(history.ask("git_blame", symbol="zero")) == {"zero": {"(uncommitted)": 2}}
    assert "Double two" in history.ask("git_blame", filePath="a b.py", symbol="two").text
    assert authors(history.ask("git_blame", filePath="new.py"))["one"] == {"(uncommitted)": 2}
    assert "[2 more definitions" in history.ask("git_blame", filePath="a b.py", limit=1).text


def test_file_mode_passes_over_listed_reformatting(history):
    spaced = FIRST.replace("2", "22").replace("return 1", "return  1")
    reformat = commit_as(history, "Bot <bot@example.com>", {"a b.py": spaced}, "Format")
    history.write({".git-blame-ignore-revs": f"# Formatting\n{reformat}\n{'a' * 40}\n"})
    found = history.cf_json("blame", "a b.py", "--mode", "file")["results"]
    assert [tuple(each.values()) for each in found] == [
        ("Ann Öz", "ann@example.com", 5),
        ("Bo (C++)", "bo@example.com", 1),
    ]


def test_author_mode_takes_plain_text_and_follows_moved_files(history):
    for query, symbols in (("ÖZ", ["one", "two"]), ("ann@example.com", ["one", "two"]), ("(c++", ["two"])):
        (found,) = history.ask("git_blame", mode="author", authorQuery=query).data["results"]
        assert (found["path"], found["symbols"]) == ("a b.py", symbols)
    assert (
        "No commit by 'Ann' in the last 9 days"
        in history.ask("git_blame", authorQuery="Ann", daysBack=9).text
    )
    assert "Ann Öz" in history.ask("git_blame", authorQuery="--all").text


def test_recent_mode_keeps_to_the_days(history):
    found = history.ask("git_blame", mode="recent")
    assert [(each["path"], each["symbols"]) for each in found.data["results"]] == [("a b.py", ["two"])]
    assert history.ask("git_blame", mode="recent", daysBack=10**9).data["commits"] == 3
    assert "The last one is" in history.ask("git_blame", mode="recent", filePath=".mailmap").text


def test_other_encodings_give_the_same_answer(project):
    saved = {"a.py": FIRST.replace("\n", "\r\n").encode("utf-8-sig"), "b.py": FIRST.encode("utf-16")}
    commit_as(project, "Ann <a@example.com>", saved, "Start")
    for path in saved:
        assert authors(project.ask("git_blame", filePath=path)) == {"one": {"Ann": 2}, "two": {"Ann": 2}}


def test_shallow_clones_and_bad_input_are_explained(history, tmp_path):
    history.git("clone", "-q", "--depth=1", history.root.as_uri(), tmp_path / "shallow")
    assert "shallow" in Project(tmp_path / "shallow").ask("git_blame", filePath="a b.py").text
    assert "no commits" in Project.create(tmp_path / "empty").call("git_blame").text
    for arguments, cause in (
        ({"mode": "file"}, "needs a filePath"),
        ({"mode": "author"}, "needs an authorQuery"),
        ({"filePath": "ab.py"}, "a b.py"),
        ({"filePath": "../x"}, "outside the repository"),
        ({"symbol": "twoo"}, "Near matches: two"),
        ({"limit": 0}, "1 or more"),
    ):
        outcome = history.call("git_blame", **arguments)
        assert outcome.error
        assert cause in outcome.text
