"""Finding the likely new name of a path, symbol or task that a doc names and that was removed."""

import difflib
import posixpath
from collections import Counter
from functools import cached_property

from cadre.drift.docs.evidence import Gone, RemovalFinder
from cadre.drift.docs.present import Present
from cadre.drift.docs.scan import FOLDER
from cadre.drift.docs.suspects import Suspect
from cadre.drift.mentions import PATH, SYMBOL
from cadre.drift.past import MOST_RENAMES, Past, named_code
from cadre.git.lineage import PathChange
from cadre.graph.diffs.change import Diff, read_change
from cadre.graph.renames import renamed_definition
from cadre.store.memo import Removal
from cadre.syntax.languages import language_of
from cadre.syntax.manifests import task_kind

_MOST_FILES = 12


class Successors:
    def __init__(self, past: Past, present: Present, finder: RemovalFinder) -> None:
        self._checkout = past.checkout
        self._past = past
        self._present = present
        self._finder = finder

    def of(self, suspect: Suspect, gone: Gone) -> str:
        """The name that the removed thing has now, after any number of renames. Empty if it has none."""
        kind = gone.removal.kind
        for _ in range(MOST_RENAMES):
            if not (new := self._next_name(gone)) or self._exists(kind, new):
                return new
            name = new.rpartition({PATH: "/", FOLDER: "/", SYMBOL: "."}.get(kind, " "))[2]
            later = [
                removal
                for removal in self._past.memo.removals([name])
                if removal.kind == kind
                and removal.time >= gone.removal.time
                and (gone.qualified or removal.path == new)
            ]
            renamed = Suspect(suspect.doc, suspect.mention._replace(name=name), later)
            if (gone_again := self._finder.confirm([renamed])[0]) is None:
                break
            gone = gone_again
        return ""

    def _exists(self, kind: str, name: str) -> bool:
        if kind == SYMBOL:
            return bool(self._present.definitions(name.rpartition(".")[2]))
        if kind in (PATH, FOLDER):
            return self._present.has_path(name)
        return any(self._present.task_files(kind, name))

    def _next_name(self, gone: Gone) -> str:
        """The name that the removing change itself gave the removed thing. Empty if there is none."""
        removal, drift = gone.removal, self._checkout.drift
        state = removal.commit or [
            self._past.head,
            drift.stale,
            [self._checkout.view.files[path].blob for path in drift.untracked],
        ]
        find = self._renamed_definition if gone.qualified else self._renamed_path
        return self._past.memo.recall(("successor", state, removal.path, gone.qualified), lambda: find(gone))

    def _changes(self, removal: Removal) -> list[PathChange]:
        if removal.commit:
            return self._past.changes(removal.commit)
        return [
            PathChange(
                "" if file.status == "added" else file.old.path, "" if file.status == "deleted" else file.path
            )
            for file in self._uncommitted.files
        ]

    @cached_property
    def _uncommitted(self) -> Diff:
        return read_change(self._checkout)

    def _renamed_path(self, gone: Gone) -> str:
        removal = gone.removal
        changes = self._changes(removal)
        if removal.kind == PATH:
            return dict(changes).get(removal.path, "")
        # A folder was renamed to wherever at least half of its files went.
        moved = [
            (before.removeprefix(removal.path), after)
            for before, after in changes
            if before.startswith(f"{removal.path}/")
        ]
        folders = Counter(after.removesuffix(tail) for tail, after in moved if after.endswith(tail))
        return next((folder for folder, files in folders.most_common(1) if 2 * files >= len(moved)), "")

    def _code_after(self, removal: Removal, wanted: list[str]) -> dict[str, dict[str, str]]:
        if removal.commit:
            by_version = self._past.code([(removal.commit, path) for path in wanted])
            return {path: code for (_, path), code in by_version.items()}
        view = self._checkout.view
        return {path: named_code(path, self._present.text(path), view.definitions(path)) for path in wanted}

    def _nearest_changes(self, removal: Removal) -> list[PathChange]:
        """The changed files that may hold a renamed definition: its old file, then added files, then near ones."""

        def file_type(path: str) -> tuple[object, object]:
            return language_of(path), task_kind(path)

        def distance(change: PathChange) -> tuple[bool, bool, int]:
            shared_prefix = posixpath.commonprefix([change.after, removal.path])
            return change.before != removal.path, bool(change.before), -len(shared_prefix)

        kept = (change for change in self._changes(removal) if change.after)
        same_type = (change for change in kept if file_type(change.after) == file_type(removal.path))
        return sorted(same_type, key=distance)[:_MOST_FILES]

    def _renamed_definition(self, gone: Gone) -> str:
        """Of the names that the removing change added, the one whose code is most like the removed code."""
        removal = gone.removal
        changes, parent = self._nearest_changes(removal), self._finder.commit_before(removal)
        old_paths = {removal.path, *(change.before for change in changes if change.before)}
        before = self._past.code([(parent, path) for path in old_paths])
        after = self._code_after(removal, [change.after for change in changes])
        old_names = {name for code in before.values() for name in code}
        added = {
            name: text
            for code in after.values()
            for name, text in code.items()
            if name and name not in old_names and (removal.kind == SYMBOL or not name.startswith("scripts."))
        }
        # Between definitions with equal code, such as two one-line getters, the more similar name wins.
        by_name = sorted(added, key=lambda name: -difflib.SequenceMatcher(None, gone.qualified, name).ratio())
        candidates = {name: (name.rpartition(".")[2], added[name]) for name in by_name}
        old_code = before[parent, removal.path].get(gone.qualified, "")
        return renamed_definition(removal.name, old_code, candidates) or ""
