"""Reading which files and lines a list of commits removed. A rename counts as a deletion here."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from cadre.base.text import paths
from cadre.git.records import as_input, commit_records
from cadre.git.repo import GitError, Repo

_LONGEST_LINE = 500


class Edit(NamedTuple):
    commit: str
    time: int
    path: str
    removed: list[str]
    added: list[str]


def deletions(repo: Repo, commits: Sequence[str]) -> Iterator[tuple[str, int, str]]:
    """Yields (commit, time, path) for each deleted or renamed file. It needs no blobs, so a partial clone works."""
    options = ("--stdin", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=D", "--format=%x00%H %ct")
    listing = repo.run("diff-tree", *options, stdin=as_input(commits))
    for header, deleted in commit_records(listing):
        commit, _, time = header.partition(" ")
        yield from ((commit, int(time or 0), path) for path in deleted)


def _old_path(header: bytes) -> str:
    name = header[4:].rstrip(b"\n").removesuffix(b"\t")
    if name.startswith(b'"'):
        name = name[1:-1].decode("unicode_escape").encode("latin-1")
    return paths.from_bytes(name)


def edits(repo: Repo, commits: Sequence[str], globs: Collection[str]) -> Iterator[Edit]:
    """Yields the changed lines of each modified or deleted file that matches a glob. A missing blob raises.

    The commits must fit a pipe's buffer, as all are sent before any answer is read.
    """
    settings = ("--no-literal-pathspecs", "-c", "core.bigFileThreshold=2m")
    selection = ("--stdin", "-r", "--no-renames", "--diff-filter=DM")
    output = ("-U0", "--no-prefix", "--format=%x00%H %ct")
    pathspecs = [f":(icase){glob}" for glob in globs]
    with repo.start(*settings, "diff-tree", *selection, *output, "--", *pathspecs) as git:
        assert git.stdin
        assert git.stdout
        git.stdin.write(as_input(commits))
        git.stdin.close()
        commit, time, edit = "", "", None
        for line in git.stdout:
            if line.startswith((b"\0", b"diff ")):
                yield from filter(None, [edit])
                edit = None
                if line[0] == 0:
                    commit, _, time = line[1:].decode().strip().partition(" ")
            elif edit is None:
                if line.startswith(b"--- "):
                    edit = Edit(commit, int(time or 0), _old_path(line), [], [])
                    git.stdout.readline()
            elif line.startswith((b"-", b"+")):
                side = edit.removed if line.startswith(b"-") else edit.added
                side.append(line[1:_LONGEST_LINE].decode(errors="replace").rstrip())
        yield from filter(None, [edit])
    if git.returncode:
        raise GitError("git cannot read the files of earlier commits.")
