"""An agent's own work: what changed since its turn began, without what a pull, a rebase or a switch brought."""

import os
from collections.abc import Collection

from cadre.agent_hooks.turn import Conversation, WorkTree, stamp
from cadre.base.text import paths
from cadre.git import reflog
from cadre.graph.diffs.change import Diff, Earlier, change_since
from cadre.workspace.workspace import Workspace

_UNFINISHED_OPERATIONS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


def _brought_by_others(workspace: Workspace, start: WorkTree, began: float) -> dict[str, str]:
    """For each file that a move of HEAD other than a commit has changed, the commit that it last moved to."""
    return {
        path: after
        for before, after in reflog.moves_without_committing(workspace.repo, start.head, began)
        for path in reflog.differing_paths(workspace.repo, before, after)
    }


def own_work(workspace: Workspace, conversation: Conversation, within: Collection[str] | None = None) -> Diff:
    """`within` limits it to some files."""
    repo, saved = workspace.repo, conversation.start()
    # Halfway through a merge, the work tree holds other people's work that no commit accounts for yet.
    if any(os.path.lexists(repo.git_dir / name) for name in _UNFINISHED_OPERATIONS):
        return Diff("changes of this turn", [])
    began, start = saved or (0, WorkTree(workspace.status.commit, {}))
    head = workspace.status.commit
    foreign = _brought_by_others(workspace, start, began) if head != start.head else {}
    committed = reflog.differing_paths(repo, start.head, head) if head != start.head else set()
    dirty = {paths.from_os(name): (name, version) for name, version in start.uncommitted.items()}
    untouched = {path for path, (name, version) in dirty.items() if stamp(f"{repo.root}/{name}") == version}
    changed = conversation.own_among((workspace.status.paths | committed | dirty.keys()) - untouched, began)
    earlier: dict[str, Earlier] = {}
    for path in changed if within is None else changed & set(within):
        if path in dirty and path not in foreign:
            name, version = dirty[path]
            earlier[path] = Earlier(data=conversation.copy_of(name, version), existed=bool(version))
        elif path not in dirty:
            earlier[path] = Earlier(commit=foreign.get(path, start.head))
    # After `git reset --soft`, a file differs from the new HEAD, and yet nobody has edited it.
    if moved := {path: Earlier(commit=start.head) for path in earlier if path in foreign}:
        edited = change_since(workspace, moved).paths
        earlier = {path: version for path, version in earlier.items() if path not in moved or path in edited}
    return change_since(workspace, earlier)
