"""Finds the test, the doc and the translation file that go with the best-ranked files."""

import re

from cadre.base.model import Role
from cadre.graph.edges import Graph
from cadre.route.ranking import RankedFile, Ranking
from cadre.route.signals.explicit import KIND_OF_FILE
from cadre.store.view import View
from cadre.syntax.roles import family_of_copies, locale_of

_TEST_AFFIX = re.compile(r"^tests?_|[_.-](?:tests?|spec)$|(?<=[a-z])Tests?$")
_NEARLY_AS_GOOD = 2.5
_PASSAGES_WITH_TEXT = 3


def _subject(path: str) -> str:
    """Return what a file is about, going by its name: `url` for `url.ts`, `url.test.ts` and `url/tests.py`."""
    *folders, name = path.split("/")
    stem = _TEST_AFFIX.sub("", name.rpartition(".")[0])
    if folders and stem in ("tests", "test", "index", "__init__", "mod"):
        stem = _TEST_AFFIX.sub("", folders[-1])
    return stem.lower().strip("_")


def related_test(view: View, ranking: Ranking, path: str) -> RankedFile | None:
    """Return a test that is named after the file or imports it, or else the test that matches the task best."""
    ranked = {file.path: file for file in ranking.files if file.role == Role.TEST}
    ranks = {test: position for position, test in enumerate(ranked)}
    importers = {test for test, _ in view.edges_to([path]) if view.files[test].role == Role.TEST}
    folder, subject = path.rpartition("/")[0], _subject(path)
    nearby = (
        test for test in view.files if not folder or (test.startswith(folder) and subject in test.lower())
    )
    tests = {test for test in (*ranked, *importers, *nearby) if view.files[test].role == Role.TEST}

    def score(test: str) -> float:
        for_name = (_subject(test) == subject) * (1.5 + (test.rpartition("/")[0] == folder))
        for_rank = 2 / (1 + ranks[test]) if test in ranks else 0
        return for_name + (test in importers) * 0.7 + for_rank

    best = max(sorted(tests), key=score, default=None)
    if best is None or score(best) < 1.5:
        return None
    file = ranked.get(best) or RankedFile(best, Role.TEST, 0.0, {}, (), (0, 0))
    if _subject(best) != subject and best not in importers:
        return file
    relation = "named after" if _subject(best) == subject else "imports"
    return file._replace(reasons=(f"{relation} {path.rpartition('/')[2]}",))


def related_doc(ranking: Ranking) -> RankedFile | None:
    """Return the best doc, if it would rank near the top without the penalty for being a doc."""

    def merit(file: RankedFile) -> float:
        return sum(file.parts.values()) - file.parts[KIND_OF_FILE]

    doc = next((file for file in ranking.files if file.role in (Role.DOC, Role.ADR)), None)
    return doc if doc and merit(doc) > merit(ranking.files[0]) - _NEARLY_AS_GOOD else None


def related_texts(graph: Graph, ranking: Ranking) -> RankedFile | None:
    """Return the translation file of the likeliest UI code, since a change to such code often needs a new key."""
    for passage in ranking.passages[:_PASSAGES_WITH_TEXT]:
        key_uses = [use for use in graph.links.of(passage.path) if use.channel == "key" and not use.offers]
        for use in sorted(key_uses, key=lambda use: abs(use.line - passage.start))[:_PASSAGES_WITH_TEXT]:
            for path, key in (edge.target for edge in graph.linked(graph.whole_file(passage.path), use)):
                if locale_of(path):
                    english = (other for other in graph.view.files if locale_of(other) == "en")
                    family = [other for other in english if family_of_copies(other) == family_of_copies(path)]
                    chosen = path if path in family else min(family, key=len, default=path)
                    lines = (key.line, key.end) if chosen == path else (0, 0)
                    return RankedFile(chosen, graph.modules.role(chosen), 0.0, {}, (), lines)
    return None
