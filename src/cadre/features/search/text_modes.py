"""The modes that search inside files: needle, regex, balanced and semantic."""

from collections.abc import Sequence

from cadre.base.reply import Block, Reply
from cadre.base.text import tokens
from cadre.base.text.calls import advice
from cadre.base.text.quoting import counted
from cadre.base.text.terms import WHOLE_MARK, terms
from cadre.features.search import noise, symbol_mode
from cadre.features.search.bodies import bodies
from cadre.features.search.file_order import is_low_value
from cadre.features.search.listing import FileHits, file_block, more_files_note, note, reply
from cadre.features.search.matchers import LiteralMatcher, Matcher, RegexMatcher
from cadre.features.search.matches import Matches
from cadre.features.search.request import Search
from cadre.workspace.workspace import Workspace

_FEW_LINES = 40
"""Up to this many matching lines, all are quoted."""
_QUOTED = 8
_QUOTED_WHEN_BALANCED = 5
_QUOTED_WHEN_BROAD = 2
_QUOTED_OUTSIDE_INTENT = 2
_NUMBERED_FILES = 40
_BROAD_FILES = 50


def _summary(matches: Matches, search: Search) -> Block:
    counts = f"{counted(matches.total, 'matching line')} in {counted(len(matches.by_path), 'file')}"
    return Block((f"{counts}{search.scope}.{matches.unsearched_note()}", counts), 1, reserved=True)


def _grep_tokens(results: Sequence[FileHits], budget: int) -> int:
    """The tokens that `rg -n` would print for the lines that the reply lists. Other lines earn no credit."""
    rows = (f"{hits.path}:{line.number}:{line.text}\n" for hits in results for line in hits.lines[:30])
    return min(tokens.count("".join(rows), budget), budget)


def _file_blocks(
    workspace: Workspace, search: Search, results: Sequence[FileHits], quoted: int
) -> list[Block]:
    """A block for each file. If some files fit the intent, the others quote only a sample of their lines."""
    fitting = {hits.path for hits in results if search.fits_intent(workspace.view.files[hits.path])}
    sample = min(quoted, _QUOTED_OUTSIDE_INTENT) if fitting and not search.max_files else quoted
    return [file_block(workspace, hits, quoted if hits.path in fitting else sample) for hits in results]


def _exact_reply(workspace: Workspace, search: Search, matcher: Matcher, hint: str) -> Reply:
    """Lists every match, or else gives `hint`. Without `maxFiles`, files after the first few get only line numbers."""
    matches = Matches(workspace, search, matcher)
    if not matches.by_path:
        return _no_match(search, matches, hint)
    ranked, limit = matches.ranked(), search.limit(workspace.budget)
    listed = limit if search.max_files or len(ranked) > 5 * _NUMBERED_FILES else limit + _NUMBERED_FILES
    results = matches.results(ranked[:listed])
    quotes_all = search.max_files or matches.total <= _FEW_LINES or len(ranked) == 1
    blocks = [_summary(matches, search)]
    blocks += _file_blocks(workspace, search, results[:limit], workspace.budget if quotes_all else _QUOTED)
    blocks += [file_block(workspace, hits, 0, priority=-2) for hits in results[limit:]]
    blocks += more_files_note(ranked[listed:])
    blocks += bodies(workspace, search, results) if len(ranked) <= limit else ()
    return reply(blocks, matches.total, len(ranked), _grep_tokens(results, workspace.budget))


def _no_match(search: Search, matches: Matches, hint: str) -> Reply:
    return reply([note(f"No match for {search.quoted}{search.scope}.{hint}{matches.unsearched_note()}")])


def needle(workspace: Workspace, search: Search) -> Reply:
    hint = " mode=balanced ignores case, and finds the words apart."
    if any(sign in search.query for sign in ("|", ".*", "\\")):
        hint = " This mode is literal; for a pattern use mode=regex."
    return _exact_reply(workspace, search, LiteralMatcher(search.query, fold_case=False), advice(hint))


def regex(workspace: Workspace, search: Search) -> Reply:
    hint = " The pattern is tried on one line at a time; (?i) makes it ignore case."
    return _exact_reply(workspace, search, RegexMatcher(search.query), hint)


def _words(search: Search) -> list[str]:
    return [term for term in terms(search.query) if not term.endswith(WHOLE_MARK)]


def _is_phrase(search: Search) -> bool:
    """Whether the query is several words rather than one name. Chinese and Japanese need no spaces for that."""
    return len(_words(search)) > 1 and (len(search.query.split()) > 1 or not search.query.isascii())


def _word_matches(
    workspace: Workspace, search: Search, exact: Sequence[FileHits], most: int
) -> list[FileHits]:
    """Up to `most` files besides the exact matches that hold the query's words, though not side by side."""
    if most <= 0 or not _words(search) or (exact and (search.is_one_of_many or not _is_phrase(search))):
        return []
    from cadre.features.search.words import by_words

    listed = {hits.path for hits in exact}
    # The parts of a single name count only where one line holds them all.
    related = by_words(workspace, search, most + len(listed), all_words=not _is_phrase(search))
    return [hits for hits in related if hits.path not in listed][:most]


def _with_definitions(
    workspace: Workspace, search: Search, matches: Matches, ranked: list[str]
) -> list[FileHits]:
    """The best matching files, led by those that define `Class.method`, where that text need not occur."""
    limit = search.limit(workspace.budget)
    is_qualified = any(separator in search.query for separator in ".:#")
    defining = symbol_mode.defining(workspace, search) if is_qualified and search.intent != "tests" else []
    by_path = {hits.path: hits for hits in defining[:limit]}
    for hits in matches.results(sorted(ranked, key=lambda path: path not in by_path)[:limit]):
        if definitions := by_path.get(hits.path):
            numbers = {line.number for line in definitions.lines}
            lines = [*definitions.lines, *(line for line in hits.lines if line.number not in numbers)]
            hits = hits._replace(lines=lines)
        by_path[hits.path] = hits
    return list(by_path.values())[:limit]


def balanced(workspace: Workspace, search: Search) -> Reply:
    matches = Matches(workspace, search, LiteralMatcher(search.query, fold_case=True))
    ranked, limit, is_phrase = matches.ranked(), search.limit(workspace.budget), _is_phrase(search)
    exact = _with_definitions(workspace, search, matches, ranked)
    # For a phrase, all low-value files but one give up their places to files that hold the words apart.
    replaceable = [hits for hits in exact if is_phrase and is_low_value(workspace.view.files[hits.path])][1:]
    related = _word_matches(workspace, search, exact, limit - len(exact) + len(replaceable))
    exact = exact[: limit - len(related)]
    if not exact and not related:
        hint = advice(" Try fewer words, or mode=semantic for other wordings.")
        return _no_match(search, matches, symbol_mode.near_names(workspace, search) or hint)

    was_broad = False
    if len(ranked) > _BROAD_FILES:
        was_broad = noise.times_too_broad(workspace, search.query) > 0
        noise.record_broad(workspace, search.query, len(ranked))
    quoted = _FEW_LINES if matches.total <= _FEW_LINES or len(ranked) == 1 else _QUOTED_WHEN_BALANCED
    if was_broad or search.intent == "explore":
        quoted = _QUOTED_WHEN_BROAD
    blocks = [_summary(matches, search)] if ranked else []
    blocks += [note("[This query was too broad before, too, so less is quoted.]")] if was_broad else []
    blocks += _file_blocks(workspace, search, exact, quoted)
    shown = {hits.path for hits in exact}
    blocks += more_files_note([path for path in ranked if path not in shown])
    blocks += bodies(workspace, search, exact)
    if related:
        near = "" if exact or is_phrase else symbol_mode.near_names(workspace, search)
        lead = "" if exact else f"No exact match{search.scope}.{near}{matches.unsearched_note()} "
        blocks.append(note(f"{lead}By its words:"))
        blocks += [file_block(workspace, hits, _QUOTED_WHEN_BALANCED, priority=-1) for hits in related]
    return reply(blocks, matches.total, len(ranked), _grep_tokens(exact, workspace.budget))


def semantic(workspace: Workspace, search: Search) -> Reply:
    from cadre.features.search.meaning import by_meaning

    results = by_meaning(workspace, search, search.limit(workspace.budget))
    if not results:
        hint = advice("Try other words, or mode=needle for literal text.")
        return reply([note(f"No match for {search.quoted}{search.scope}, nor for related words. {hint}")])
    blocks = [note(f"The {counted(len(results), 'file')}{search.scope} nearest in meaning:", 1)]
    blocks += [file_block(workspace, hits, _QUOTED_WHEN_BALANCED) for hits in results]
    return reply(blocks, sum(len(hits.lines) for hits in results), len(results))
