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
from cadre.tools.replay.cases import FEWEST_WORDS, MOST_FILES, SEARCHED, recent_cases
from cadre.tools.replay.measures import BUDGETS, Hits, percentages
from cadre.tools.replay.past import at_each_base, briefed, judged
from cadre.workspace.workspace import Workspace

_FEW = 20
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
            f"None of the last {SEARCHED:,} commits can be replayed. One must change 1 to {MOST_FILES} existing "
            f"source files, have a message of {FEWEST_WORDS} words or more, and have its parent in this clone."
        )
    baseline, ours, plain, sizes = Baseline(), list[Hits](), list[Hits](), []
    progress("Replaying", 0, len(cases))
    for case, past in at_each_base(repo, settings, cases):
        answers = briefed(past, case.query, rank(past.view, case.query)), baseline.answer(past, case.query)
        for rows, answer in zip((ours, plain), answers, strict=True):
            rows.append(judged(past, case, answer))
        sizes.append([tokens.count(answer.texts[BUDGETS[-1]]) for answer in answers])
        progress("Replaying", len(ours), len(cases))
    briefing, bm25 = percentages(ours), percentages(plain)
    result = {"at": int(time.time()), "commits": len(cases), "briefing": briefing, "bm25": bm25}
    means = [round(fmean(column)) for column in zip(*sizes, strict=True)]
    result["mean_tokens"] = dict(zip(("briefing", "bm25"), means, strict=True))
    if locations.can_write(workspace.locations.shared):
        (workspace.locations.shared / locations.REPLAY_FILE).write_text(json.dumps(result), encoding="utf-8")
    else:
        workspace.warn(f"{workspace.locations.shared} is read-only, so `cf stats` will not show this result.")
    heading = f"Replayed {counted(len(cases), 'commit')}, each asked with its message at its parent."
    cost = f"Mean tokens: {means[0]:,} for the briefing, {means[1]:,} for plain BM25."
    caution = f"\nWith fewer than {_FEW} commits these figures say little." if len(cases) < _FEW else ""
    return Reply.of(
        f"{heading}\n{_table({'briefing': briefing, 'plain BM25': bm25})}\n{cost}\n{_LEGEND}{caution}", result
    )
