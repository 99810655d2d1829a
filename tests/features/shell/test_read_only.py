"""Repositories set up so that a reading command writes, starts a program or reads outside.

Each case first shows that the command does so when it is run directly.
"""

import os
import random
import shlex
import subprocess

import pytest

from cadre.features.shell.rules import rules
from support import Project, needs

OUTSIDE = "text-from-outside"


def snapshot(folder):
    """Every file but our own state, with what would show that it was written."""
    files = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)  # noqa: PTH118
    stats = {file: os.lstat(file) for file in files if "/.git/cadre/" not in file}
    return {file: (stat.st_ino, stat.st_mtime_ns, stat.st_size) for file, stat in stats.items()}


def directly(project, command):
    needs(command.split()[0])
    done = subprocess.run(
        command, shell=True, cwd=project.root, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    return (done.stdout + done.stderr).decode()


@pytest.fixture
def repository(project):
    """a.txt is changed, same.txt only touched. `mark` leaves a file behind when it is started."""
    project.commit(
        {"a.txt": "one\n", "same.txt": "same\n", ".gitattributes": "*.txt diff=x filter=x=y merge=x\n"}
    )
    project.write({"a.txt": "two\n", "../mark": f"#!/bin/sh\ntouch {shlex.quote(str(project.root))}/M\n"})
    project.write({"../outside/a.txt": f"{OUTSIDE}\n"})
    project.mark = project.root.parent / "mark"
    project.mark.chmod(0o755)
    os.utime(project.root / "same.txt", (1, 1))
    return project


def configured(*keys):
    def set_up(project):
        for key in keys:
            project.git("config", *(key.split(" ") if " " in key else (key, project.mark)))

    return set_up


def included_filter(project):
    project.write({"tracked.cfg": f'[filter "x=y"]\nclean = {project.mark}\nrequired = true\n'})
    project.git("config", "include.path", "../tracked.cfg")


def users_filter(project):
    project.git("config", "--global", "filter.x=y.clean", project.mark)


def tracked_hook(project):
    (project.root / ".husky").mkdir()
    (project.root / ".husky/post-index-change").symlink_to(project.mark)
    project.git("config", "core.hooksPath", ".husky")
    project.git("tag", "-am", "First", "v1")


def staged_with_textconv(project):
    project.git("add", "a.txt")
    configured("diff.x.textconv")(project)


def signed_commit(project):
    header, _, message = project.git("cat-file", "commit", "HEAD").partition("\n\n")
    signature = "gpgsig -----BEGIN PGP SIGNATURE-----\n \n x\n -----END PGP SIGNATURE-----"
    project.write({"commit": f"{header}\n{signature}\n\n{message}\n"})
    project.git("update-ref", "HEAD", project.git("hash-object", "-wt", "commit", "commit"))
    configured("gpg.program", "format.pretty %G?", "pretty.mine %GS")(project)


def merge_with_driver(project):
    project.git("switch", "-qc", "topic")
    project.commit()
    project.git("switch", "-q", "main")
    project.commit({"a.txt": "three\n"})
    project.git("merge", "-s", "ours", "-m", "Merge", "topic")
    configured("merge.x.driver", "log.diffMerges remerge")(project)


def submodule(*keys):
    def set_up(project):
        inner = Project.create(project.root / "inner")
        inner.commit({"b.txt": "one\n", ".gitattributes": "*.txt filter=inner\n"})
        project.git("add", "inner")
        inner.write({"b.txt": "two\n"})
        project.git("config", "diff.submodule", "diff")
        for key in keys:
            inner.git("config", key, project.mark)

    return set_up


def stash(project):
    project.git("stash")


@pytest.mark.parametrize(
    ("set_up", "command"),
    [
        (configured("diff.external"), "git diff"),
        (configured("diff.x.command"), "git diff"),
        (configured("diff.x.textconv"), "git log -p"),
        (configured("diff.x.textconv"), "git blame a.txt"),
        (configured("core.fsmonitor"), "git status"),
        (configured("filter.x=y.clean"), "git status"),
        (configured("filter.x=y.clean"), "git blame a.txt"),
        (configured("filter.x=y.clean"), "git ls-files -m"),
        (configured("filter.x=y.process"), "git diff"),
        (included_filter, "git diff"),
        (users_filter, "git diff"),
        (tracked_hook, "git diff"),
        (tracked_hook, "git describe --dirty"),
        (staged_with_textconv, "git status -v"),
        (signed_commit, "git log"),
        (signed_commit, "git show --pretty=mine"),
        (merge_with_driver, "git show -m"),
        (merge_with_driver, "git show --diff-merges=r"),
        (submodule("filter.inner.clean"), "git status"),
        (submodule("filter.inner.clean"), "git -C inner diff"),
        (submodule("core.fsmonitor"), "git status"),
        (submodule("diff.external"), "git diff"),
        (stash, "git stash list -- --output=M"),
    ],
)
def test_git_starts_nothing_and_writes_nothing(repository, set_up, command):
    set_up(repository)
    before = snapshot(repository.root)
    repository.ask("smart_shell", command=command)
    assert snapshot(repository.root) == before
    directly(repository, command)
    assert (repository.root / "M").exists()


def test_git_still_tells_the_truth(repository):
    submodule("filter.inner.clean")(repository)
    text = repository.ask("smart_shell", command="git diff --name-only").text
    assert text == "a.txt\ninner\n[exit 0]"
    included_filter(repository)
    outcome = repository.ask("smart_shell", command="git diff a.txt")
    assert "-one\n+two" in outcome.text
    assert outcome.warnings[0].endswith("may only seem changed: a.txt")


def naming_outside(key, text):
    def set_up(project):
        project.write({"../outside/a.txt": text})
        project.git("config", key, project.root.parent / "outside/a.txt")

    return set_up


def linked_ignore_revs(project):
    (project.root / "revs").symlink_to("../outside/a.txt")
    project.git("config", "--global", "blame.ignoreRevsFile", "revs")


def other_git_dir(project):
    Project.create(project.root.parent / "outside").commit()
    project.write({"inner/.git": "gitdir: ../../outside/.git\n"})


def other_work_tree(project):
    inner = Project.create(project.root / "inner")
    inner.commit({"a.txt": "one\n"})
    inner.git("config", "core.worktree", project.root.parent / "outside")


def folder_turned_link(project):
    project.commit({"dir/a.txt": "one\n", "x/y/z": ""})
    (project.root / "dir").rename(project.root / "moved")
    (project.root / "dir").symlink_to("../outside")
    (project.root / "deep").symlink_to("x/y")


def linked_ignore_file(project):
    project.write({"../outside/a.txt": f"{OUTSIDE}{{\n"})
    (project.root / ".ignore").symlink_to("../outside/a.txt")


def linked_folder(project):
    project.write({f"../outside/{OUTSIDE}": ""})
    (project.root / "out").symlink_to("../outside")


def link_past_the_longest_path(project):
    """The system follows it, but a program that resolves links itself cannot even look at it."""
    steps = os.pathconf(project.root, "PC_PATH_MAX") // 250
    (project.root / ("d" * 249)).mkdir()
    short = project.root
    for _ in range(steps):
        (short / ("d" * 249)).mkdir(exist_ok=True)
        (short / "s").symlink_to("d" * 249)
        short /= "s"
    (short / ("e" * 249)).symlink_to(project.root.parent / "outside")
    (project.root / "far").symlink_to(short.relative_to(project.root) / ("e" * 249))


@pytest.mark.parametrize(
    ("set_up", "command"),
    [
        (naming_outside("blame.ignoreRevsFile", OUTSIDE), "git blame a.txt"),
        (naming_outside("mailmap.file", f"{OUTSIDE} <test@example.com>"), "git log"),
        (naming_outside("core.attributesFile", f"* {OUTSIDE}?"), "git diff"),
        (naming_outside("core.excludesFile", f"[b{OUTSIDE}]"), "git check-ignore -v b"),
        (linked_ignore_revs, "git blame a.txt"),
        (other_git_dir, "git -C inner show"),
        (other_work_tree, "git -C inner diff"),
        (folder_turned_link, "git grep text"),
        (folder_turned_link, "git blame deep/../dir/a.txt"),
        (linked_ignore_file, "rg two"),
        (linked_folder, "ls o*/t*"),
        (linked_folder, "find a.txt -printf o*/t*"),
        (link_past_the_longest_path, "cat far/a.txt"),
    ],
)
def test_nothing_outside_is_shown(repository, set_up, command):
    set_up(repository)
    assert OUTSIDE not in repository.call("smart_shell", command=command).text
    assert OUTSIDE in directly(repository, command)


WORDS = [
    *(
        "a.txt",
        "same.txt",
        ".",
        "inner",
        "out",
        "out/a.txt",
        "o*/*",
        "../outside/a.txt",
        "link",
        "M",
        "HEAD",
        "main",
    ),
    *(
        "HEAD:a.txt",
        "--",
        "-",
        "",
        "1",
        "1,1:a.txt",
        "text",
        "1p",
        "%G?",
        "--output=M",
        "-oM",
        "-f",
        "--no-index",
    ),
]


def test_random_commands_from_the_allowlist_only_read(repository):
    for set_up in (
        merge_with_driver,
        signed_commit,
        tracked_hook,
        submodule("filter.inner.clean"),
        linked_folder,
    ):
        set_up(repository)
    repository.write({"a.txt": "four\n"})
    repository.git("stash", "store", repository.git("stash", "create"))
    (repository.root / "link").symlink_to("../outside/a.txt")
    configured("diff.external", "diff.x.textconv", "filter.x=y.clean", "core.fsmonitor", "core.pager")(
        repository
    )
    before = snapshot(repository.root.parent)
    generator, ran = random.Random(1), 0
    for name, reader in [*rules().readers.items()] * int(os.environ.get("FUZZ_ROUNDS", "4")):
        words = list(name)
        for _ in range(generator.randrange(5)):
            if reader.flags and generator.random() < 0.6:
                flag, marker = generator.choice([*reader.flags.items()])
                words += [flag.replace("NUM", "2"), *[generator.choice(WORDS)] * (marker in ("=", "<"))]
            else:
                words.append(generator.choice(WORDS))
        command = shlex.join(words).replace("'o*/*'", "o*/*")
        outcome = repository.ask("smart_shell", command=command, raw=True)
        ran += not outcome.data["blocked"]
        assert OUTSIDE not in outcome.text, command
        assert snapshot(repository.root.parent) == before, command
    assert ran > 100
