"""`cf replay`: how well briefings would have served this repository's own commits."""

import json
import time
from itertools import islice
from statistics import fmean

from cadre.base.errors import CadreError
from cadre.base.reply import Reply
from cadre.base.text import tokens
from cadre.base.text.quoting import counted
from cadre.route.ranking import rank
from cadre.store import locations
from cadre.tools.replay.baseline import Baseline
from cadre.tools.replay.cases import COMMITS_SEARCHED, MAX_SOURCE_FILES, MIN_MESSAGE_WORDS, recent_cases
from cadre.tools.replay.measures import BUDGETS, Hits, percentages
from cadre.tools.replay.past import briefing_answer, score_answer, workspaces_at_bases
from cadre.workspace.workspace import Workspace

_FEW_COMMITS = 20
_LEGEND = (
    "Acc@k: every changed source file is among the first k files.\n"
    "Sites@N: every changed line is in a reply of N tokens."
)


def _table(rows: dict[str, dict[str, float]]) -> str:
    names = list(next(iter(rows.values())))
    lines = [" " * 10 + "".join(f"{name:>12}" for name in names)]
    lines += [f"{label:10}" + "".join(f"{row[name]:11.0f}%" for name in names) for label, row in rows.items()]
    return "\n".join(lines)


def replay(workspace: Workspace, commits: int) -> Reply:
    repo, settings, progress = workspace.repo, workspace.settings, workspace.progress
    progress("Choosing commits", 0, 0)
    cases = list(islice(recent_cases(repo, settings), commits))
    if not cases:
        raise CadreError(
            f"None of the last {COMMITS_SEARCHED:,} commits can be replayed. "
            f"One must change 1 to {MAX_SOURCE_FILES} existing source files, "
            f"have a message of {MIN_MESSAGE_WORDS} words or more, and have its parent in this clone."
        )
    baseline = Baseline()
    hits: dict[str, list[Hits]] = {"briefing": [], "bm25": []}
    sizes: dict[str, list[int]] = {"briefing": [], "bm25": []}
    progress("Replaying", 0, len(cases))
    for done, (case, past) in enumerate(workspaces_at_bases(repo, settings, cases), 1):
        briefing = briefing_answer(past, case.query, rank(past.view, case.query))
        for method, answer in (("briefing", briefing), ("bm25", baseline.answer(past, case.query))):
            hits[method].append(score_answer(past, case, answer))
            sizes[method].append(tokens.count(answer.texts[BUDGETS[-1]]))
        progress("Replaying", done, len(cases))
    scores = {method: percentages(hits[method]) for method in hits}
    means = {method: round(fmean(sizes[method])) for method in sizes}
    result = {"at": int(time.time()), "commits": len(cases), **scores, "mean_tokens": means}
    if locations.can_write(workspace.locations.shared):
        (workspace.locations.shared / locations.REPLAY_FILE).write_text(json.dumps(result), encoding="utf-8")
    else:
        workspace.warn(f"{workspace.locations.shared} is read-only, so `cf stats` will not show this result.")
    heading = f"Replayed {counted(len(cases), 'commit')}, each asked with its message at its parent."
    cost = f"Mean tokens: {means['briefing']:,} for the briefing, {means['bm25']:,} for plain BM25."
    table = _table({"briefing": scores["briefing"], "plain BM25": scores["bm25"]})
    lines = [heading, table, cost, _LEGEND]
    if len(cases) < _FEW_COMMITS:
        lines.append(f"With fewer than {_FEW_COMMITS} commits these figures say little.")
    return Reply.of("\n".join(lines), result)
