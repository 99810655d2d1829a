"""Says in a few words why each file was ranked."""

import re
from collections import defaultdict

import numpy as np

from cadre.base.text.terms import WHOLE_MARK, terms
from cadre.route.query import GUESSED, TEXT
from cadre.route.signals.table import Table
from cadre.route.task import Task

HAS_WORDS = "has "
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_MOST_WORDS = 4
_MOST_NAMES = 2
_THRESHOLDS = {
    "in a cited commit": (0.1, "changed by a commit that the task cites"),
    "commits like the title": (0.8, "changed by similar commits"),
    "shows matching text": (0.3, "shows matching text"),
    "changes with matching tests": (0.4, "changes with matching tests"),
}


def spellings(task: Task) -> dict[str, str]:
    """Map each term to a word of the task that it comes from."""
    spelled: dict[str, str] = {}
    for word in dict.fromkeys(re.findall(r"\w{2,80}", f"{task.title} {task.prose} {task.code}"[:20_000])):
        # A file with only a part of a name must not be said to have the name.
        for piece in (word, *_NAME_PART.findall(word)):
            for term in terms(piece)[-1:] if piece.isascii() else ():
                spelled.setdefault(term, piece)
    return spelled


def _without_repeats(words: list[str], names: list[str]) -> list[str]:
    """Drop the words that are part of another word, or of a name that another reason gives."""
    spelled = {word.lower(): word for word in words}
    all_text = " ".join([*spelled, *names]).lower()
    return [word for lower, word in spelled.items() if all_text.count(lower) == 1][:_MOST_WORDS]


def reasons(table: Table, spelled: dict[str, str]) -> list[tuple[str, ...]]:
    """Return the reasons of each file. A file without any does not match the task at all."""
    task, mentions = table.task, table.mentions
    defined = defaultdict(list)
    for name in sorted(task.names, key=lambda name: (name not in task.title_names, -len(name))):
        # A name that many files define points at none of them.
        if len(definers := mentions.definers.get(name, ())) < 6 or task.symbol:
            for path in definers:
                defined[path].append(name)
    in_stack = {frame.path for frame in mentions.frames if frame.function}
    counts = table.in_file + table.corpus.in_path
    weights = counts / (counts + 1) * (table.query.weights[:, TEXT] + table.query.weights[:, GUESSED] / 2)
    best_terms = np.argsort(-weights, axis=1, kind="stable")[:, :8].tolist()
    by_file = []
    for file, path in enumerate(table.paths):
        file_terms = [table.query.terms[term] for term in best_terms[file] if counts[file, term]]
        names = defined[path][:_MOST_NAMES]
        words = _without_repeats([spelled.get(term, term.rstrip(WHOLE_MARK)) for term in file_terms], names)
        direct = [
            "named in the task" if path in mentions.paths or path in mentions.modules else "",
            "in the stack trace" if path in in_stack else "",
            f"defines {', '.join(names)}" if names else "",
            f"{HAS_WORDS}{', '.join(words)}" if words else "",
        ]
        indirect = [
            text for signal, (least, text) in _THRESHOLDS.items() if table.files[signal][file] >= least
        ]
        by_file.append(tuple(filter(None, direct + indirect)))
    return by_file
