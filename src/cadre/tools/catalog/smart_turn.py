from typing import Annotated, Literal

from cadre.base.errors import UsageError
from cadre.base.reply import Reply
from cadre.features.memory.checkpoints import turns
from cadre.features.memory.checkpoints.saving import Update
from cadre.tools.spec import Effect, tool
from cadre.workspace.workspace import Workspace


@tool(Effect.STORES)
def smart_turn(
    workspace: Workspace,
    phase: Literal["start", "end"],
    prompt: str = "",
    user_prompt: Annotated[str, "The same as prompt"] = "",
    ensure_session: Annotated[bool, "false only looks, and begins no task"] = True,
    session_id: str = "",
    event: turns.Event | None = None,
    summary: str | None = None,
    next_step: str | None = None,
    update: Annotated[Update | None, "Lists are added to; an empty one clears"] = None,
) -> Reply:
    """Keep a long task across sessions. start (prompt) resumes or begins it; end (event, summary, nextStep) saves a
    checkpoint."""
    fields = update or Update()
    if next_step is not None:
        fields["nextStep"] = next_step
    if phase == "end":
        return turns.end(workspace, session_id, event, summary, fields)
    if fields or event or summary:
        raise UsageError("event, summary, nextStep and update belong to phase end.")
    return turns.start(workspace, prompt or user_prompt, session_id, ensure_session)
