"""Whatever git does, the index follows."""

import random
import sqlite3
from contextlib import closing

import pytest

from cadre.store.history import History
from indexes import assert_equals_fresh, found, index_file
from support import Project

PATHS = [
    "a.py",
    "pkg/__init__.py",
    "pkg/b.py",
    "pkg/c.py",
    "web/x.ts",
    "web/y.ts",
    "web/y/index.ts",
    "N.md",
    "pkg",
]
WORDS = ["alpha", "bravo", "charlie", "delta", "請求書"]


def content(rng, path):
    word = rng.choice(WORDS)
    if rng.random() < 0.1:
        return rng.choice([b"", b"\0\1\2" * 50, b"a.py"])
    if path.endswith(".ts"):
        return f'import {{ z }} from "{rng.choice(["./y", "./x", "@/y"])}";\nexport function {word}() {{}}\n'
    return f"from pkg import {rng.choice('bc')}\nimport a\n\ndef {word}():\n    return {rng.randrange(3)}\n"


class Operations:
    """Each leaves a clean work tree. One that git refuses is simply undone."""

    def __init__(self, project, rng):
        self.project, self.rng = project, rng

    def _git(self, *args):
        self.project.git(*args, check=False)

    def _any(self, *listing):
        return self.rng.choice(self.project.git(*listing).split() or ["HEAD"])

    def _clear(self, path):
        self._git("rm", "-rfq", path)
        if path.startswith("pkg/") and not (self.project.root / "pkg").is_dir():
            self._git("rm", "-fq", "pkg")

    def _commit(self, files=None):
        self.project.commit(
            files, self.rng.choice(["Fix {}", "Add {}\n\nBecause."]).format(self.rng.choice(WORDS))
        )

    def edit(self):
        for path in self.rng.sample(PATHS, 3):
            self._clear(path)
            self.project.write({path: content(self.rng, path)})
            self._git("add", "-A")
        self._commit()

    def configure(self):
        target = self.rng.choice(["web/*", "gone/*"])
        self._commit({"tsconfig.json": f'{{"compilerOptions": {{"paths": {{"@/*": ["./{target}"]}}}}}}'})

    def link(self):
        self._clear("N.md")
        (self.project.root / "N.md").symlink_to("a.py")
        self._commit()

    def remove(self):
        self._git("rm", "-q", self._any("ls-files"))
        self._commit()

    def move(self):
        self._git("mv", self._any("ls-files"), self.rng.choice(PATHS))
        self._commit()

    def amend(self):
        self._git(
            "commit", "--amend", "--allow-empty", "--allow-empty-message", "-m", self.rng.choice(["", "Redo"])
        )

    def reset(self):
        self._git("reset", "--hard", self._any("rev-list", "--reflog"))

    def branch(self):
        self._git("switch", "-C", f"topic{self.rng.randrange(2)}", self._any("rev-list", "--all"))
        self.edit()

    def detach(self):
        self._git("switch", "--detach", self._any("rev-list", "--all"))

    def merge(self):
        self._git("merge", "-X", "theirs", "--no-edit", self._any("rev-list", "--all"))
        self._git("merge", "--abort")

    def rebase(self):
        self._git("rebase", "-X", "theirs", self._any("rev-list", "--all"))
        self._git("rebase", "--abort")


@pytest.mark.parametrize("seed", range(2))
def test_after_any_git_operations_an_incremental_capture_equals_a_fresh_one(project, seed, monkeypatch):
    rng = random.Random(seed)
    # A small window makes old commits leave it, and come back after a reset.
    monkeypatch.setattr("cadre.capture.history.WINDOW", 6)
    operations = Operations(project, rng)
    names = [name for name in vars(Operations) if not name.startswith("_")]
    for step, name in enumerate(["edit", "edit", *rng.sample(names * 2, 2 * len(names))]):
        # Fixed dates give the same commit ids, and so the same choices, in every run.
        for variable in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
            monkeypatch.setenv(variable, f"{1_700_000_000 + step} +0000")
        getattr(operations, name)()
        if rng.random() < 0.5:
            assert_equals_fresh(project)
    assert_equals_fresh(project)


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        (["merge --ff-only topic"], ["new.py"]),
        (["switch topic"], ["new.py"]),
        (["reset --hard topic"], ["new.py"]),
        (["mv old.py moved.py", "commit --amend -m Moved"], ["moved.py"]),
        (["rm old.py", "commit -m Removed"], []),
    ],
)
def test_a_query_answers_for_head_without_any_hook(project, commands, expected):
    project.commit({"old.py": "def settle_invoice():\n    pass\n"})
    project.git("switch", "-c", "topic")
    project.commit({"old.py": None, "new.py": "def settle_invoice():\n    return 1\n"})
    project.git("switch", "main")
    assert found(project, "settle_invoice") == ["old.py"]
    for command in commands:
        project.git(*command.split())
    assert found(project, "settle_invoice") == expected


def test_only_what_changed_is_captured(project):
    project.commit({"a.py": "a = 1\n", "b.py": "b = 1\n", "c.py": "c = 1\n"})
    assert project.ask("cf_capture").data["updated"] == 3
    project.commit({"a.py": "a = 2\n", "b.py": None})
    data = project.ask("cf_capture").data
    assert (data["updated"], data["removed"], data["rebuilt"], data["files"]) == (1, 1, False, 2)
    assert "up to date" in project.ask("cf_capture").text


def test_an_orphan_branch_empties_the_index(project):
    project.commit({"a.py": "def alpha(): ...\n"})
    assert found(project, "alpha") == ["a.py"]
    project.git("switch", "--orphan", "empty")
    assert found(project, "alpha") == []
    assert_equals_fresh(project)


@pytest.mark.parametrize(
    "script",
    [
        "UPDATE meta SET value = 'older' WHERE key = 'format'; UPDATE definitions SET name = 'wrong';",
        "DROP TABLE meta; DROP TABLE files; CREATE TABLE files (name);",
        "DROP TABLE meta; CREATE TABLE meta (version);",
    ],
)
def test_an_index_of_another_version_is_rebuilt(project, script):
    project.commit({"a.py": "def alpha(): ...\n"})
    project.ask("cf_capture")
    with closing(sqlite3.connect(index_file(project))) as db:
        db.executescript(script)
    assert project.ask("cf_capture").data["rebuilt"]
    assert_equals_fresh(project)


def test_a_setting_that_shapes_the_index_rebuilds_it(project):
    project.commit({"a.py": "def alpha(): ...\n", "gen/b.py": "def alpha(): ...\n"})
    assert len(found(project, "alpha")) == 2
    project.write({".cadre.toml": 'exclude = ["gen/"]\n'})
    assert found(project, "alpha") == ["a.py"]


def test_an_exclusion_of_many_stars_finishes(project):
    near, fitting = "a" * 60 + ".py", "a" * 60 + "b.py"
    project.commit(dict.fromkeys([near, fitting], "def alpha(): ...\n"))
    project.write({".cadre.toml": f'exclude = ["{"*a" * 20}*b.py"]\n'})
    assert found(project, "alpha") == [near]


def history_of(project):
    """How many known commits changed each file, and the commits' ids."""
    with project.workspace() as workspace:
        history = History(workspace.index.db)
        churn = history.churn(list(workspace.index.files))
        return {path: each.commits for path, each in churn.items()}, history.hashes()


def test_history_forgets_rewritten_commits(project):
    first = project.commit({"a.py": "0\n", "b.py": "0\n"})
    project.commit({"a.py": "1\n"})
    project.commit({"a.py": "2\n"})
    assert history_of(project)[0] == {"a.py": 2}
    project.git("reset", "--hard", first)
    second = project.commit({"b.py": "1\n"})
    assert history_of(project) == ({"b.py": 1}, {first, second})


def test_history_in_a_shallow_clone_ends_at_its_boundary_and_grows_with_it(project, tmp_path):
    project.commit({"a.py": "0\n", "b.py": "0\n"})
    for number in (1, 2, 3):
        project.commit({"a.py": f"{number}\n"})
    project.git("clone", "--depth=2", project.root.as_uri(), tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    # The oldest commit seems to add every file, which says nothing about them.
    assert history_of(clone)[0] == {"a.py": 1}
    clone.git("fetch", "--unshallow")
    assert history_of(clone) == history_of(project)
    assert_equals_fresh(clone)
