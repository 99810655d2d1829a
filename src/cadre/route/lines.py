"""Ranks the single lines that answer a "where" question: definitions, constants and lines of the best passages."""

import math
import re
from collections import Counter

import numpy as np

from cadre.base.model import Kind, Role
from cadre.base.text.terms import terms
from cadre.graph.edges import Graph
from cadre.graph.symbols import Symbol
from cadre.route.coverage import asked_terms, coverage
from cadre.route.ranking import Ranking

_MOST_PASSAGES = 250
_PASSAGES_READ_BY_LINE = 60
_PASSAGE_WEIGHT = 0.045
_NAMED_BONUS = 1.0
_PLAIN_LINE_PENALTY = 0.04
_MOST_PER_FILE = 5
_LEAST_SHARE_OF_BEST = 0.3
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
    """Return (path, line, last line of the definition that begins there), best first."""
    asked, named = asked_terms(ranking.task), {*ranking.task.names, *ranking.task.guessed_names}
    # Each place has a name or text, some words of context, and a prior score.
    candidates: dict[tuple[str, int, int], tuple[str, str, float]] = {}
    for position, (path, start, end, _, chance, _) in enumerate(ranking.passages[:_MOST_PASSAGES]):
        file, prior = graph.file(path), _PASSAGE_WEIGHT * math.log(chance + 1e-9)
        inside = [definition for definition in file.definitions if start <= definition.line <= end]
        for definition in [*inside, *file.around(start)[:1]]:
            context = f"{definition.parent} {definition.comment[:400]} {path.rpartition('/')[2]}"
            is_unspecific = definition.kind in (Kind.MODULE, Kind.COMPONENT, Kind.TEST)
            score = prior + (_NAMED_BONUS * (definition.name in named) - 0.1 * is_unspecific)
            candidates.setdefault((path, definition.line, definition.end), (definition.name, context, score))
        if position < _PASSAGES_READ_BY_LINE:
            lines = graph.modules.lines(path)
            code = [number for number in range(start, min(end, len(lines)) + 1) if not file.in_import(number)]
            matches = {number: len(asked.keys() & set(terms(lines[number - 1][:300]))) for number in code}
            best = max(matches, key=matches.__getitem__, default=0)
            if best and matches[best] > 1 and all(definition.line != best for definition in inside):
                text = lines[best - 1][:300]
                candidates.setdefault((path, best, best), (text, "", prior - _PLAIN_LINE_PENALTY))
    if not candidates:
        return []
    names, _, priors = zip(*candidates.values(), strict=True)
    with_context = [f"{name} {context}" for name, context, _ in candidates.values()]
    scores = coverage(asked, names) / 2 + coverage(asked, with_context) / 2 + priors
    covered = scores - np.array(priors)
    scores[covered <= _LEAST_SHARE_OF_BEST * covered.max()] = -np.inf
    places, per_file, chosen = list(candidates), Counter[str](), []
    for row in np.argsort(-scores, kind="stable").tolist():
        path = places[row][0]
        per_file[path] += 1
        if per_file[path] <= _MOST_PER_FILE and scores[row] > -np.inf:
            chosen.append(places[row])
    return chosen[:most]


def best_settings(graph: Graph, ranking: Ranking) -> list[Symbol]:
    """If the question asks for a limit or a default, return the best constants that likely code defines or uses."""
    if not _ASKS_FOR_A_VALUE.search(ranking.task.title):
        return []
    paths = [file.path for file in ranking.files[:_FILES_WITH_SETTINGS] if file.role is not Role.TEST]
    candidates = [Symbol(path, defined) for path in paths for defined in graph.file(path).definitions]
    for path, start, end, *_ in ranking.passages[:_USING_PASSAGES]:
        enclosing = graph.enclosing_symbol(path, (start + end) // 2)
        candidates += [edge.target for edge in graph.outgoing(enclosing)]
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
