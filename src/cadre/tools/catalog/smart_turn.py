from typing import Annotated, Literal

from cadre.base.errors import UsageError
from cadre.base.reply import Reply
from cadre.features.memory.checkpoints.fields import Event, Update
from cadre.tools.shared_arguments import WHOLE_CHECKPOINT, SessionId, Verbosity
from cadre.tools.spec import Effect, tool
from cadre.workspace.workspace import Workspace


@tool(Effect.STORES)
def smart_turn(
    workspace: Workspace,
    phase: Literal["start", "end"],
    prompt: str = "",
    ensure_session: Annotated[bool, "false only looks, and begins no task"] = True,
    session_id: SessionId = "",
    verbosity: Verbosity = "minimal",
    event: Event | None = None,
    summary: str | None = None,
    next_step: str | None = None,
    update: Annotated[Update | None, WHOLE_CHECKPOINT] = None,
) -> Reply:
    """Keep a long task across sessions. start (prompt) resumes or begins it;
    end (event, summary, nextStep) saves a checkpoint."""
    from cadre.features.memory.checkpoints import turns

    fields = update or Update()
    if next_step is not None:
        fields["nextStep"] = next_step
    if phase == "end":
        return turns.end(workspace, session_id, event, summary, fields)
    if fields or event or summary:
        raise UsageError("event, summary, nextStep and update belong to phase end.")
    return turns.start(workspace, prompt, session_id, ensure_session, is_brief=verbosity == "minimal")
