"""The answers that are code: for a change, and for "where"."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from cadre.base.model import Role
from cadre.govern.answers.outline import (
    AnswerLine,
    Outline,
    files_with_terms,
    lines_with_terms,
    place,
    signature,
)
from cadre.govern.packing import CONTAINERS, Limits, Piece, Span, worth_showing
from cadre.graph.checkout import Checkout
from cadre.graph.code_file import CALLABLE_KINDS
from cadre.graph.symbols import Symbol
from cadre.route.expected import expected, is_borne_out
from cadre.route.ranking import Ranking
from cadre.route.task import Form
from cadre.syntax.embedded import style_lines
from cadre.syntax.languages import is_code

CHANGE = Limits(tokens=5_000, least_gain=0.018, whole_lines=36, focus=0.25)
# A caller who gives terms has said what it is after, so less is shown on the off chance.
GUIDED_CHANGE = Limits(tokens=3_000, least_gain=0.06, whole_lines=45, focus=0.25)
DEEP_CHANGE = Limits(tokens=1_000_000, least_gain=0.0005, whole_lines=1, focus=0.05)
WHERE = Limits(tokens=480, least_gain=0.05, whole_lines=45)
DEEP_WHERE = Limits(tokens=4_000, least_gain=0.01, whole_lines=120)
_NAMED = Limits(tokens=3_000, least_gain=0.3, whole_lines=200)
_UNSURE = 0.12
_UNSURE_TOKENS = 2_500
_MOST_PASSAGES = 120
_MOST_LINES = 28
_EXPLAINED = 2
_ALWAYS_SHOWN = 3
_LEAST_SHOWN = 0.02
_LEAST_EXPLAINED = 0.04
_LEAST_SUBSTANCE = 25
_LIKELY_FILE = 2
_EXPECTED_LINES = 130


def is_unsure(ranking: Ranking) -> bool:
    return bool(ranking.files) and ranking.files[0].chance < _UNSURE


def _pieces(checkout: Checkout, ranking: Ranking) -> list[Piece]:
    matched = {file.path for file in ranking.files if file.path in checkout.view.files}
    return [
        Piece(Span(each.path, each.start, each.end), each.characters, each.chance)
        for each in ranking.passages
        if each.path in matched
    ]


def _has_substance(checkout: Checkout, span: Span) -> bool:
    """Imports, styles, a licence or a brace are no answer by themselves."""
    file = checkout.graph.file(span.path)
    if not is_code(file.language) or file.is_embedding or file.around(span.start) or file.around(span.end):
        return True
    code = checkout.graph.modules.code(span.path).split("\n")[span.start - 1 : span.end]
    own = [
        text
        for line, text in enumerate(code, span.start)
        if not any(each.line <= line <= each.end for each in file.imports)
    ]
    return sum(len(text.strip()) for text in own) >= _LEAST_SUBSTANCE


def _is_style(checkout: Checkout, span: Span) -> bool:
    if not checkout.graph.file(span.path).is_embedding:
        return False
    styles = style_lines(checkout.graph.modules.text(span.path))
    return any(first <= span.start + 2 and span.end <= last + 1 for first, last in styles)


def _code(checkout: Checkout, pieces: Sequence[Piece], limits: Limits) -> list[Piece]:
    chosen = worth_showing(pieces, cache(checkout.view.definitions), limits)
    substantial = {each for each in chosen if _has_substance(checkout, each.span)}
    # Imports are worth their room only in a file that is likely to be edited.
    likely: dict[str, float] = defaultdict(float)
    for each in substantial:
        likely[each.span.path] += each.chance
    return [
        each
        for each in chosen
        if each in substantial or likely[each.span.path] > limits.least_gain * _LIKELY_FILE
        if not _is_style(checkout, each.span)
    ] or chosen[:1]


def _by_definition(checkout: Checkout, pieces: Sequence[Piece]) -> list[tuple[Symbol, Span, float]]:
    """Likeliest first, each with its likeliest piece."""
    grouped: dict[Symbol, list[Piece]] = defaultdict(list)
    for piece in pieces:
        path, start, end = piece.span
        grouped[checkout.graph.step_at(path, (start + end) // 2)].append(piece)
    found = [(symbol, own[0].span, sum(each.chance for each in own)) for symbol, own in grouped.items()]
    return sorted(found, key=lambda each: -each[2])


def _telling_line(checkout: Checkout, ranking: Ranking, span: Span) -> int:
    lines = checkout.graph.modules.text(span.path).split("\n")[span.start - 1 : span.end]
    scores = [ranking.query.held_by(text) if ranking.query else 0 for text in lines]
    return span.start + scores.index(max(scores)) if scores else span.start


def _others(checkout: Checkout, ranking: Ranking, rest: Sequence[Piece], most: int) -> Iterator[AnswerLine]:
    """A function is given by its signature, and anything else by the line that fits the task best."""
    best = [each for each in _by_definition(checkout, rest[: 8 * most]) if _has_substance(checkout, each[1])]
    for (path, definition), span, chance in best[:most]:
        if definition.kind in CONTAINERS or checkout.view.files[path].role is not Role.SOURCE:
            yield AnswerLine(place(checkout, path, _telling_line(checkout, ranking, span)), path, chance)
            continue
        yield AnswerLine(place(checkout, path, definition.line, definition.end), path, chance)


def _short_ones(named: Sequence[Symbol]) -> Iterator[Piece]:
    room = _EXPECTED_LINES
    for path, each in named:
        length = each.end - each.start + 1
        if length <= min(room, _EXPECTED_LINES // 2):
            room -= length
            yield Piece(Span(path, each.start, each.end), 0, 0)


def _with_likeliest_functions(
    checkout: Checkout, pieces: Sequence[Piece], code: list[Piece], limits: Limits
) -> list[Piece]:
    """The likeliest few functions are shown even if they are long for their chance. The last pieces make room."""
    added = []
    for (path, definition), span, chance in _by_definition(checkout, pieces[:_MOST_PASSAGES])[:_ALWAYS_SHOWN]:
        is_shown = any(
            each.span.path == path and each.span.start <= span.start <= each.span.end for each in code
        )
        if definition.kind in CALLABLE_KINDS and chance >= _LEAST_SHOWN and not is_shown:
            is_short = definition.end - definition.start < limits.whole_lines
            whole = Span(path, definition.start, definition.end) if is_short else span
            lines = checkout.graph.modules.text(path).split("\n")[whole.start - 1 : whole.end]
            added.append(Piece(whole, sum(map(len, lines)), chance))
    chosen = [*code[:1], *added, *code[1:]]
    while len(chosen) > len(added) + 1 and added and sum(each.cost for each in chosen) > limits.tokens:
        chosen.pop()
    return chosen


def _outline(checkout: Checkout, ranking: Ranking, limits: Limits, others: int, files: int) -> Outline:
    pieces = _pieces(checkout, ranking)
    code = _code(checkout, pieces, limits)
    named = expected(checkout.graph, ranking)
    if limits.tokens > WHERE.tokens:
        code = _with_likeliest_functions(checkout, pieces, code, limits)
        code[1:1] = _short_ones(named)

    shown = {(path, line) for (path, start, end), *_ in code for line in range(start, end + 1)}

    def is_shown(piece: Piece) -> bool:
        return piece.span[:2] in shown

    likeliest = _by_definition(checkout, list(filter(is_shown, pieces)))
    explained = [
        symbol
        for symbol, _, chance in likeliest
        if chance >= _LEAST_EXPLAINED and (symbol.definition.kind in CALLABLE_KINDS or ranking.task.symbol)
    ]
    rest = [each for each in pieces if not is_shown(each) and each.chance > pieces[0].chance / 300]
    unseen = [each for each in named if (each.path, each.definition.line) not in shown]
    lines = [AnswerLine(signature(checkout, each), each.path) for each in unseen]
    lines += lines_with_terms(checkout, ranking, [each.span for each in code])
    if ranking.task.form is Form.CHANGE:
        lines += files_with_terms(checkout, ranking, [each.span for each in code])
    lines += _others(checkout, ranking, rest, others)
    distinct = list({each.text: each for each in lines}.values())
    return Outline((), [each.span for each in code], explained[:_EXPLAINED], distinct, files)


def for_a_change(checkout: Checkout, ranking: Ranking, depth: int) -> Outline:
    """`depth` is the budget of a caller who asks for all that it can hold; otherwise 0."""
    is_guided = is_borne_out(checkout.graph, ranking)
    usual = GUIDED_CHANGE if is_guided else CHANGE
    limits = DEEP_CHANGE._replace(tokens=depth * 6 // 5) if depth else usual
    if is_unsure(ranking) and not depth:
        return _outline(
            checkout, ranking, limits._replace(tokens=min(limits.tokens, _UNSURE_TOKENS)), others=14, files=5
        )
    return _outline(checkout, ranking, limits, others=3 if is_guided else 5, files=5)


def _with_a_word(checkout: Checkout, ranking: Ranking) -> Ranking:
    """A passage that shares no word with the question cannot be what it asks for."""
    query, text = ranking.query, cache(lambda path: checkout.graph.modules.text(path).split("\n"))
    kept = [
        each
        for each in ranking.passages[:_MOST_PASSAGES]
        if not query or query.held_by(" ".join(text(each.path)[each.start - 1 : each.end]))
    ]
    return ranking._replace(passages=tuple(kept) or ranking.passages)


def _leading_with(ranking: Ranking, lines: Sequence[tuple[str, int, int]]) -> Ranking:
    """The passage of the best line is as likely as any."""
    passages = [
        each._replace(chance=1.5 * ranking.passages[0].chance)
        if any(each.path == path and each.start <= line <= each.end for path, line, _ in lines)
        else each
        for each in ranking.passages
    ]
    return ranking._replace(passages=tuple(sorted(passages, key=lambda each: -each.chance)))


def for_where(checkout: Checkout, ranking: Ranking, depth: int) -> Outline:
    if ranking.task.symbol and not depth:
        return _outline(checkout, ranking, _NAMED, others=4, files=1)
    from cadre.route.lines import best_lines, best_settings

    best = best_lines(checkout.graph, ranking, _MOST_LINES)
    settings = best_settings(checkout.graph, ranking)
    found = _outline(
        checkout,
        _leading_with(_with_a_word(checkout, ranking), best[:1]),
        DEEP_WHERE if depth else WHERE,
        others=7,
        files=1,
    )
    lines = [
        AnswerLine(place(checkout, path, line, end), path)
        for path, line, end in best
        if not any(span.path == path and span.start <= line <= span.end for span in found.code)
    ]
    lead = [AnswerLine(place(checkout, path, setting.line), path) for path, setting in settings]
    others = {each.text: each for each in (*lines, *found.others) if each not in lead}
    return found._replace(lead=lead, explained=found.explained[:1], others=list(others.values()))
