"""Answers "how do I" with the project's own commands, and "why" with commit messages."""

import re
from datetime import UTC, datetime

from cadre.base.model import Commit
from cadre.base.text.paths import shown
from cadre.base.text.quoting import one_line
from cadre.govern.answers.code import for_where
from cadre.govern.answers.outline import AnswerLine, Outline
from cadre.graph.checkout import Checkout
from cadre.route import commits
from cadre.route.commands import best_commands
from cadre.route.coverage import asked_terms, coverage
from cadre.route.ranking import Ranking
from cadre.syntax.blocks import is_fence

_MOST_COMMANDS = 22
_SURE_COMMAND = 0.3
_QUOTED_COMMITS = 3
_NAMED_COMMITS = 8
_LONGEST_QUOTE = 560
_LONGEST_LINE = 220


def for_how_to(checkout: Checkout, ranking: Ranking, deep_budget: int) -> Outline:
    commands = best_commands(checkout, ranking.task)[: _MOST_COMMANDS * (3 if deep_budget else 1)]
    lead, seen = [], set[tuple[str, int]]()
    for path, command, score in commands:
        if score >= 0.3 * commands[0][2] and (path, command.end) not in seen:
            seen.add((path, command.end))
            source_lines = checkout.source(path).lines[command.start - 1 : command.end]
            lines = [one_line(text, _LONGEST_LINE) for text in source_lines]
            where = f"{shown(path)}:{command.start}{f'-{command.end}' if command.end > command.start else ''}"
            heading = f"{where} (`{one_line(command.invocation, 80)}`)" if command.invocation else where
            kept = [text for text in lines if text and not is_fence(text)]
            lead.append(AnswerLine("\n  ".join([heading, *kept]), path, score))
    if lead:
        lead.insert(0, AnswerLine("Commands that the project gives, likeliest first:", priority=2))
    if commands and commands[0][2] >= _SURE_COMMAND:
        return Outline(lead)
    # No command fits well, so this may be a question about the code, such as how to add a route.
    code = for_where(checkout, ranking, deep_budget)
    return Outline(lead[:18], code.code[:1], (), code.others[:4])


def _quote(ranking: Ranking, commit: Commit) -> str:
    """Quote the body of a commit message. Of a long one, keep the paragraphs that fit the question best."""
    paragraphs = re.split(r"\n\s*\n", commits.body_of(commit))
    parts = [one_line(paragraph, _LONGEST_QUOTE) for paragraph in paragraphs if paragraph.strip()][:60]
    scores = coverage(asked_terms(ranking.task), parts).tolist()
    room, kept = _LONGEST_QUOTE, set[int]()
    for row in sorted(range(len(parts)), key=lambda row: -scores[row] - 0.2 * (row == 0)):
        if (room := room - len(parts[row])) >= 0 or not kept:
            kept.add(row)
    cut = f" … (`git show -s {commit.id[:8]}`)" if len(kept) < len(parts) else ""
    return f"\n  > {' '.join(parts[row] for row in sorted(kept))}{cut}" if kept else ""


def for_why(checkout: Checkout, ranking: Ranking, deep_budget: int) -> Outline:
    ranked = commits.explaining_commits(checkout, ranking)[:_NAMED_COMMITS]
    lead = [AnswerLine("Commits that may give the reason, likeliest first:", priority=2)] if ranked else []
    for position, (commit, score) in enumerate(ranked):
        if score >= 0.5 * ranked[0][1]:
            day, subject = datetime.fromtimestamp(commit.time, UTC).date(), commit.message.partition("\n")[0]
            quote = _quote(ranking, commit) if deep_budget or position < _QUOTED_COMMITS else ""
            lead.append(AnswerLine(f"{commit.id[:8]} {day} {one_line(subject, 110)}{quote}", priority=score))
    code = for_where(checkout, ranking, deep_budget)
    return Outline(lead, code.code[: None if deep_budget else 2], (), code.others[:3])
