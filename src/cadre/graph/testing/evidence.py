"""The evidence that a change affects each test file: named signals to weigh, and reasons to show."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from cadre.base.model import Definition, Kind, Role
from cadre.base.text.paths import shown
from cadre.base.text.terms import keywords, rarity, terms, whole_word
from cadre.graph.diffs.change import FileChange
from cadre.graph.diffs.definitions import without_locals
from cadre.graph.testing.reach import Link, reach
from cadre.graph.testing.suite import subject
from cadre.store.view import View
from cadre.syntax.languages import family

_MOST_NAMES = 40
_MOST_TERMS = 40
_CACHED_NAMES = 1_000
_PROSE_KINDS = (Kind.HEADING, Kind.ADR, Kind.KEY, Kind.BLOCK, Kind.TEST)


@dataclass
class Clues:
    signals: dict[str, float] = field(default_factory=dict)
    reasons: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    """The changed definitions whose names the test file may hold."""

    @property
    def is_affected(self) -> bool:
        """Whether the test counts as affected. With signals alone, it only resembles the change."""
        return bool(self.reasons or self.names)


@lru_cache(maxsize=_CACHED_NAMES)
def _short(path: str) -> str:
    """A file's name, with its folder if the name alone says little, as `index.ts` does."""
    parts = shown(path).split("/")
    return "/".join(parts[-2:] if subject(path) != subject(parts[-1]) else parts[-1:])


def _called_name(definition: Definition) -> str:
    """The name by which code uses a definition: that of its class, for a constructor or a special method."""
    special = definition.name.startswith("__") or definition.name in ("constructor", "initialize")
    return definition.parent.rpartition(".")[2] if special and definition.parent else definition.name


def _users_in_file(file: FileChange, names: Collection[str]) -> list[str]:
    """The file's functions that use these names. A test seldom names a private helper, but names its users."""
    words = [whole_word(name) for name in names]
    users = []
    for definition in without_locals(file.new.parsed.definitions):
        if definition.kind in (Kind.FUNCTION, Kind.METHOD) and _called_name(definition) not in names:
            body = "\n".join(file.new.lines[definition.line : definition.end])
            if any(word.search(body) for word in words):
                users.append(_called_name(definition))
    return users


class _Gatherer:
    def __init__(self, view: View, suite: Collection[str], files: Sequence[FileChange]) -> None:
        self.view, self.suite, self.files = view, suite, files
        # A long test file covers more, whatever the change.
        self.clues = {test: Clues({"size": math.log1p(view.files[test].lines) / 5}) for test in suite}
        self.links = reach(view, [side.path for file in files for side in (file.new, file.old)], suite)
        largest = max(len(file.changed_code) for file in files)
        self.weights = {
            file.path: math.log(3 + len(file.changed_code)) / math.log(3 + largest) for file in files
        }

    def _record(self, test: str, signal: str, value: float) -> None:
        signals = self.clues[test].signals
        signals[signal] = max(signals.get(signal, 0.0), value)

    def _record_scaled(self, signal: str, scores: Mapping[str, float]) -> None:
        """Records each score relative to the best one, unless even that one is weak."""
        best = max([1.0, *scores.values()])
        for test, score in scores.items():
            self._record(test, signal, score / best)

    def _matches(self, wanted: Sequence[str]) -> dict[str, float]:
        return {info.path: score for info, score in self.view.search(wanted) if info.path in self.suite}

    def file_names(self) -> None:
        by_subject, holders = defaultdict(list), defaultdict(list)
        for test in self.suite:
            by_subject[subject(test)].append(test)
            for term in set(terms(test)):
                holders[term].append(test)

        named: dict[str, str] = {}
        for file in self.files:
            likeness: dict[str, float] = defaultdict(float)
            for term in sorted(set(terms(file.path))):
                for test in holders[term]:
                    likeness[test] += rarity(len(holders[term]), len(self.suite))
            best = max([rarity(3, len(self.suite)), *likeness.values()])
            for test, score in likeness.items():
                self._record(test, "path", self.weights[file.path] * score / best)
            language = family(file.language)
            namesakes = by_subject[subject(file.path)]
            namesakes = [test for test in namesakes if family(self.view.files[test].language) == language]
            for test in namesakes:
                if likeness[test] >= max(likeness[other] for other in namesakes) - 1e-9 or test in self.links:
                    self._record(test, "named", self.weights[file.path] / math.sqrt(len(namesakes)))
                    named.setdefault(test, f"named after {_short(file.path)}")
        for test, reason in named.items():
            self.clues[test].reasons.append(reason)

    def _record_names(self, signal: str, names: Iterable[str]) -> dict[str, list[str]]:
        """Scores the test files by which of the names they hold, and returns those names for each file."""
        held = defaultdict(list)
        scores: dict[str, float] = defaultdict(float)
        for name in list(dict.fromkeys(names))[:_MOST_NAMES]:
            matches = self._matches(terms(name)[-1:])
            best = max(matches.values(), default=0.0) or 1.0
            for test, score in matches.items():
                scores[test] += rarity(len(matches), len(self.suite)) * (score / best) ** 2
                held[test].append(name)
        self._record_scaled(signal, scores)
        return held

    def definition_names(self) -> None:
        changes = [change for file in self.files for change in file.definitions]
        changes = [change for change in changes if change.definition.kind not in _PROSE_KINDS]
        changes.sort(key=lambda change: -change.lines)
        names = list(dict.fromkeys(_called_name(change.definition) for change in changes))[:_MOST_NAMES]
        for test, held in self._record_names("names it", names).items():
            self.clues[test].names = held
        code_files = [file for file in self.files if file.definitions][:_MOST_NAMES]
        users = (user for file in code_files for user in _users_in_file(file, names))
        self._record_names("names its user", users)

    def wording(self) -> None:
        code = keywords("\n".join(line for file in self.files for line in file.changed_code))
        counts = self.view.frequencies(code)
        rarest = sorted(counts, key=lambda term: (counts[term][0], term))[:_MOST_TERMS]
        self._record_scaled("words", self._matches(rarest))

    def imports(self) -> None:
        for test in self.links.keys() & self.clues.keys():
            link = self.links[test]
            if link.hops:
                self._record(test, "near", 1 / link.hops)
                self.clues[test].reasons.append(_import_reason(link))

    def history(self) -> None:
        best: dict[str, tuple[int, str]] = {}
        for file in self.files:
            companions = self.view.history.changed_with(file.old.path)
            shared = {path: commits for path, commits in companions.items() if path in self.suite}
            for test, commits in shared.items():
                share = math.sqrt(commits / (1 + max(shared.values())))
                self._record(test, "changes with it", self.weights[file.path] * share)
                best[test] = max(best.get(test, (0, "")), (commits, file.path))
        for test, (commits, path) in best.items():
            if commits >= 2:
                self.clues[test].reasons.append(f"changed with {_short(path)} in {commits} commits")


def _import_reason(link: Link) -> str:
    if link.hops > 1:
        return f"reaches {_short(link.origin)} through {_short(link.via)}"
    return f"{'imports' if link.imported else 'in the scope of'} {_short(link.origin)}"


def gather(view: View, suite: Collection[str], files: Sequence[FileChange]) -> dict[str, Clues]:
    """The evidence for every test of the suite. `files` must not be empty."""
    files = sorted(files, key=lambda file: (file.role is not Role.SOURCE, -len(file.changed_code)))
    gatherer = _Gatherer(view, suite, files)
    gatherer.file_names()
    gatherer.definition_names()
    gatherer.wording()
    gatherer.imports()
    gatherer.history()
    return gatherer.clues
