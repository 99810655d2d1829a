"""Finding the files that differ between the index and the disk, and indexing them as an overlay."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from cadre.base.config import Settings
from cadre.base.errors import BusyError, DamagedError
from cadre.base.model import Fingerprint, Skip
from cadre.base.secrets.file_kinds import is_secret_path
from cadre.capture.drafts import MOST_BYTES, MOST_FILES, sync_drafts
from cadre.drift.comparison import Comparison, compare
from cadre.git import objects, worktree
from cadre.git.repo import Repo
from cadre.git.status import Status
from cadre.store.database import discard
from cadre.store.index import Index
from cadre.store.view import Overlay

_HASH_UP_TO = 64 << 20


@dataclass(frozen=True)
class Changes:
    repo: Repo
    settings: Settings
    index: Index
    secrets: Callable[[], Collection[str]]

    def compare(self, status: Status) -> Comparison:
        stored = self.index.files
        candidates = set(status.paths)
        # The commits differ if the index is locked, or if a commit has landed during this call.
        if status.commit != self.index.marker().commit:
            tree = objects.tree(self.repo, status.commit) if status.commit else {}
            at_head = {(path, entry.blob) for path, entry in tree.items()}
            candidates.update(
                path for path, _ in at_head ^ {(path, info.blob) for path, info in stored.items()}
            )
        on_disk: dict[str, Fingerprint | None] = {}
        uncaptured = 0
        # Changed files go first, so that a heap of untracked ones cannot crowd them out.
        for path in sorted(candidates, key=lambda path: (path not in stored, path.count("/"), path)):
            if path in stored and stored[path].skip == Skip.SUBMODULE:
                continue
            captured = path in stored and not stored[path].skip
            uncaptured += not captured
            if captured:
                limit = _HASH_UP_TO
            elif uncaptured <= 2 * MOST_FILES and not is_secret_path(path):
                limit = self.settings.max_file_bytes
            else:
                limit = -1  # The file is not read.
            on_disk[path] = worktree.fingerprint(self.repo.root, path, limit)
        drift, differing = compare(stored, on_disk)
        untracked = tuple(path for path in drift.untracked if path in status.paths)
        return Comparison(drift._replace(untracked=untracked), differing)

    def overlay(self, comparison: Comparison, path: Path, warn: Callable[[str], None]) -> Overlay:
        present = {name: fingerprint for name, fingerprint in comparison.differing.items() if fingerprint}
        hidden = frozenset(comparison.differing.keys() & self.index.files.keys())
        if not present:
            return Overlay(None, hidden)
        try:
            drafts = self._drafts(path, present, hidden)
        except (BusyError, DamagedError) as error:
            if isinstance(error, DamagedError):
                discard(path)
            drafts = self._drafts(None, present, hidden)
        if unindexed := sum(info.skip == Skip.UNCOMMITTED for info in drafts.files.values()):
            warn(
                f"{unindexed:,} uncommitted files were not indexed (the limit is {MOST_FILES:,} files or "
                f"{MOST_BYTES >> 20} MiB). Commit or ignore them."
            )
        return Overlay(drafts, hidden)

    def _drafts(self, path: Path | None, present: dict[str, Fingerprint], hidden: frozenset[str]) -> Index:
        def read(name: str) -> bytes | None:
            return worktree.read(self.repo.root, name, self.settings.max_file_bytes)

        def all_paths() -> set[str]:
            return (self.index.files.keys() - hidden) | present.keys()

        drafts = Index(path)
        try:
            sync_drafts(
                self.repo, self.settings, drafts, self.index.marker(), present, all_paths, read, self.secrets
            )
            drafts.pin()
        except BaseException:
            drafts.close()
            raise
        return drafts
