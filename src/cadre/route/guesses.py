"""Looks up the names that the caller passed as `terms`, so that the answer spares it a search for each of them."""

import re

from cadre.base.model import Kind, Role
from cadre.base.text.terms import WHOLE_MARK, terms
from cadre.graph.edges import Graph
from cadre.graph.symbols import Symbol, everywhere
from cadre.route.ranking import Ranking
from cadre.syntax.roles import is_migration, locale_of

_MOST_TERMS = 20
_FEW_NAMESAKES = 2
_LIKELY_FILES = 3
_MOST_FILES_READ = 25
_FEW_LINES = 4
_COMPOUND_NAME = re.compile(r"[a-z\d][A-Z]|[^\W_][_.#:]+[^\W_]")
_KINDS_WITHOUT_CODE = (Kind.HEADING, Kind.MODULE, Kind.IMPL, Kind.TEST, Kind.FIELD)


def guessed_symbols(graph: Graph, ranking: Ranking) -> list[Symbol]:
    """Return the definitions that the guesses name. For a plain word or a common name, only the best files count."""
    best_paths, symbols = {file.path for file in ranking.files[:_LIKELY_FILES]}, list[Symbol]()
    for guess in ranking.task.guesses[:_MOST_TERMS]:
        named = [
            symbol
            for symbol in everywhere(graph.view, guess)
            if graph.modules.role(symbol.path) is Role.SOURCE and not is_migration(symbol.path)
            if symbol.definition.kind not in _KINDS_WITHOUT_CODE
        ]
        is_specific = _COMPOUND_NAME.search(guess) and len(named) <= _FEW_NAMESAKES
        symbols += [symbol for symbol in named if is_specific or symbol.path in best_paths][:_FEW_NAMESAKES]
    return list(dict.fromkeys(symbols))


def _lines_containing(graph: Graph, paths: list[str], guess: str) -> list[tuple[str, int]]:
    paths = [path for path in paths if graph.modules.role(path) is Role.SOURCE and not locale_of(path)]
    return [
        (path, number)
        for path in (paths if len(paths) <= _MOST_FILES_READ else ())
        if guess in (text := graph.modules.text(path)) and not is_migration(path)
        for number, line in enumerate(text.split("\n"), 1)
        if guess in line and not graph.file(path).in_import(number)
    ]


def rare_lines(graph: Graph, ranking: Ranking) -> list[tuple[str, int]]:
    """Return (path, line) for each guess that nothing defines, if it ends a path or occurs on few source lines."""
    places: list[tuple[str, int]] = []
    for guess in ranking.task.guesses[:_MOST_TERMS]:
        if (words := terms(guess[:100])) and not everywhere(graph.view, guess):
            holders = set.intersection(*map(graph.view.holders, words))
            paths = sorted(path for path in holders if graph.modules.role(path) in (Role.SOURCE, Role.DATA))
            named_files = [(path, 1) for path in paths if f"/{path}".endswith(f"/{guess}")]
            lines = named_files or _lines_containing(graph, paths, guess)
            if len(lines) <= _FEW_LINES:
                places += lines
    return list(dict.fromkeys(places))


def holders_of_rare_terms(graph: Graph, ranking: Ranking) -> dict[str, list[tuple[str, int]]]:
    """Map each guessed compound name that few files contain to its first line in each of those files.

    `gift_note` and `giftNote` count as one name. Source files come first.
    """
    by_guess: dict[str, list[tuple[str, int]]] = {}
    for guess in ranking.task.guesses[:_MOST_TERMS]:
        compounds = [term for term in terms(guess[:100]) if term.endswith(WHOLE_MARK)]
        paths = graph.view.holders(compounds[-1]) if compounds else set()
        for path in sorted(paths) if len(paths) <= _MOST_FILES_READ else ():
            pattern = "_?".join(map(re.escape, compounds[-1].removesuffix(WHOLE_MARK)))
            if match := re.search(pattern, text := graph.modules.text(path), re.IGNORECASE):
                by_guess.setdefault(guess, []).append((path, text.count("\n", 0, match.start()) + 1))
    for places in by_guess.values():
        places.sort(key=lambda place: graph.modules.role(place[0]) is not Role.SOURCE)
    return by_guess


def are_guesses_confirmed(graph: Graph, ranking: Ranking) -> bool:
    """Return whether the best passages contain a guessed name. Wrong guesses must not shorten the answer."""
    if not ranking.task.guesses:
        return False
    code = " ".join(
        " ".join(graph.modules.lines(path)[start - 1 : end])
        for path, start, end, *_ in ranking.passages[:_LIKELY_FILES]
    )
    return any(name in code for name in ranking.task.guessed_names if len(name) > 3)
