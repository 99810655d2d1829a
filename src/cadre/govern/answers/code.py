"""Chooses the answers that consist of code: for a change, and for a "where" question."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter

from cadre.base.model import Role
from cadre.govern.answers.outline import (
    AnswerLine,
    Outline,
    files_with_terms,
    lines_with_terms,
    quote_line,
    quote_signature,
)
from cadre.govern.packing import CONTAINERS, Limits, Piece, Span, covers, worth_showing
from cadre.graph.checkout import Checkout
from cadre.graph.code_file import CALLABLE_KINDS
from cadre.graph.symbols import Symbol
from cadre.route.guesses import are_guesses_confirmed, guessed_symbols
from cadre.route.ranking import Ranking
from cadre.route.task import Form
from cadre.syntax.embedded import style_lines
from cadre.syntax.languages import is_code

_CHANGE = Limits(tokens=5_000, least_gain=0.018, whole_lines=36, focus=0.25)
# A caller who gives terms has said what it is after, so less of the unlikely code is shown.
_GUIDED_CHANGE = Limits(tokens=3_000, least_gain=0.06, whole_lines=45, focus=0.25)
_DEEP_CHANGE = Limits(tokens=1_000_000, least_gain=0.0005, whole_lines=1, focus=0.05)
_WHERE = Limits(tokens=480, least_gain=0.05, whole_lines=45)
_DEEP_WHERE = Limits(tokens=4_000, least_gain=0.01, whole_lines=120)
_BARE_NAME = Limits(tokens=3_000, least_gain=0.3, whole_lines=200)
_UNSURE_CHANCE = 0.12
_UNSURE_TOKENS = 2_500
_MOST_PASSAGES = 120
_MOST_LINES = 28
_MOST_EXPLAINED = 2
_ALWAYS_SHOWN = 3
_LEAST_CHANCE_SHOWN = 0.02
_LEAST_CHANCE_EXPLAINED = 0.04
_LEAST_CODE_CHARACTERS = 25
_LIKELY_FILE = 2
_GUESSED_LINES = 130


def is_unsure(ranking: Ranking) -> bool:
    return bool(ranking.files) and ranking.files[0].chance < _UNSURE_CHANCE


def _pieces(checkout: Checkout, ranking: Ranking) -> list[Piece]:
    matched = {file.path for file in ranking.files if file.path in checkout.view.files}
    return [
        Piece(Span(path, start, end), characters, chance)
        for path, start, end, characters, chance, _ in ranking.passages
        if path in matched
    ]


def _has_substance(checkout: Checkout, span: Span) -> bool:
    """Return whether the lines hold more than imports, a licence or a brace, which are no answer by themselves."""
    file = checkout.graph.file(span.path)
    if not is_code(file.language) or file.is_embedding or file.around(span.start) or file.around(span.end):
        return True
    code = checkout.graph.modules.code_lines(span.path)[span.start - 1 : span.end]
    lengths = (len(text.strip()) for line, text in enumerate(code, span.start) if not file.in_import(line))
    return sum(lengths) >= _LEAST_CODE_CHARACTERS


def _is_style(checkout: Checkout, span: Span) -> bool:
    if not checkout.graph.file(span.path).is_embedding:
        return False
    styles = style_lines(checkout.graph.modules.text(span.path))
    return any(first <= span.start + 2 and span.end <= last + 1 for first, last in styles)


def _choose_code(checkout: Checkout, pieces: Sequence[Piece], limits: Limits) -> list[Piece]:
    chosen = worth_showing(pieces, checkout.view, limits)
    substantial = {piece for piece in chosen if _has_substance(checkout, piece.span)}
    # Imports are worth their room only in a file that is likely to be edited.
    file_chances: dict[str, float] = defaultdict(float)
    for piece in substantial:
        file_chances[piece.span.path] += piece.chance
    return [
        piece
        for piece in chosen
        if piece in substantial or file_chances[piece.span.path] > limits.least_gain * _LIKELY_FILE
        if not _is_style(checkout, piece.span)
    ] or chosen[:1]


def _by_definition(checkout: Checkout, pieces: Sequence[Piece]) -> list[tuple[Symbol, Span, float]]:
    """Group pieces into (definition, its likeliest span, its total probability), likeliest first."""
    grouped: dict[Symbol, list[Piece]] = defaultdict(list)
    for piece in pieces:
        path, start, end = piece.span
        grouped[checkout.graph.enclosing_symbol(path, (start + end) // 2)].append(piece)
    rows = [(symbol, parts[0].span, sum(part.chance for part in parts)) for symbol, parts in grouped.items()]
    return sorted(rows, key=itemgetter(2), reverse=True)


def _best_line(checkout: Checkout, ranking: Ranking, span: Span) -> int:
    lines = checkout.graph.modules.lines(span.path)[span.start - 1 : span.end]
    scores = [ranking.query.weight_in(text) if ranking.query else 0 for text in lines]
    return span.start + scores.index(max(scores)) if scores else span.start


def _places(checkout: Checkout, ranking: Ranking, rest: Sequence[Piece], most: int) -> Iterator[AnswerLine]:
    """Quote the signature of each likely function, and of anything else the line that fits the task best."""
    best = [row for row in _by_definition(checkout, rest[: 8 * most]) if _has_substance(checkout, row[1])]
    for (path, definition), span, chance in best[:most]:
        if definition.kind in CONTAINERS or checkout.view.files[path].role is not Role.SOURCE:
            yield quote_line(checkout, path, _best_line(checkout, ranking, span), priority=chance)
        else:
            yield quote_line(checkout, path, definition.line, definition.end, chance)


def _short_definitions(symbols: Sequence[Symbol]) -> Iterator[Piece]:
    room = _GUESSED_LINES
    for path, definition in symbols:
        length = definition.end - definition.start + 1
        if length <= min(room, _GUESSED_LINES // 2):
            room -= length
            yield Piece(Span(path, definition.start, definition.end), 0, 0)


def _with_likeliest_functions(
    checkout: Checkout, pieces: Sequence[Piece], code: list[Piece], limits: Limits
) -> list[Piece]:
    """Add the likeliest few functions, however long for their probability, and drop the last pieces to make room."""
    added = []
    for (path, definition), span, chance in _by_definition(checkout, pieces[:_MOST_PASSAGES])[:_ALWAYS_SHOWN]:
        is_shown = covers((piece.span for piece in code), path, span.start)
        if definition.kind in CALLABLE_KINDS and chance >= _LEAST_CHANCE_SHOWN and not is_shown:
            is_short = definition.end - definition.start < limits.whole_lines
            whole = Span(path, definition.start, definition.end) if is_short else span
            lines = checkout.graph.modules.lines(path)[whole.start - 1 : whole.end]
            added.append(Piece(whole, sum(map(len, lines)), chance))
    chosen = [*code[:1], *added, *code[1:]]
    while len(chosen) > len(added) + 1 and added and sum(piece.cost for piece in chosen) > limits.tokens:
        chosen.pop()
    return chosen


def _outline(checkout: Checkout, ranking: Ranking, limits: Limits, others: int, files: int) -> Outline:
    pieces = _pieces(checkout, ranking)
    code = _choose_code(checkout, pieces, limits)
    guessed = guessed_symbols(checkout.graph, ranking)
    if limits.tokens > _WHERE.tokens:
        code = _with_likeliest_functions(checkout, pieces, code, limits)
        code[1:1] = _short_definitions(guessed)
    spans = [piece.span for piece in code]
    shown = {(path, line) for path, start, end in spans for line in range(start, end + 1)}
    shown_pieces = [piece for piece in pieces if piece.span[:2] in shown]
    explained = [
        symbol
        for symbol, _, chance in _by_definition(checkout, shown_pieces)
        if chance >= _LEAST_CHANCE_EXPLAINED
        if symbol.definition.kind in CALLABLE_KINDS or ranking.task.symbol
    ]
    unseen = [symbol for symbol in guessed if (symbol.path, symbol.definition.line) not in shown]
    lines = [quote_signature(checkout, symbol) for symbol in unseen]
    lines += lines_with_terms(checkout, ranking, spans)
    if ranking.task.form is Form.CHANGE:
        lines += files_with_terms(checkout, ranking, spans)
    likely = [piece for piece in pieces if piece.chance > pieces[0].chance / 300]
    lines += _places(checkout, ranking, [piece for piece in likely if piece.span[:2] not in shown], others)
    distinct = list({line.text: line for line in lines}.values())
    return Outline((), spans, explained[:_MOST_EXPLAINED], distinct, files)


def for_a_change(checkout: Checkout, ranking: Ranking, deep_budget: int) -> Outline:
    is_guided = are_guesses_confirmed(checkout.graph, ranking)
    limits, others = (_GUIDED_CHANGE, 3) if is_guided else (_CHANGE, 5)
    if deep_budget:
        limits = _DEEP_CHANGE._replace(tokens=deep_budget * 6 // 5)
    elif is_unsure(ranking):
        limits, others = limits._replace(tokens=_UNSURE_TOKENS), 14
    return _outline(checkout, ranking, limits, others, files=5)


def _only_matching_passages(checkout: Checkout, ranking: Ranking) -> Ranking:
    """Drop the passages that share no word with the question, unless that would drop them all."""
    query, lines = ranking.query, checkout.graph.modules.lines
    kept = [
        passage
        for passage in ranking.passages[:_MOST_PASSAGES]
        if not query or query.weight_in(" ".join(lines(passage.path)[passage.start - 1 : passage.end]))
    ]
    return ranking._replace(passages=tuple(kept) or ranking.passages)


def _promote_passage(ranking: Ranking, path: str, line: int) -> Ranking:
    """Make the passage that contains the line the likeliest one."""
    passages = [
        passage._replace(chance=1.5 * ranking.passages[0].chance)
        if passage.path == path and passage.start <= line <= passage.end
        else passage
        for passage in ranking.passages
    ]
    return ranking._replace(passages=tuple(sorted(passages, key=lambda passage: -passage.chance)))


def for_where(checkout: Checkout, ranking: Ranking, deep_budget: int) -> Outline:
    if ranking.task.symbol and not deep_budget:
        return _outline(checkout, ranking, _BARE_NAME, others=4, files=1)
    from cadre.route.lines import best_lines, best_settings

    best = best_lines(checkout.graph, ranking, _MOST_LINES)
    settings = best_settings(checkout.graph, ranking)
    ranking = _only_matching_passages(checkout, ranking)
    if best:
        ranking = _promote_passage(ranking, *best[0][:2])
    outline = _outline(checkout, ranking, _DEEP_WHERE if deep_budget else _WHERE, others=7, files=1)
    lines = [quote_line(checkout, *place) for place in best if not covers(outline.code, *place[:2])]
    lead = [quote_line(checkout, path, setting.line) for path, setting in settings]
    others = {line.text: line for line in (*lines, *outline.others) if line not in lead}
    return outline._replace(lead=lead, explained=outline.explained[:1], others=list(others.values()))
