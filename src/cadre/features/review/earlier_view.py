"""The repository as it was before a change, so that a name can be resolved as it was then."""

from collections.abc import Callable, Collection, Hashable, Mapping
from functools import cached_property
from typing import Any

from cadre.base.model import Definition, FileInfo, Import, PackedNames, Parsed
from cadre.graph.diffs.change import Diff
from cadre.graph.edges import Graph
from cadre.store.snapshots import Value
from cadre.store.view import Overlay, View


class EarlierView(View):
    """The current view, with the old version of each changed file in place of the new one."""

    def __init__(self, now: View, diff: Diff) -> None:
        super().__init__(now.committed, Overlay)
        self._now, self._remembered = now, dict[Hashable, Any]()
        self._changed = {file.path for file in diff.files}
        self._old_files = {file.old.path: file for file in diff.files if file.status != "added"}

    def _old_parsed(self, path: str) -> Parsed | None:
        return self._old_files[path].old.parsed if path in self._old_files else None

    def text(self, path: str, text_now: Callable[[str], str]) -> str:
        return "\n".join(self._old_files[path].old.lines) if path in self._old_files else text_now(path)

    def remember(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        if key not in self._remembered:
            self._remembered[key] = compute()
        value: Value = self._remembered[key]
        return value

    def remember_of_file(self, path: str, key: Hashable, compute: Callable[[], Value]) -> Value:
        return compute() if path in self._old_files else self._now.remember_of_file(path, key, compute)

    @cached_property
    def files(self) -> Mapping[str, FileInfo]:
        unchanged = {path: info for path, info in self._now.files.items() if path not in self._changed}
        return unchanged | {
            path: FileInfo(path, "", language=file.old.parsed.language, role=file.role, skip=file.old.skip)
            for path, file in self._old_files.items()
        }

    def definitions(self, path: str) -> list[Definition]:
        return list(old.definitions) if (old := self._old_parsed(path)) else self._now.definitions(path)

    def imports(self, path: str) -> list[Import]:
        return list(old.imports) if (old := self._old_parsed(path)) else self._now.imports(path)

    def name_table(self, path: str) -> PackedNames:
        return old.names if (old := self._old_parsed(path)) else self._now.name_table(path)

    def named(self, names: Collection[str]) -> list[tuple[str, Definition]]:
        return [
            (path, definition)
            for path, name in self.definers(names)
            for definition in self.definitions(path)
            if definition.name == name
        ]

    @cached_property
    def _old_definers(self) -> dict[str, set[str]]:
        definers: dict[str, set[str]] = {}
        for path in self._old_files:
            for definition in self.definitions(path):
                definers.setdefault(definition.name, set()).add(path)
        return definers

    def definers(self, names: Collection[str]) -> list[tuple[str, str]]:
        unchanged = [row for row in self._now.definers(names) if row[0] not in self._changed]
        old = [(path, name) for name in names for path in self._old_definers.get(name, ())]
        return sorted(unchanged + old)


def earlier_graph(graph: Graph, diff: Diff) -> Graph:
    """The graph before a diff. Use it only to resolve names and paths, as its searches still read the current index."""
    view = EarlierView(graph.view, diff)
    return Graph(view, lambda path: view.text(path, graph.modules.text))
