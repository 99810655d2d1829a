"""Why a file is there, in a few words."""

import re
from collections import defaultdict

import numpy as np

from cadre.route.query import TEXT
from cadre.route.signals.table import Table
from cadre.text.terms import terms

_MOST_WORDS = 4
_MOST_NAMES = 2
_STRONG = {
    "commits like the title": (0.8, "changed by similar commits"),
    "imported by likely files": (0.35, "imported by a likely file"),
    "changes with matching tests": (0.4, "changes with matching tests"),
}


def spellings(table: Table) -> dict[str, str]:
    """For each term, a word of the task that it comes from."""
    task = table.task
    spelled: dict[str, str] = {}
    for word in dict.fromkeys(re.findall(r"\w{2,40}", f"{task.title} {task.prose} {task.code}"[:20_000])):
        for term in terms(word):
            spelled.setdefault(term, word)
    return spelled


def reasons(table: Table, spelled: dict[str, str]) -> list[tuple[str, ...]]:
    """For each file. One with no reason does not match the task at all."""
    task, mentions = table.task, table.mentions
    defined = defaultdict(list)
    for name in sorted(task.names, key=lambda name: (name not in task.title_names, -len(name))):
        # A name that many files define points at none of them.
        if len(definers := mentions.definers.get(name, ())) < 6 or task.symbol:
            for path in definers:
                defined[path].append(name)
    in_stack = {frame.path for frame in mentions.frames if frame.function}
    counts = table.in_file + table.corpus.in_path
    worth = counts / (counts + 1) * table.query.weights[:, TEXT]
    found = []
    for file, path in enumerate(table.paths):
        held = [table.query.terms[term] for term in np.argsort(-worth[file])[:8] if counts[file, term]]
        words = [word for word in dict.fromkeys(spelled.get(term, term) for term in held) if word[-1] != "_"]
        other_words = [word for word in words if word not in defined[path]][:_MOST_WORDS]
        own = [
            "named in the task" if path in mentions.paths or path in mentions.modules else "",
            "in the stack trace" if path in in_stack else "",
            f"defines {', '.join(defined[path][:_MOST_NAMES])}" if defined[path] else "",
            f"has {', '.join(other_words)}"
            if other_words
            else "has the task's words"
            if held and not words
            else "",
        ]
        linked = [text for signal, (least, text) in _STRONG.items() if table.files[signal][file] >= least]
        found.append(tuple(filter(None, own + linked)))
    return found
