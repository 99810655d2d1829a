"""A temporary repository that can be moved to any commit of another, and that shows no later commits."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cadre.git.repo import Repo


@contextmanager
def scratch_repo(origin: Repo) -> Iterator[Repo]:
    """Yields a repository with the origin's objects and no refs. No file is checked out, so no filter can run."""
    with tempfile.TemporaryDirectory(prefix="cadre-replay-") as folder:
        root = Path(folder).resolve()
        object_format = origin.run("rev-parse", "--show-object-format").decode().strip()
        origin.run("init", "--quiet", "--template=", f"--object-format={object_format}", str(root))
        repo = Repo.discover(root)
        (repo.git_dir / "objects/info/alternates").write_bytes(bytes(origin.common_dir / "objects"))
        if origin.shallow_boundary():
            shutil.copy(origin.common_dir / "shallow", repo.git_dir)
        (repo.git_dir / "info").mkdir(exist_ok=True)
        (repo.git_dir / "info/sparse-checkout").write_text("!/*\n")
        for name, value in (("sparseCheckout", "true"), ("fsmonitor", "false"), ("hooksPath", "no-hooks")):
            repo.run("config", f"core.{name}", value)
        yield repo


def move_to(scratch: Repo, commit: str) -> None:
    scratch.run("update-ref", "--no-deref", "HEAD", commit)
    scratch.run("read-tree", "--reset", "-u", "HEAD")
