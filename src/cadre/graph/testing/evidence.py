"""What speaks for each test file, given a change: named signals to weigh, and reasons to show."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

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
_PROSE_KINDS = (Kind.HEADING, Kind.ADR, Kind.KEY, Kind.BLOCK, Kind.TEST)


@dataclass
class Clues:
    signals: dict[str, float] = field(default_factory=dict)
    reasons: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    """The changed definitions whose names it may hold."""

    @property
    def speaks(self) -> bool:
        """A test with signals alone is not affected: it only resembles the change."""
        return bool(self.reasons or self.names)


def _short(path: str) -> str:
    """A file name, with its folder if that says more."""
    parts = shown(path).split("/")
    return "/".join(parts[-2:] if subject(path) != subject(parts[-1]) else parts[-1:])


def _called_name(definition: Definition) -> str:
    special = definition.name.startswith("__") or definition.name in ("constructor", "initialize")
    return definition.parent.rpartition(".")[2] if special and definition.parent else definition.name


def _users_in_file(file: FileChange, names: Collection[str]) -> list[str]:
    """A test seldom names a private helper, but it names what uses the helper."""
    words = [whole_word(name) for name in names]
    found = []
    for each in without_locals(file.new.parsed.definitions):
        if each.kind in (Kind.FUNCTION, Kind.METHOD) and _called_name(each) not in names:
            body = "\n".join(file.new.lines[each.line : each.end])
            if any(word.search(body) for word in words):
                found.append(_called_name(each))
    return found


class _Gatherer:
    def __init__(self, view: View, suite: Collection[str], files: Sequence[FileChange]) -> None:
        self.view, self.suite, self.files = view, suite, files
        # A long test file covers more, whatever the change.
        self.found = {test: Clues({"size": math.log1p(view.files[test].lines) / 5}) for test in suite}
        self.links = reach(view, [side.path for file in files for side in (file.new, file.old)], suite)
        largest = max(len(file.changed_code) for file in files)
        self.weights = {
            file.path: math.log(3 + len(file.changed_code)) / math.log(3 + largest) for file in files
        }

    def _raise(self, test: str, signal: str, value: float) -> None:
        signals = self.found[test].signals
        signals[signal] = max(signals.get(signal, 0.0), value)

    def _scaled(self, signal: str, scores: Mapping[str, float]) -> None:
        """Relative to the best test, unless even that one is weak."""
        best = max([1.0, *scores.values()])
        for test, score in scores.items():
            self._raise(test, signal, score / best)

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
            alike: dict[str, float] = defaultdict(float)
            for term in sorted(set(terms(file.path))):
                for test in holders[term]:
                    alike[test] += rarity(len(holders[term]), len(self.suite))
            best = max([rarity(3, len(self.suite)), *alike.values()])
            for test, score in alike.items():
                self._raise(test, "path", self.weights[file.path] * score / best)
            language = family(file.language)
            twins = [
                t for t in by_subject[subject(file.path)] if family(self.view.files[t].language) == language
            ]
            for test in twins:
                if alike[test] >= max(alike[other] for other in twins) - 1e-9 or test in self.links:
                    self._raise(test, "named", self.weights[file.path] / math.sqrt(len(twins)))
                    named.setdefault(test, f"named after {_short(file.path)}")
        for test, reason in named.items():
            self.found[test].reasons.append(reason)

    def _holding(self, signal: str, names: Iterable[str]) -> dict[str, list[str]]:
        held = defaultdict(list)
        scores: dict[str, float] = defaultdict(float)
        for name in list(dict.fromkeys(names))[:_MOST_NAMES]:
            matches = self._matches(terms(name)[-1:])
            best = max(matches.values(), default=0.0) or 1.0
            for test, score in matches.items():
                scores[test] += rarity(len(matches), len(self.suite)) * (score / best) ** 2
                held[test].append(name)
        self._scaled(signal, scores)
        return held

    def definition_names(self) -> None:
        changed = [
            each
            for file in self.files
            for each in file.definitions
            if each.definition.kind not in _PROSE_KINDS
        ]
        changed.sort(key=lambda each: -each.lines)
        names = list(dict.fromkeys(_called_name(each.definition) for each in changed))[:_MOST_NAMES]
        for test, held in self._holding("names it", names).items():
            self.found[test].names = held
        coded = [file for file in self.files if file.definitions][:_MOST_NAMES]
        self._holding("names its user", (user for file in coded for user in _users_in_file(file, names)))

    def wording(self) -> None:
        code = keywords("\n".join(line for file in self.files for line in file.changed_code))
        counts = self.view.frequencies(code)
        rarest = sorted(counts, key=lambda term: (counts[term][0], term))[:_MOST_TERMS]
        self._scaled("words", self._matches(rarest))

    def imports(self) -> None:
        for test in self.links.keys() & self.found.keys():
            link = self.links[test]
            if link.hops:
                self._raise(test, "near", 1 / link.hops)
                self.found[test].reasons.append(_way(link))

    def history(self) -> None:
        best: dict[str, tuple[int, str]] = {}
        for file in self.files:
            shared = {
                t: n for t, n in self.view.history.changed_with(file.old.path).items() if t in self.suite
            }
            for test, commits in shared.items():
                weight = self.weights[file.path]
                self._raise(test, "changes with it", weight * math.sqrt(commits / (1 + max(shared.values()))))
                best[test] = max(best.get(test, (0, "")), (commits, file.path))
        for test, (commits, path) in best.items():
            if commits >= 2:
                self.found[test].reasons.append(f"changed with {_short(path)} in {commits} commits")


def _way(link: Link) -> str:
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
    return gatherer.found
