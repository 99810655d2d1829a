"""What the caller named as `terms`. It would search for each, so the answer has to account for them."""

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
_IS_A_NAME = re.compile(r"[a-z\d][A-Z]|[^\W_][_.#:]+[^\W_]")
_NO_CODE = (Kind.HEADING, Kind.MODULE, Kind.IMPL, Kind.TEST, Kind.FIELD)


def expected(graph: Graph, ranking: Ranking) -> list[Symbol]:
    """Of a name with many definitions, or one that is an ordinary word, only those in the likeliest files count."""
    likely, found = {file.path for file in ranking.files[:_LIKELY_FILES]}, list[Symbol]()
    for guess in ranking.task.guesses[:_MOST_TERMS]:
        named = [
            each
            for each in everywhere(graph.view, guess)
            if graph.modules.role(each.path) is Role.SOURCE and not is_migration(each.path)
            if each.definition.kind not in _NO_CODE
        ]
        is_specific = _IS_A_NAME.search(guess) and len(named) <= _FEW_NAMESAKES
        found += [each for each in named if is_specific or each.path in likely][:_FEW_NAMESAKES]
    return list(dict.fromkeys(found))


def rare_lines(graph: Graph, ranking: Ranking) -> list[tuple[str, int]]:
    """(path, line) for each term that is defined nowhere, and that few lines of source hold or that ends a path."""
    found: list[tuple[str, int]] = []
    for guess in ranking.task.guesses[:_MOST_TERMS]:
        if (words := terms(guess[:100])) and not everywhere(graph.view, guess):
            holders = set.intersection(*map(graph.view.holders, words))
            paths = sorted(path for path in holders if graph.modules.role(path) in (Role.SOURCE, Role.DATA))
            files = [(path, 1) for path in paths if f"/{path}".endswith(f"/{guess}")]
            paths = [
                path for path in paths if graph.modules.role(path) is Role.SOURCE and not locale_of(path)
            ]
            lines = files or [
                (path, number)
                for path in (paths if len(paths) <= _MOST_FILES_READ else ())
                if guess in (text := graph.modules.text(path)) and not is_migration(path)
                for number, line in enumerate(text.split("\n"), 1)
                if guess in line and not graph.file(path).in_import(number)
            ]
            found += lines if len(lines) <= _FEW_LINES else ()
    return list(dict.fromkeys(found))


def holders_of_rare_terms(graph: Graph, ranking: Ranking) -> dict[str, list[tuple[str, int]]]:
    """For each compound name among the terms that few files hold, its first line in each of them.

    `gift_note` and `giftNote` count as one name. Source files come first.
    """
    found: dict[str, list[tuple[str, int]]] = {}
    for guess in ranking.task.guesses[:_MOST_TERMS]:
        whole = [term for term in terms(guess[:100]) if term.endswith(WHOLE_MARK)]
        paths = graph.view.holders(whole[-1]) if whole else set()
        for path in sorted(paths) if len(paths) <= _MOST_FILES_READ else ():
            spelling = re.compile(
                "_?".join(map(re.escape, whole[-1].removesuffix(WHOLE_MARK))), re.IGNORECASE
            )
            if match := spelling.search(text := graph.modules.text(path)):
                found.setdefault(guess, []).append((path, text.count("\n", 0, match.start()) + 1))
    for places in found.values():
        places.sort(key=lambda place: graph.modules.role(place[0]) is not Role.SOURCE)
    return found


def is_borne_out(graph: Graph, ranking: Ranking) -> bool:
    """Whether the likeliest code holds a term. Wrong guesses must not shorten the answer."""
    if not ranking.task.guesses:
        return False
    best = ranking.passages[:_LIKELY_FILES]
    code = " ".join(
        " ".join(graph.modules.text(each.path).split("\n")[each.start - 1 : each.end]) for each in best
    )
    return any(name in code for name in ranking.task.guessed_names if len(name) > 3)
