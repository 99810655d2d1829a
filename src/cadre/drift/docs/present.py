"""Looking up whether the checkout still has a path, a symbol or a task, in any form that keeps a doc right."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache, cached_property

from cadre.base.model import Definition, Kind, Role
from cadre.base.text import paths
from cadre.base.text.terms import terms
from cadre.graph.checkout import Checkout
from cadre.graph.symbols import Symbol
from cadre.syntax.languages import is_code
from cadre.syntax.manifests import PACKAGE_FILES, packages, task_kind, tasks

_PROSE = (Role.DOC, Role.ADR, Role.CHANGELOG)
_ANY_CODE = (Role.SOURCE, Role.CONFIG, Role.VENDORED)
_MOST_FILES_READ = 50
_ALL = slice(None)


class Present:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._view = checkout.view
        # Docs name the same few things thousands of times.
        self.definitions, self.uses = cache(self._definitions), cache(self._uses)
        self.is_our_module, self.has_lost_member = cache(self._is_our_module), cache(self._has_lost_member)
        self._files_with = cache(self._find_files_with)
        self._graph = checkout.graph
        self.text = self._graph.modules.text

    @cached_property
    def _by_last_part(self) -> dict[str, list[str]]:
        """The paths of all files and folders, by their base name."""
        by_name: dict[str, list[str]] = {}
        seen = {""}
        for path in self._view.files:
            while path not in seen:
                seen.add(path)
                parent, _, name = path.rpartition("/")
                by_name.setdefault(name, []).append(path)
                path = parent
        return by_name

    def has_path(self, path: str) -> bool:
        """Whether a file or folder exists. A file that git ignores counts, but a folder of only such files does not."""
        on_disk = self._checkout.repo.root / paths.to_os(path)
        # Unlike `Path.is_file`, this does not raise for a name that is too long.
        return path in self._view.files or os.path.isfile(on_disk) or path in self.ending_in(path)  # noqa: PTH113

    def ending_in(self, tail: str) -> list[str]:
        namesakes = self._by_last_part.get(tail.rpartition("/")[2], ())
        return [path for path in namesakes if f"/{path}".endswith(f"/{tail}")]

    @cached_property
    def packages(self) -> set[str]:
        """The names of the packages that the repository's manifests declare, in lower case and with `_` for `-`."""
        declared: list[str] = []
        for name in PACKAGE_FILES:
            for path in self.ending_in(name):
                with suppress(ValueError, RecursionError):
                    declared += packages(name, self.text(path))[0]
        # A Go module is known by the last part of its path.
        names = (
            name if name.startswith("@") else re.sub(r"/v\d+$", "", name).rpartition("/")[2]
            for name in declared
        )
        return {name.lower().replace("-", "_") for name in names}

    def _is_our_module(self, module: str) -> bool:
        """Whether a module, named as in an import statement, belongs to this repository."""
        if f"{module.lower().replace('-', '_')}/".startswith((".", *(f"{name}/" for name in self.packages))):
            return True
        parts = re.split(r"[./:]+", module)
        top = "/".join(parts[:3] if parts[0] in ("com", "org", "net", "io") else parts[:1])
        return parts[0].lower() in self.packages or any(
            path.removesuffix(".py") in (top, f"src/{top}", f"lib/{top}") or "/" in top
            for path in (*self.ending_in(top), *self.ending_in(f"{top}.py"))
        )

    def _definitions(self, name: str) -> list[tuple[str, Definition]]:
        return [
            (path, definition)
            for path, definition in self._view.named([name])
            if definition.kind not in (Kind.HEADING, Kind.ADR) and self._view.files[path].role not in _PROSE
        ]

    def defined_among(self, names: Collection[str]) -> set[str]:
        """The names, of those given, that some file of code defines."""
        files = self._view.files
        return {name for path, name in self._view.definers(names) if is_code(files[path].language)}

    def _has_lost_member(self, owner: str, name: str) -> bool:
        """Whether `owner` is a class that has no such member, and inherits from nothing that could give it one."""
        classes = self.definitions(owner)
        return (
            bool(classes)
            and all(
                definition.kind == Kind.CLASS
                and not list(self._graph.names.base_tokens(Symbol(path, definition)))
                and not self.in_code(path, name, slice(definition.start - 1, definition.end))
                for path, definition in classes
            )
            and not any(member.parent.rpartition(".")[2] == owner for _, member in self.definitions(name))
        )

    def _find_files_with(self, word: str, roles: tuple[Role, ...]) -> list[str]:
        """The files of these roles that may hold the word: those that hold its rarest search term."""
        frequencies = self._view.frequencies(parts := terms(word))
        if not parts or len(frequencies) < len(set(parts)):
            return []
        candidates = self._view.holders(min(frequencies, key=frequencies.__getitem__))
        return sorted(path for path in candidates if self._view.files[path].role in roles)

    def in_code(self, path: str, word: str, lines: slice = _ALL) -> bool:
        """Whether the file uses the word outside comments and docstrings."""
        if word not in self.text(path):
            return False
        start = "" if word.startswith(".") else r"(?<![\w`])"
        use = re.compile(rf"{start}{re.escape(word)}(?![\w`])")
        return any(
            use.search(line) for line in self._graph.modules.uncommented_lines(path)[lines] if word in line
        )

    def _uses(self, word: str, roles: tuple[Role, ...]) -> bool:
        """Whether code still uses a name, which then comes from a dependency, a macro, an alias or an attribute."""
        candidates = self._files_with(word, roles)
        smallest_first = sorted(candidates, key=lambda path: self._view.files[path].size)
        return len(candidates) > _MOST_FILES_READ or any(self.in_code(path, word) for path in smallest_first)

    def defines_or_uses(self, name: str) -> bool:
        """Whether the name is defined, or code outside tests and examples still uses it."""
        return bool(self.definitions(name)) or self.uses(name, _ANY_CODE)

    def tests_use_member(self, name: str) -> bool:
        """Whether tests use `.name`. Then some class still has that member, perhaps from a base in a dependency."""
        return any(
            self.in_code(path, f".{name}") for path in self._files_with(name, (Role.TEST,))[:_MOST_FILES_READ]
        )

    @cached_property
    def _tasks(self) -> dict[str, dict[str, str]]:
        return {path: tasks(path, self.text(path)) for path in self._view.files if task_kind(path)}

    def task_files(self, kind: str, name: str) -> Iterator[str]:
        """The files that have this make target or package script."""
        return (path for path, names in self._tasks.items() if task_kind(path) == kind and name in names)
