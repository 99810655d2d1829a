"""What became of files and of branches."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from cadre.base.text import paths
from cadre.git.records import as_input, commit_records
from cadre.git.repo import GitError, Repo

_MOST_COMMITS_COMPARED = 500


class PathChange(NamedTuple):
    before: str
    """Empty for an added file."""
    after: str
    """Empty for a deleted one."""


def file_changes(repo: Repo, *commits: str) -> list[PathChange]:
    """What one commit changed, or what differs between two."""
    command = ("diff-tree", "-r", "-z", "--no-commit-id", "--name-status")
    try:
        listing = repo.run(*command, "-M40%", "--end-of-options", *commits, "--")
    except GitError:
        # A partial clone lacks the blobs to compare, but can still see that a file has moved unchanged.
        listing = repo.run(*command, "-M100%", "--end-of-options", *commits, "--", ok=(0, 128))
    fields = iter(map(paths.from_bytes, listing.split(b"\0")[:-1]))
    changes = []
    for status, path in zip(fields, fields, strict=False):
        after = next(fields) if status[0] == "R" else "" if status == "D" else path
        changes.append(PathChange("" if status == "A" else path, after))
    return changes


def touching(repo: Repo, names: Collection[str], since: str, limit: int) -> list[str]:
    """The commits of HEAD that changed these paths, newest first. `since` and its ancestors are left out."""
    command = (
        "rev-list",
        "--ignore-missing",
        "--full-history",
        "--no-merges",
        f"--max-count={limit}",
        "HEAD",
    )
    return (
        repo.run(*command, *([f"^{since}"] if since else []), "--", *map(paths.to_os, names)).decode().split()
    )


def outside_head(repo: Repo, commits: Collection[str]) -> set[str]:
    """Those commits that this clone has and that are no ancestors of HEAD."""
    listing = repo.run("rev-list", "--ignore-missing", "--stdin", stdin=as_input(["^HEAD", *commits]))
    return set(listing.decode().split()) & set(commits)


def branch_tip(repo: Repo, branch: str) -> str:
    """Of the local branch, or else of a remote one with that name; empty if there is neither."""
    patterns = (f"refs/heads/{branch}", f"refs/remotes/*/{branch}")
    return repo.run("for-each-ref", "--count=1", "--format=%(objectname)", *patterns).decode().strip()


def fork_point(repo: Repo, commit: str) -> str:
    """Empty if the commit is unknown, or shares no history with HEAD."""
    return repo.run("merge-base", "--end-of-options", commit, "HEAD", ok=(0, 1, 128)).decode().strip()


def changed_lines(repo: Repo, steps: Sequence[str], names: Collection[str]) -> set[str]:
    """The lines, with their `+` or `-`, that these steps change in these paths. A step is `commit` or `new old`."""
    command = ("diff-tree", "--stdin", "--root", "-r", "-U0", "--no-renames", "--no-commit-id", "--")
    patch = repo.run(*command, *map(paths.to_os, names), stdin=as_input(steps), ok=(0, 128))
    lines = patch.decode(errors="replace").split("\n")
    return {line for line in lines if line.startswith(("+", "-")) and not line.startswith(("+++ ", "--- "))}


def lines_changed_since(repo: Repo, since: str, names: Collection[str]) -> set[str]:
    """The lines that the commits from `since` to HEAD changed. Of many commits, only the earliest are read."""
    return changed_lines(repo, touching(repo, names, since, -1)[-_MOST_COMMITS_COMPARED:], names)


def subjects(repo: Repo, commits: Collection[str]) -> dict[str, str]:
    """For those of the commits that this clone has."""
    command = ("rev-list", "--ignore-missing", "--no-walk", "--no-commit-header", "--format=%H %s", "--stdin")
    listing = repo.run(*command, stdin=as_input(commits)).decode(errors="replace")
    return {line.partition(" ")[0]: line.partition(" ")[2] for line in listing.split("\n") if line}


def content_at(repo: Repo, commit: str, path: str) -> bytes:
    """Empty if this clone has no such file."""
    return repo.run("cat-file", "blob", "--", f"{commit}:{paths.to_os(path)}", ok=(0, 128))


def latest(repo: Repo, commits: Collection[str]) -> list[str]:
    """Those that are no ancestors of the others."""
    return repo.run("merge-base", "--independent", *commits, ok=(0, 1, 128)).decode().split()


def ignored(repo: Repo, names: Collection[str]) -> set[str]:
    """Those paths that git would ignore, whether they exist or not."""
    listing = repo.run(
        *("--no-literal-pathspecs", "check-ignore", "--no-index", "--stdin", "-z"),
        stdin=b"".join(b"./" + paths.to_bytes(name) + b"\0" for name in names),
        ok=(0, 1, 128),
    )
    return {paths.from_bytes(name[2:]) for name in listing.split(b"\0")[:-1]}


def had_word(repo: Repo, commit: str, path: str, word: str) -> bool:
    """Whether a file had the word at that commit. If it was not there yet, any file of its type or stem will do."""
    if content := content_at(repo, commit, path):
        return paths.to_bytes(word) in content.replace(b"\0", b"")
    stem, _, suffix = path.rpartition("/")[2].rpartition(".")
    others = (f":(glob,icase)**/{paths.to_os(name)}" for name in (f"{stem}.*", f"*.{suffix}"))
    command = ("--no-literal-pathspecs", "grep", "-l", "-F", "-e", paths.to_os(word), commit, "--", *others)
    return bool(repo.run(*command, ok=(0, 1, 128)))


def ever_added(repo: Repo, glob: str) -> set[str]:
    """The paths matching a glob that any commit of any branch, tag or stash has added."""
    options = (
        "--all",
        "--format=",
        "--name-only",
        "-z",
        "--diff-filter=A",
        "--no-renames",
        "--no-show-signature",
    )
    listing = repo.run("--no-literal-pathspecs", "log", *options, "--", glob)
    return {paths.from_bytes(name) for name in listing.split(b"\0") if name}


def last_commits(repo: Repo, names: Collection[str]) -> dict[str, tuple[str, str]]:
    """For each path, the newest commit of HEAD that changed it, and that commit's time in seconds."""
    options = ("--format=%x00%H %ct", "--name-only", "-z", "--no-renames", "--no-show-signature", "--root")
    folders = {name.rpartition("/")[0] or name for name in names}
    found: dict[str, tuple[str, str]] = {}
    for heading, changed in commit_records(
        repo.run("log", *options, "HEAD", "--", *map(paths.to_os, folders))
    ):
        commit, _, seconds = heading.partition(" ")
        found = dict.fromkeys(changed, (commit, seconds)) | found
    return {name: found[name] for name in names if name in found}


def files_with_words(repo: Repo, commit: str, words: Collection[str]) -> dict[str, set[str]]:
    """For each of the words that a commit holds, the files that hold it."""
    found: dict[str, set[str]] = {}
    command = (
        "grep",
        "-o",
        "-z",
        "-w",
        "-I",
        "-F",
        "--no-line-number",
        "--no-column",
        "--no-color",
        "-f",
        "-",
    )
    listing = repo.run(*command, commit, "--", stdin=as_input(words), ok=(0, 1, 128)) if words else b""
    for place, _, word in (line.partition(b"\0") for line in listing.split(b"\n") if line):
        found.setdefault(paths.from_bytes(word), set()).add(paths.from_bytes(place.partition(b":")[2]))
    return found
