"""The single lines that best answer "where": definitions of any size, and lines in the likeliest passages."""

import math
import re
from collections import defaultdict

import numpy as np

from cadre.base.model import Kind, Role
from cadre.base.text.terms import terms
from cadre.graph.edges import Graph
from cadre.graph.symbols import Symbol
from cadre.route.likeness import asked_terms, coverage
from cadre.route.ranking import Ranking

_PASSAGES = 250
_READ_BY_LINE = 60
_OF_PASSAGE = 0.045
_NAMED = 1.0
_NOT_A_DEFINITION = 0.04
_PER_FILE = 5
_OF_THE_BEST = 0.3
_ASKS_FOR_A_VALUE = re.compile(
    r"\b(?:limit(?:s|ed)?|max(?:imum)?|min(?:imum)?|defaults?|time-?outs?|thresholds?|cap(?:ped)?|quota"
    r"|how (?:often|many|much|long|big|large))\b",
    re.IGNORECASE,
)
_HAS_PLAIN_VALUE = re.compile(r"""^[^=]*=\s*(?:-?\d|["']|true|false|[\w.]+\([^()]*\b\d)""", re.IGNORECASE)
_LIMIT_WORDS = {"limit": "max", "maximum": "max", "minimum": "min", "cap": "max"}
_FILES_WITH_SETTINGS = 12
_USING_PASSAGES = 5
_MOST_SETTINGS = 3
_LEAST_COVERAGE = 0.34


def best_lines(graph: Graph, ranking: Ranking, most: int) -> list[tuple[str, int, int]]:
    """(path, line, the end of the definition that it opens), best first."""
    asked, named = asked_terms(ranking.task), {*ranking.task.names, *ranking.task.guessed_names}
    found: dict[tuple[str, int, int], tuple[str, str, float]] = {}
    for position, passage in enumerate(ranking.passages[:_PASSAGES]):
        path, lines = passage.path, graph.modules.text(passage.path).split("\n")
        prior = _OF_PASSAGE * math.log(passage.chance + 1e-9)
        inside = [each for each in graph.file(path).definitions if passage.start <= each.line <= passage.end]
        for each in [*inside, *graph.file(path).around(passage.start)[:1]]:
            about = f"{each.parent} {each.comment[:400]} {path.rpartition('/')[2]}"
            bonus = _NAMED * (each.name in named) - 0.1 * (
                each.kind in (Kind.MODULE, Kind.COMPONENT, Kind.TEST)
            )
            found.setdefault((path, each.line, each.end), (each.name, about, prior + bonus))
        numbers = range(passage.start, min(passage.end, len(lines)) + 1) if position < _READ_BY_LINE else ()
        code = [number for number in numbers if not graph.file(path).in_import(number)]
        counts = {number: len(asked.keys() & set(terms(lines[number - 1][:300]))) for number in code}
        if (
            counts
            and counts[best := max(counts, key=counts.__getitem__)] > 1
            and all(each.line != best for each in inside)
        ):
            found.setdefault((path, best, best), (lines[best - 1][:300], "", prior - _NOT_A_DEFINITION))
    if not found:
        return []
    names, abouts, priors = zip(*found.values(), strict=True)
    scores = (
        coverage(asked, names) / 2
        + coverage(asked, list(map(" ".join, zip(names, abouts, strict=True)))) / 2
        + priors
    )
    held = scores - np.array(priors)
    scores[held <= _OF_THE_BEST * held.max()] = -np.inf
    places, taken, chosen = list(found), defaultdict[str, int](int), []
    for row in np.argsort(-scores, kind="stable").tolist():
        taken[places[row][0]] += 1
        chosen += [places[row]] if taken[places[row][0]] <= _PER_FILE and scores[row] > -np.inf else []
    return chosen[:most]


def best_settings(graph: Graph, ranking: Ranking) -> list[Symbol]:
    """If the question asks for a limit or a default, the constants that fit it best.

    They stand in the likeliest files, or the likeliest passages use them.
    """
    if not _ASKS_FOR_A_VALUE.search(ranking.task.title):
        return []
    paths = [file.path for file in ranking.files[:_FILES_WITH_SETTINGS] if file.role is not Role.TEST]
    candidates = [Symbol(path, each) for path in paths for each in graph.file(path).definitions]
    for path, start, end, *_ in ranking.passages[:_USING_PASSAGES]:
        candidates += [edge.target for edge in graph.outgoing(graph.step_at(path, (start + end) // 2))]
    constants = [
        symbol
        for symbol in dict.fromkeys(candidates)
        if symbol.definition.kind in (Kind.VARIABLE, Kind.FIELD)
        and _HAS_PLAIN_VALUE.search(symbol.definition.signature)
    ]
    asked = asked_terms(ranking.task)
    asked |= {short: 1.0 for word, short in _LIMIT_WORDS.items() if word in asked}
    texts = [f"{definition.name} {definition.comment[:200]}" for _, definition in constants]
    scores = coverage(asked, texts).tolist()
    least = max(_LEAST_COVERAGE, 0.7 * max(scores, default=0))
    ranked = sorted(zip(scores, constants, strict=True), key=lambda pair: -pair[0])
    return [symbol for score, symbol in ranked[:_MOST_SETTINGS] if score >= least]
