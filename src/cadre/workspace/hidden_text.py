"""Recognising the text of hidden files where it turns up under no name, or under an earlier name."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property

from cadre.base.text.decoding import decode
from cadre.git import worktree
from cadre.git.repo import Repo

DISTINCTIVE_LENGTH = 12
"""A line shorter than this could be from any file."""
_MOST_BYTES = 8 << 20


class HiddenText:
    def __init__(self, repo: Repo, hidden_paths: Callable[[], Iterable[str]]) -> None:
        self._repo, self._hidden_paths = repo, hidden_paths

    def lines_of(self, path: str) -> set[str]:
        """Returns the non-blank lines of a file on disk, without their indentation."""
        with suppress(OSError):
            if decoded := decode(worktree.read(self._repo.root, path, _MOST_BYTES) or b""):
                return set(map(str.strip, decoded.text.split("\n"))) - {""}
        return set()

    @cached_property
    def _lines_by_file(self) -> list[set[str]]:
        """The lines of each hidden file. The smallest files are read first, up to 8 MiB in all."""
        on_disk = ((worktree.fingerprint(self._repo.root, path, -1), path) for path in self._hidden_paths())
        files, room = [], _MOST_BYTES
        for size, path in sorted((details.size, path) for details, path in on_disk if details):
            if (room := room - size) >= 0:
                files.append(self.lines_of(path))
        return files

    @cached_property
    def distinctive_lines(self) -> set[str]:
        return {line for lines in self._lines_by_file for line in lines if len(line) >= DISTINCTIVE_LENGTH}

    def holds_most_of(self, lines: Iterable[str]) -> bool:
        """Whether a file that the user hides from cf has most of these lines, as it does after a rename."""
        wanted = set(map(str.strip, lines)) - {""}
        wanted = {line for line in wanted if len(line) >= DISTINCTIVE_LENGTH} or wanted
        return bool(wanted) and any(2 * len(wanted & hidden) > len(wanted) for hidden in self._lines_by_file)
