"""What Claude Code's hooks do: bring the checkpoint back, and keep it current."""

from cadre.memory.checkpoints.resume import resume
from cadre.memory.checkpoints.saving import add_progress
from cadre.reply import Reply
from cadre.store import outputs
from cadre.text import paths
from cadre.workspace.workspace import Workspace


def _last_failure(workspace: Workspace) -> str | None:
    """Empty once the command has passed again."""
    found = outputs.last_failure(workspace.state, paths.from_os(str(workspace.repo.root)), ("test", "build"))
    if found is None:
        return None
    run, passed_since = found
    return "" if passed_since else f"{run.handle} `{run.command}`: {run.verdict}"


def on_event(workspace: Workspace, event: object) -> Reply:
    """The reply has `found` if the agent should see it."""
    if event == "SessionStart":  # also after compaction
        return resume(workspace)
    if event in ("PreCompact", "Stop"):
        add_progress(workspace, _last_failure(workspace))
    return Reply([])
