"""Resolving a ref to a range of commits, and finding the lines that differ between two texts.

Lines are compared in this process, so no diff driver or textconv program that a repository names ever runs.
libgit2 compares them, because difflib takes quadratic time on files with many equal lines.
"""

from collections.abc import Sequence
from typing import NamedTuple

from cadre.base.errors import CadreError
from cadre.base.text.quoting import one_line
from cadre.git.repo import Repo


class CommitRange(NamedTuple):
    base: str | None
    """The commit to compare with, or None for the empty state before the first commit."""
    target: str | None
    """The last commit of the range, or None for the work tree."""


class Hunk(NamedTuple):
    removed: range
    added: range

    @property
    def is_line_for_line(self) -> bool:
        return len(self.removed) == len(self.added)


def _require_commit(repo: Repo, ref: str) -> str:
    commit = None if "\0" in ref or len(ref) > 1024 else repo.find_commit(ref or "HEAD")
    if commit is None:
        raise CadreError(
            f"{one_line(ref or 'HEAD', 80)!r} is not a commit here. "
            "Name a branch, a tag, a commit such as HEAD~1, or a range A..B."
        )
    return commit


def ref_of(diff: str | bool) -> str:
    """Returns the ref in a tool's `diff` argument, or "" if that is a boolean, which clients may spell as text."""
    return "" if str(diff).strip().lower() in ("true", "false") else str(diff)


def resolve_range(repo: Repo, ref: str) -> CommitRange:
    """Resolves a caller's ref to a range of commits.

    An empty ref is the uncommitted work. `A` is everything since this branch left A, with the uncommitted work. `A..B`
    and `A...B` are what B gained since it left A, and `A^!` is that one commit.
    """
    if ref in ("", "HEAD"):
        return CommitRange(repo.head(), None)
    if ref.endswith("^!"):
        commit = _require_commit(repo, ref[:-2])
        return CommitRange(repo.find_commit(f"{commit}^"), commit)
    first, dots, last = ref.replace("...", "..").partition("..")
    start, end = _require_commit(repo, first), _require_commit(repo, last)
    merge_base = repo.run("merge-base", start, end, ok=(0, 1)).decode().strip()
    return CommitRange(merge_base or start, end if dots else None)


def commits(repo: Repo, span: CommitRange) -> set[str]:
    end = span.target or repo.head()
    if end is None or end == span.base:
        return set()
    return set(repo.run("rev-list", end, *([f"^{span.base}"] if span.base else [])).decode().split())


def hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    """Returns the ranges of line numbers that differ between two texts."""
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
    """Returns a unified diff without file headers, or "" if the texts are equal."""
    import pygit2

    as_text = pygit2.enums.DiffOption.FORCE_TEXT
    patch = pygit2.Patch.create_from(old.encode(), new.encode(), flag=as_text, context_lines=context)
    _, mark, rest = (patch.text or "").partition("\n@@")
    return (mark + rest).removeprefix("\n").removesuffix("\n")
