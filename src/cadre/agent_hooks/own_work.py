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
    """Map each file that a pull, rebase, switch or reset has changed to the last commit that brought a version of
    it.
    """
    return {
        path: after
        for before, after in reflog.moves_without_committing(workspace.repo, start.head, began)
        for path in reflog.differing_paths(workspace.repo, before, after)
    }


def own_work(workspace: Workspace, conversation: Conversation, within: Collection[str] | None = None) -> Diff:
    """The diff of what the agent has changed in this turn. `within` limits the diff to those files."""
    repo, turn_start = workspace.repo, conversation.turn_start()
    # Halfway through a merge, the work tree holds other people's work that no commit accounts for yet.
    if any(os.path.lexists(repo.git_dir / name) for name in _UNFINISHED_OPERATIONS):
        return Diff("changes of this turn", [])
    head = workspace.status.commit
    began, start = turn_start or (0, WorkTree(head, {}))
    brought = _brought_by_others(workspace, start, began) if head != start.head else {}
    committed = reflog.differing_paths(repo, start.head, head) if head != start.head else set()
    dirty = {paths.from_os(name): (name, version) for name, version in start.uncommitted.items()}
    untouched = {path for path, (name, version) in dirty.items() if stamp(f"{repo.root}/{name}") == version}
    changed = conversation.own_changes((workspace.status.paths | committed | dirty.keys()) - untouched, began)
    earlier: dict[str, Earlier] = {}
    for path in changed if within is None else changed & set(within):
        if path in dirty and path not in brought:
            name, version = dirty[path]
            earlier[path] = Earlier(data=conversation.copy_of(name, version), existed=bool(version))
        elif path not in dirty:
            earlier[path] = Earlier(commit=brought.get(path, start.head))
    # After `git reset --soft`, a file differs from the new HEAD, and yet nobody has edited it.
    if before_move := {path: Earlier(commit=start.head) for path in earlier if path in brought}:
        edited = change_since(workspace, before_move).paths
        earlier = {
            path: version for path, version in earlier.items() if path not in before_move or path in edited
        }
    return change_since(workspace, earlier)
