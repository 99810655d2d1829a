"""Noise hints: a record of the searches that matched too many files. Only a hash of their terms is stored."""

from contextlib import suppress

from cadre.base.errors import CadreError
from cadre.base.reply import Block, Reply
from cadre.base.text.quoting import counted
from cadre.base.text.terms import keywords
from cadre.features.memory.across.opening import Shared, open_shared
from cadre.workspace.workspace import Workspace


def _key(shared: Shared, query: str) -> str:
    return shared.store.hashed(" ".join(sorted(keywords(query))) or query)


def record_broad(workspace: Workspace, query: str, files: int) -> None:
    """Records that a query was too broad, if memory across projects is on. It never fails a search."""
    with suppress(CadreError, OSError):
        if workspace.settings.global_memory:
            shared = open_shared(workspace)
            shared.store.add_noise(shared.project, _key(shared, query), files)


def times_too_broad(workspace: Workspace, query: str) -> int:
    """How many times the query's terms have lately proved too broad in this project."""
    with suppress(CadreError, OSError):
        if workspace.settings.global_memory:
            shared = open_shared(workspace)
            return sum(hint.times for hint in shared.store.noise(shared.project, _key(shared, query)))
    return 0


def _scope(shared: Shared) -> str:
    return "in this project" if shared.repo else "in all projects"


def stats(shared: Shared) -> Reply:
    hints = shared.store.noise(shared.project or None)
    lines = [
        f"{counted(len(hints), 'search', 'searches')} proved too broad {_scope(shared)} in the last 30 days."
    ]
    lines += [f"{hint.query}: {counted(hint.times, 'time')}, {counted(hint.files, 'file')}" for hint in hints]
    return Reply([Block((line,)) for line in lines], {"hints": [hint._asdict() for hint in hints]})


def reset(shared: Shared) -> Reply:
    count = shared.store.reset_noise(shared.project or None)
    return Reply.of(f"Deleted {counted(count, 'noise hint')} {_scope(shared)}.", {"deleted": count})
