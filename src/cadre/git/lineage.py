"""Questions to git about history: what commits changed, what files held, and how branches relate to HEAD."""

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
    """Empty for a deleted file."""


def _path_changes(repo: Repo, command: Sequence[str], revisions: Sequence[str]) -> list[PathChange]:
    """Runs a git command that lists changed files, and has git pair the names of each renamed file."""
    options, revisions = (*command, "-z", "--name-status"), ("--end-of-options", *revisions, "--")
    try:
        listing = repo.run(*options, "-M40%", *revisions)
    except GitError:
        # A partial clone lacks the blobs to compare, but can still see that a file has moved unchanged.
        listing = repo.run(*options, "-M100%", *revisions, ok=(0, 128))
    fields = iter(map(paths.from_bytes, listing.split(b"\0")[:-1]))
    changes = []
    for status, path in zip(fields, fields, strict=False):
        if status.startswith("R"):
            changes.append(PathChange(path, next(fields)))
        else:
            changes.append(PathChange("" if status == "A" else path, "" if status == "D" else path))
    return changes


def file_changes(repo: Repo, *commits: str) -> list[PathChange]:
    """The files that one commit changed, or that differ between two commits."""
    return _path_changes(repo, ("diff-tree", "-r", "--no-commit-id"), commits)


def renames_since(repo: Repo, since: int) -> dict[str, str]:
    """Maps the old path of each file that was renamed after the time `since` to its latest path."""
    command = ("log", "--no-show-signature", "--format=", "--diff-filter=R", f"--max-age={since}")
    moved: dict[str, str] = {}
    for old, new in _path_changes(repo, command, ["HEAD"]):
        moved.setdefault(old, moved.get(new, new))
    return moved


def commits_touching(repo: Repo, names: Collection[str], since: str, limit: int) -> list[str]:
    """The commits of HEAD that changed these paths, newest first. `since` and its ancestors are left out."""
    options = ("--ignore-missing", "--full-history", "--no-merges", f"--max-count={limit}")
    revisions = ["HEAD", f"^{since}"] if since else ["HEAD"]
    return repo.run("rev-list", *options, *revisions, "--", *map(paths.to_os, names)).decode().split()


def outside_head(repo: Repo, commits: Collection[str]) -> set[str]:
    """The commits, of those given, that this clone has and that are not ancestors of HEAD."""
    listing = repo.run("rev-list", "--ignore-missing", "--stdin", stdin=as_input(["^HEAD", *commits]))
    return set(listing.decode().split()) & set(commits)


def branch_tip(repo: Repo, branch: str) -> str:
    """The last commit of the local branch, or else of a remote branch of that name. Empty if there is neither."""
    patterns = (f"refs/heads/{branch}", f"refs/remotes/*/{branch}")
    return repo.run("for-each-ref", "--count=1", "--format=%(objectname)", *patterns).decode().strip()


def fork_point(repo: Repo, commit: str) -> str:
    """The merge base of the commit and HEAD. Empty if the commit is unknown, or shares no history with HEAD."""
    return repo.run("merge-base", "--end-of-options", commit, "HEAD", ok=(0, 1, 128)).decode().strip()


def changed_lines(repo: Repo, steps: Sequence[str], names: Collection[str]) -> set[str]:
    """The lines, with their `+` or `-`, that the steps change in these paths. A step is "COMMIT" or "NEW OLD"."""
    command = ("diff-tree", "--stdin", "--root", "-r", "-U0", "--no-renames", "--no-commit-id", "--")
    patch = repo.run(*command, *map(paths.to_os, names), stdin=as_input(steps), ok=(0, 128))
    lines = patch.decode(errors="replace").split("\n")
    return {line for line in lines if line.startswith(("+", "-")) and not line.startswith(("+++ ", "--- "))}


def lines_changed_since(repo: Repo, since: str, names: Collection[str]) -> set[str]:
    """The lines that the commits from `since` to HEAD changed. Of many commits, only the earliest are read."""
    return changed_lines(repo, commits_touching(repo, names, since, -1)[-_MOST_COMMITS_COMPARED:], names)


def first_to_write(repo: Repo, commits: Sequence[str], path: str, text: str) -> str:
    """Of these commits, which are newest first, the oldest that added or removed the text in a file, or else ''."""
    command = (
        "diff-tree",
        "--stdin",
        "-r",
        "-s",
        "--no-textconv",
        f"-S{paths.to_os(text)}",
        "--",
        paths.to_os(path),
    )
    return "".join(repo.run(*command, stdin=as_input(commits), ok=(0, 128)).decode().split()[-1:])


def subjects(repo: Repo, commits: Collection[str]) -> dict[str, str]:
    """The subject line of each commit. A commit that this clone lacks is left out."""
    command = ("rev-list", "--ignore-missing", "--no-walk", "--no-commit-header", "--format=%H %s", "--stdin")
    listing = repo.run(*command, stdin=as_input(commits)).decode(errors="replace")
    return {line.partition(" ")[0]: line.partition(" ")[2] for line in listing.split("\n") if line}


def content_at(repo: Repo, commit: str, path: str) -> bytes:
    """The content of a file in a commit. Empty if this clone has no such file."""
    return repo.run("cat-file", "blob", "--", f"{commit}:{paths.to_os(path)}", ok=(0, 128))


def independent_commits(repo: Repo, commits: Collection[str]) -> list[str]:
    """The commits, of those given, that are not an ancestor of any of the others."""
    return repo.run("merge-base", "--independent", *commits, ok=(0, 1, 128)).decode().split()


def ignored(repo: Repo, names: Collection[str]) -> set[str]:
    """The paths, of those given, that git would ignore, whether they exist or not."""
    listing = repo.run(
        *("--no-literal-pathspecs", "check-ignore", "--no-index", "--stdin", "-z"),
        stdin=b"".join(b"./" + paths.to_bytes(name) + b"\0" for name in names),
        ok=(0, 1, 128),
    )
    return {paths.from_bytes(name[2:]) for name in listing.split(b"\0")[:-1]}


def had_text(repo: Repo, commit: str, path: str, text: str) -> bool:
    """Whether a file held the text at a commit. If the file was absent, any file with its suffix or stem counts."""
    if content := content_at(repo, commit, path):
        return paths.to_bytes(text) in content.replace(b"\0", b"")
    stem, _, suffix = path.rpartition("/")[2].rpartition(".")
    others = (f":(glob,icase)**/{paths.to_os(name)}" for name in (f"{stem}.*", f"*.{suffix}"))
    command = ("--no-literal-pathspecs", "grep", "-l", "-F", "-e", paths.to_os(text), commit, "--", *others)
    return bool(repo.run(*command, ok=(0, 1, 128)))


def ever_added(repo: Repo, glob: str) -> set[str]:
    """The paths matching a glob that any commit of any branch, tag or stash has added."""
    selection = ("--all", "--diff-filter=A", "--no-renames")
    output = ("--format=", "--name-only", "-z", "--no-show-signature")
    listing = repo.run("--no-literal-pathspecs", "log", *selection, *output, "--", glob)
    return {paths.from_bytes(name) for name in listing.split(b"\0") if name}


def last_commits(repo: Repo, names: Collection[str]) -> dict[str, tuple[str, str]]:
    """For each path, the newest commit of HEAD that changed it, and that commit's time in seconds."""
    options = ("--format=%x00%H %ct", "--name-only", "-z", "--no-renames", "--no-show-signature", "--root")
    folders = {name.rpartition("/")[0] or name for name in names}
    newest: dict[str, tuple[str, str]] = {}
    listing = repo.run("log", *options, "HEAD", "--", *map(paths.to_os, folders))
    for heading, changed in commit_records(listing):
        commit, _, seconds = heading.partition(" ")
        newest = dict.fromkeys(changed, (commit, seconds)) | newest
    return {name: newest[name] for name in names if name in newest}


def files_with_words(repo: Repo, commit: str, words: Collection[str]) -> dict[str, set[str]]:
    """For each of the words that occurs in a commit's files, the paths of those files."""
    if not words:
        return {}
    search = ("-w", "-I", "-F", "-f", "-")
    output = ("-o", "-z", "--no-line-number", "--no-column", "--no-color")
    listing = repo.run("grep", *output, *search, commit, "--", stdin=as_input(words), ok=(0, 1, 128))
    files: dict[str, set[str]] = {}
    for place, _, word in (line.partition(b"\0") for line in listing.split(b"\n") if line):
        files.setdefault(paths.from_bytes(word), set()).add(paths.from_bytes(place.partition(b":")[2]))
    return files
