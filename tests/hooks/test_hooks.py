import os
import shutil
import subprocess
import sys
import time

import pytest

from cadre.git import hooks as git_hooks
from cadre.git.repo import Repo
from cadre.hooks import install as hooks
from cadre.hooks import scripts
from cadre.store.index import Index
from snapshots import snapshot
from support import Project


def executable(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


class Captures:
    """Stands in for Python. Each start holds a pipe open, so reading it to its end waits for all of them."""

    def __init__(self, folder):
        self.program = executable(folder / "it's python", '#!/bin/sh\necho "$PWD" >&9\n')

    def during(self, project, *args):
        done = subprocess.run(
            ["sh", "-c", 'git "$@" 9>&1 >/dev/null', "sh", *map(str, args)],
            cwd=project.root,
            capture_output=True,
            text=True,
            check=True,
        )
        self.stderr = done.stderr
        return done.stdout.splitlines()

    def on_commit(self, project):
        return len(self.during(project, "commit", "-q", "--allow-empty", "-m", "Change"))


@pytest.fixture
def captures(tmp_path, monkeypatch):
    captures = Captures(tmp_path)
    monkeypatch.setattr(scripts, "PROGRAM", (str(captures.program), *scripts.PROGRAM[1:]))
    return captures


@pytest.fixture
def repo(project):
    project.commit({"a.py": "A = 1\n"})
    return Repo.discover(project.root)


def test_a_commit_brings_the_index_to_head_whatever_the_project_holds(project, repo):
    hooks.install(repo)
    assert project.git("status", "--porcelain", "--ignored") == ""
    head = project.commit({"click/__init__.py": "raise SystemExit(9)\n"})
    path, deadline = repo.git_dir / "cadre" / "index.db", time.monotonic() + 120
    while not path.exists() or Index(path).marker().commit != head:
        assert time.monotonic() < deadline
        time.sleep(0.2)
    assert "click/__init__.py" in Index(path).files


def test_one_capture_for_each_move_of_head(project, repo, captures):
    project.git("switch", "-qc", "topic")
    for number in range(100):
        project.commit({f"{number}.txt": "text"})
    project.git("switch", "-q", "main")
    project.commit({"b.py": ""})
    hooks.install(repo)
    for command, expected in [
        ("switch -q topic", 1),
        ("rebase -q main", 1),
        ("commit -q --amend -m Other", 1),
        ("checkout -q -- a.py", 0),
        ("switch -qc same-commit", 0),
        ("switch -q main", 1),
        ("cherry-pick topic~4..topic", 1),
        ("merge -q --no-edit topic", 1),
    ]:
        assert len(captures.during(project, *command.split())) == expected, command


THEIRS = {
    "exit 0": '#!/bin/sh\necho "${0##*/}" >>.git/log\nexit 0\n',
    "no shebang": "echo post-commit >>.git/log\n",
    "python": f"#!{sys.executable}\nimport sys\nprint(sys.argv[0].split('/')[-1], file=open('.git/log', 'a'))\n",
    "neighbour": '#!/bin/sh\n. "$(dirname "$0")/shared.sh"\n',
    "symlink": None,
}


@pytest.mark.parametrize("kind", THEIRS)
def test_their_hook_runs_once_and_comes_back(project, repo, captures, kind):
    folder = repo.git_dir / "hooks"
    executable(folder / "shared.sh", 'echo "${0##*/}" >>.git/log\n')
    if kind == "symlink":
        executable(project.root / "tools" / "dispatch", THEIRS["exit 0"])
        (folder / "post-commit").symlink_to("../../tools/dispatch")
    else:
        executable(folder / "post-commit", THEIRS[kind])
    changing = ("log", "logs", "objects", "refs", "index", "COMMIT_EDITMSG")
    before = snapshot(repo.git_dir, changing), snapshot(project.root)
    hooks.install(repo)
    once = snapshot(repo.git_dir)
    assert hooks.install(repo).runs and snapshot(repo.git_dir) == once
    assert captures.on_commit(project) == 1
    assert (repo.git_dir / "log").read_text() == "post-commit\n"
    assert hooks.uninstall(repo) == []
    assert (snapshot(repo.git_dir, changing), snapshot(project.root)) == before


def test_their_hook_keeps_its_arguments_input_and_status(project, repo, captures):
    executable(repo.git_dir / "hooks" / "post-rewrite", '#!/bin/sh\necho "$1 $(wc -l)" >.git/log\n')
    executable(repo.git_dir / "hooks" / "post-checkout", "#!/bin/sh\nexit 3\n")
    hooks.install(repo)
    project.git("commit", "-q", "--amend", "-m", "Other")
    assert (repo.git_dir / "log").read_text().split() == ["amend", "1"]
    with pytest.raises(subprocess.CalledProcessError):
        captures.during(project, "switch", "-qc", "topic")


def test_a_disabled_hook_stays_disabled(project, repo, captures):
    executable(repo.git_dir / "hooks" / "post-commit", THEIRS["exit 0"]).chmod(0o644)
    hooks.install(repo)
    assert captures.on_commit(project) == 1 and not (repo.git_dir / "log").exists()


def test_lines_added_to_our_hook_run_and_outlive_it(project, repo, captures):
    hooks.install(repo)
    with (repo.git_dir / "hooks" / "post-commit").open("a") as hook:
        hook.write("echo added >>.git/log\n")
    assert captures.on_commit(project) == 1
    hooks.uninstall(repo)
    assert captures.on_commit(project) == 0
    assert (repo.git_dir / "log").read_text() == "added\nadded\n"


def test_an_overwritten_hook_is_noticed_and_no_hook_is_lost(project, repo, captures):
    hook = executable(repo.git_dir / "hooks" / "post-commit", "# first\n")
    hooks.install(repo)
    hook.write_text("# second\n")
    assert hooks.status(repo).silent == ("post-commit",)
    assert hooks.install(repo).runs and captures.on_commit(project) == 1
    (note,) = hooks.uninstall(repo)
    spare = repo.git_dir / "hooks.before-cadre" / "post-commit.1"
    assert (hook.read_text(), spare.read_text()) == ("# second\n", "# first\n") and str(spare) in note


def test_the_script_of_pre_commit_stays_in_place(project, repo, captures):
    text = '#!/bin/sh\n# File generated by pre-commit: https://pre-commit.com\nexec "$0.legacy" "$@"\n'
    hook = executable(repo.git_dir / "hooks" / "post-commit", text)
    before = snapshot(hook.parent)
    assert hooks.install(repo).runs and captures.on_commit(project) == 1 and hook.read_text() == text
    hooks.uninstall(repo)
    assert snapshot(hook.parent) == before


@pytest.mark.parametrize("place", ["husky", "global", "symlink"])
def test_a_tracked_or_global_folder_is_left_alone(project, repo, captures, home, place, monkeypatch):
    monkeypatch.setattr(git_hooks, "runs_config_hooks", lambda repo: False)
    folder = home / "hooks" if place == "global" else project.root / ".husky"
    folder.mkdir()
    if place == "husky":
        executable(folder / "_" / "h", 'sh -e "$(dirname "$(dirname "$0")")/${0##*/}" "$@"\n')
        for event in scripts.EVENTS:
            executable(folder / "_" / event, '#!/bin/sh\n. "$(dirname "$0")/h"\n')
        project.git("config", "core.hooksPath", ".husky/_")
    elif place == "global":
        project.git("config", "--global", "core.hooksPath", folder)
    else:
        shutil.rmtree(repo.git_dir / "hooks")
        (repo.git_dir / "hooks").symlink_to("../.husky")
    before = snapshot(project.root), snapshot(home)
    status = hooks.install(repo)
    assert (snapshot(project.root), snapshot(home)) == before
    assert not status.runs and captures.on_commit(project) == 0
    assert f"in {folder}:" in status.advice and status.advice.endswith(scripts.LINE_TO_ADD)
    for event in scripts.EVENTS:
        executable(folder / event, f"#!/bin/sh\nexit 0\n{scripts.LINE_TO_ADD}\n")
    assert not hooks.status(repo).runs
    for event in scripts.EVENTS:
        executable(folder / event, f"#!/bin/sh\n{scripts.LINE_TO_ADD}\n")
    assert hooks.status(repo).runs and captures.on_commit(project) == 1
    hooks.uninstall(repo)
    assert captures.on_commit(project) == 0 and captures.stderr == ""


def test_what_is_said_of_a_hooks_path_is_true_for_this_git(project, repo, captures, home):
    """From 2.54 on, git also runs hooks from its config."""
    project.git("config", "--global", "core.hooksPath", home / "hooks")
    config = (repo.git_dir / "config").read_bytes()
    status = hooks.install(repo)
    assert status.runs == git_hooks.runs_config_hooks(repo) == captures.on_commit(project)
    hooks.uninstall(repo)
    assert (repo.git_dir / "config").read_bytes() == config


def test_a_linked_worktree_uses_the_hooks_that_git_runs(project, repo, captures, tmp_path):
    before = snapshot(repo.git_dir / "hooks")
    project.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Project(tmp_path / "linked")
    for number in range(3):
        linked.commit({f"{number}.txt": ""})
    assert hooks.install(Repo.discover(linked.root)).runs and hooks.status(repo).runs
    assert captures.on_commit(project) == 1
    assert captures.during(linked, "rebase", "-q", "main") == [os.path.realpath(linked.root)]
    hooks.uninstall(Repo.discover(linked.root))
    assert snapshot(repo.git_dir / "hooks") == before


def test_commits_are_silent_once_the_program_is_gone(project, repo, captures):
    hooks.install(repo)
    for gone in captures.program, repo.git_dir / scripts.RUNNER:
        gone.unlink()
        assert captures.on_commit(project) == 0 and captures.stderr == ""
        assert hooks.status(repo).installed and not hooks.status(repo).runs
