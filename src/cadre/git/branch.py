"""The branch that work is on, and what was committed on it."""

from cadre.base.text import paths
from cadre.git.repo import Repo

_HEADS = b"refs/heads/"
# A rebase detaches HEAD, but the work is still that of the branch.
_NAMING_FILES = ("HEAD", "rebase-merge/head-name", "rebase-apply/head-name")


def current_branch(repo: Repo) -> str:
    """Returns the branch, or a label for a detached HEAD. It avoids starting git, because every call needs it."""
    for name in _NAMING_FILES:
        try:
            ref = (repo.git_dir / name).read_bytes().strip().removeprefix(b"ref: ")
        except OSError:
            continue
        if ref == _HEADS + b".invalid":  # The refs are in a reftable.
            ref = repo.run("symbolic-ref", "--quiet", "HEAD", ok=(0, 1)).strip()
        if ref.startswith(_HEADS):
            return paths.from_bytes(ref.removeprefix(_HEADS))
    linked = repo.git_dir != repo.common_dir
    return f"detached HEAD in {paths.from_os(repo.git_dir.name)}" if linked else "detached HEAD"


def committed_since(repo: Repo, commit: str, moment: float) -> list[str]:
    """Returns the files that this branch changed after a commit and a time. The time excludes pulled commits."""
    selection = ("--first-parent", "--no-merges", "--ignore-missing", f"--max-age={int(moment)}")
    output = ("--no-renames", "--no-show-signature", "--format=", "--name-only", "-z")
    revisions = ["HEAD", f"^{commit}"] if commit else ["HEAD"]
    listing = repo.run("log", *selection, *output, *revisions, "--")
    return [paths.from_bytes(name) for name in listing.split(b"\0") if name]
