"""A scratch clone that can be set to any commit, with no later commit in sight."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def git(folder: Path, *args: str) -> str:
    command = ["git", "-C", str(folder), "-c", "core.quotePath=false", *args]
    done = subprocess.run(command, capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def grep(clone: Path, commit: str, *options_and_text: str) -> bool:
    """Whether a file of the commit holds the text."""
    *options, text = options_and_text
    command = ["git", "-C", str(clone), "grep", "-qIF", *options, "-e", text, commit]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def changes(clone: Path, most: int) -> Iterator[tuple[str, dict[str, str]]]:
    """Recent commits without merges, newest first, each with its files and their status letters."""
    log = git(clone, "log", "--no-merges", "--no-renames", "--name-status", "--format=%x00%H", f"-{most}")
    for record in log.split("\0")[1:]:
        commit, *rows = filter(None, record.split("\n"))
        yield commit, {row[2:]: row[0] for row in rows}


@contextmanager
def scratch_clone(clone: Path) -> Iterator[Path]:
    """It borrows the clone's objects and has no refs, so only HEAD's ancestors can be reached."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        git(root, "init", "-q")
        objects = git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
        (root / ".git/objects/info/alternates").write_text(objects)
        yield root


def _leave_out_missing_blobs(root: Path, commit: str) -> None:
    """A partial clone lacks large files. A sparse checkout keeps them from looking deleted."""
    rows = [row.split(None, 3) for row in git(root, "ls-tree", "-r", commit).splitlines()]
    blobs = {blob: path for _, kind, blob, path in rows if kind == "blob"}
    command = ["git", "-C", str(root), "cat-file", "--batch-check=%(objectname)", "--buffer"]
    answers = subprocess.run(
        command, input="\n".join(blobs), capture_output=True, text=True, check=True
    ).stdout
    missing = [blobs[answer.split()[0]] for answer in answers.splitlines() if answer.endswith("missing")]
    git(root, "config", "core.sparseCheckout", "true")
    (root / ".git/info/sparse-checkout").write_text("".join(["/*\n", *(f"!/{path}\n" for path in missing)]))


def stage(root: Path, commit: str, files: dict[str, str]) -> bool:
    """Check out the commit's parent, with the commit's change to these files as uncommitted work.

    False, with a message, if the clone lacks one of the blobs.
    """
    try:
        _leave_out_missing_blobs(root, f"{commit}^")
        git(root, "checkout", "-q", "--force", "--detach", f"{commit}^")
        git(root, "clean", "-qfd")
        git(root, "restore", f"--source={commit}", "--staged", "--worktree", "--", *files)
    except subprocess.CalledProcessError as error:
        print(f"Left out {commit[:10]}: {error.stderr.decode().strip()}", file=sys.stderr)
        return False
    return True
