"""Finds the files and definitions that a task names explicitly."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cadre.base.model import FileInfo, Role
from cadre.route.task import Place, Task
from cadre.store.index import Index
from cadre.store.view import View

MOST_NAMES = 400
_MOST_NAMESAKES = 8
_PACKAGE_FILES = ("__init__", "index", "mod", "lib")


class Mentions(NamedTuple):
    paths: dict[str, float]
    """For each named file, the probability that it is the one meant among those of its name."""
    in_title: set[str]
    modules: dict[str, float]
    frames: list[Place]
    """The places that have a line or a function, with repository paths. The innermost stack frame is last."""
    definers: dict[str, list[str]]
    """For each name in the task, the files that define it."""


def _common_suffix_length(first: list[str], second: list[str]) -> int:
    pairs = list(zip(reversed(first), reversed(second), strict=False))
    return next((depth for depth, (one, other) in enumerate(pairs) if one != other), len(pairs))


def _best_matches(parts: list[str], candidates: Iterable[tuple[str, list[str]]]) -> tuple[list[str], int]:
    """Return the paths whose ends match most of `parts`, unless they are too many, and how many parts match."""
    depths = {path: _common_suffix_length(parts, path_parts) for path, path_parts in candidates}
    deepest = max(depths.values(), default=0)
    best = sorted(path for path, depth in depths.items() if depth == deepest)
    return (best if len(best) <= _MOST_NAMESAKES else []), deepest


def module_parts(path: str) -> list[str]:
    folder, slash, name = path.rpartition("/")
    parts = f"{folder}{slash}{name.rpartition('.')[0] or name}".split("/")
    return parts[:-1] if parts[-1] in _PACKAGE_FILES and len(parts) > 1 else parts


class PathLookup:
    """Finds files by the ends of their paths, and counts the captured files, the source files and their terms."""

    def __init__(self, files: Mapping[str, FileInfo]) -> None:
        self._files = files
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_module: dict[str, list[str]] = defaultdict(list)
        self.captured = self.sources = self.source_terms = 0
        for path, info in files.items():
            if not info.skip:
                self.captured += 1
                self._by_name[path.rpartition("/")[2]].append(path)
                if info.role == Role.SOURCE:
                    self.sources += 1
                    self.source_terms += info.terms
                    self._by_module[module_parts(path)[-1]].append(path)

    def files(self, written: str) -> list[str]:
        parts = [part for part in written.split("/") if part not in ("", ".", "..")]
        namesakes = self._by_name.get(parts[-1], ()) if parts else ()
        matches, depth = _best_matches(parts, ((path, path.split("/")) for path in namesakes))
        # A long path that shares only its file name with a file here belongs to some other project.
        return [path for path in matches if depth > 1 or len(parts) < 3 or "/" not in path]

    def current_path(self, path: str) -> str:
        """Follow a file of an old commit that has moved and kept its name. Any other path is returned as it is."""
        matches = () if path in self._files else self.files(path)
        return matches[0] if len(matches) == 1 else path

    def modules(self, parts: tuple[str, ...]) -> list[str]:
        """Return the files of the module with the longest dotted name that `parts` begins with."""
        for end in range(len(parts), 0, -1):
            candidates = ((path, module_parts(path)) for path in self._by_module.get(parts[end - 1], ()))
            matches, depth = _best_matches(list(parts[:end]), candidates)
            if matches and depth >= min(end, 2):
                return matches
        return []


def path_lookup(files: View | Index) -> PathLookup:
    return files.remember("paths", lambda: PathLookup(files.files))


def _relocated(view: View, frame: Place) -> Place:
    """Move a stack frame to where its function is now, since the trace may come from another version."""
    if not frame.function or not frame.line:
        return frame
    matches = [definition for definition in view.definitions(frame.path) if definition.name == frame.function]
    if not matches or any(match.start <= frame.line <= match.end for match in matches):
        return frame
    return frame._replace(line=min(matches, key=lambda match: abs(match.line - frame.line)).line)


def find_mentions(task: Task, view: View, lookup: PathLookup) -> Mentions:
    paths: dict[str, float] = {}
    in_title = set()
    frames = []
    for place in dict.fromkeys(task.places):
        matches = lookup.files(place.path)
        for path in matches:
            if not place.function:
                paths[path] = max(paths.get(path, 0), 1 / len(matches))
            if place.in_title:
                in_title.add(path)
            if place.line or place.function:
                frames.append(_relocated(view, place._replace(path=path)))
    modules: dict[str, float] = {}
    for parts in task.dotted[:MOST_NAMES]:
        matches = lookup.modules(parts)
        modules |= {path: max(modules.get(path, 0), 1 / len(matches)) for path in matches}
    names = {*task.title_names, *(name for name, _ in task.names.most_common(MOST_NAMES))}
    definers = defaultdict(list)
    for path, name in view.definers(names | task.title_words | set(task.guessed_names)):
        definers[name].append(path)
    return Mentions(paths, in_title, modules, frames, dict(definers))
