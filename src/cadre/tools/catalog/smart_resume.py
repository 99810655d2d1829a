from cadre.base.reply import Reply
from cadre.tools.shared_arguments import SessionId, Verbosity
from cadre.tools.spec import Effect, tool
from cadre.workspace.workspace import Workspace


@tool(Effect.STORES)
def smart_resume(
    workspace: Workspace, session_id: SessionId = "", prompt: str = "", verbosity: Verbosity = "minimal"
) -> Reply:
    """Resume a task in 200 tokens: its goal, the next step, and which of its files changed since the checkpoint."""
    from cadre.features.memory.checkpoints import resume, turns

    if prompt:
        return turns.start(workspace, prompt, session_id, True, is_brief=verbosity == "minimal")
    return resume.resume(workspace, session_id, verbosity == "minimal")
