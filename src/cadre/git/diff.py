"""Which files differ between two commits, and which lines between two texts.

Lines are compared in this process, so no diff driver or textconv program that a repository names ever runs.
libgit2 does it, as difflib takes quadratic time on files with many equal lines.
"""

from collections.abc import Sequence
from typing import NamedTuple

from cadre.base.errors import CadreError
from cadre.base.text.quoting import one_line
from cadre.git.repo import Repo


class CommitRange(NamedTuple):
    base: str | None
    """None stands for nothing at all: before the first commit."""
    target: str | None
    """None stands for the work tree."""


class Hunk(NamedTuple):
    removed: range
    added: range


def _commit(repo: Repo, ref: str) -> str:
    found = None if "\0" in ref or len(ref) > 1024 else repo.find_commit(ref or "HEAD")
    if found is None:
        raise CadreError(
            f"{one_line(ref or 'HEAD', 80)!r} is not a commit here. "
            "Name a branch, a tag, a commit such as HEAD~1, or a range A..B."
        )
    return found


def _fork_point(repo: Repo, one: str, other: str) -> str:
    return repo.run("merge-base", one, other, ok=(0, 1)).decode().strip() or one


def ref_of(diff: str | bool) -> str:
    """A `diff` argument is a ref or a switch, which clients that follow the schema spell as text."""
    return "" if str(diff).strip().lower() in ("true", "false") else str(diff)


def span(repo: Repo, ref: str) -> CommitRange:
    """What a caller means by a ref.

    Nothing is the uncommitted work. `A` is all since this branch left A, with the uncommitted work. `A..B` and
    `A...B` are what B gained since it left A, and `A^!` is that one commit.
    """
    if ref in ("", "HEAD"):
        return CommitRange(repo.head(), None)
    if ref.endswith("^!"):
        commit = _commit(repo, ref[:-2])
        return CommitRange(repo.find_commit(f"{commit}^"), commit)
    first, dots, last = ref.replace("...", "..").partition("..")
    start, end = _commit(repo, first), _commit(repo, last)
    return CommitRange(_fork_point(repo, start, end), end if dots else None)


def commits(repo: Repo, span: CommitRange) -> set[str]:
    end = span.target or repo.head()
    if end is None or end == span.base:
        return set()
    return set(repo.run("rev-list", end, *([f"^{span.base}"] if span.base else [])).decode().split())


def hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    """The line numbers that differ."""
    import pygit2

    before, after = ("".join(f"{line}\n" for line in lines).encode() for lines in (old, new))
    flags = pygit2.enums.DiffOption.FORCE_TEXT | pygit2.enums.DiffOption.INDENT_HEURISTIC
    patch = pygit2.Patch.create_from(before, after, flag=flags, context_lines=0)
    return [
        Hunk(
            range(hunk.old_start, hunk.old_start + hunk.old_lines),
            range(hunk.new_start, hunk.new_start + hunk.new_lines),
        )
        for hunk in patch.hunks
    ]


def unified(old: str, new: str, context: int = 3) -> str:
    """A unified diff without file headers; empty if the texts are equal."""
    import pygit2

    as_text = pygit2.enums.DiffOption.FORCE_TEXT
    patch = pygit2.Patch.create_from(old.encode(), new.encode(), flag=as_text, context_lines=context)
    _, mark, rest = (patch.text or "").partition("\n@@")
    return (mark + rest).removeprefix("\n").removesuffix("\n")
