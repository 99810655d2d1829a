"""Following a client into another worktree of the repository that we were started in."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from cadre.base.errors import CadreError
from cadre.git.repo import Repo


def followed(start: Path, places: Iterable[Path]) -> Path:
    """The first of the client's places that is in this repository decides. Others never widen what we read."""
    for place in places:
        if place == start:
            break
        with suppress(CadreError):
            theirs, ours = Repo.discover(place), Repo.discover(start)
            if theirs.common_dir == ours.common_dir:
                same_folder = theirs.root / start.resolve().relative_to(ours.root)
                return start if theirs == ours else same_folder if same_folder.is_dir() else theirs.root
    return start
