"""`cf task`, which builds an agent's prompt from the checkpoint, a workflow's steps and the relevant code."""

from cadre.base.errors import CadreError, UsageError
from cadre.base.reply import LEAST_BUDGET, Reply
from cadre.base.text import tokens
from cadre.features.memory.checkpoints import matching, resume, saving, turns
from cadre.govern.governor import fit
from cadre.route import prompts
from cadre.setup.clients import rules
from cadre.store.tasks import Task
from cadre.tools import nested
from cadre.workspace.workspace import Workspace

_MARGIN_TOKENS = 25
"""Tokens kept free for the line breaks between the prompt's parts, and for the note on a shared budget."""
_CHECKPOINT_TOKENS = 400
_INTENT_BY_WORKFLOW = {
    "implement": "implementation",
    "review": None,
    "debug": "debug",
    "refactor": "implementation",
    # The code under test comes first; the briefing names its tests beside it.
    "test": "implementation",
    "architecture": None,
    "continue": None,
}


def _start_task(workspace: Workspace, workflow: str, prompt: str, session_id: str) -> tuple[Task, bool]:
    """Begin or continue a task. Return the task, and whether it existed before."""
    is_continue = workflow == "continue"
    if is_continue and not session_id:
        candidates = matching.open_tasks_here(workspace)
        session_id = next((task.id for task in matching.similar_tasks(prompt, candidates) or candidates), "")
        if not session_id:
            raise CadreError(
                "There is no open task to continue on this branch. `cf status --all` lists the others."
            )
    data = turns.start(workspace, prompt, session_id, not is_continue, "" if is_continue else workflow).data
    if "sessionId" not in data:
        raise UsageError("There is no open task to go on with. Say in --prompt what is to be done.")
    return matching.find_task(workspace, data["sessionId"]), data["continuity"] == "continued"


def _gather_context(workspace: Workspace, workflow: str, subject: str, room: int) -> tuple[str, list[str]]:
    """Return the briefing or review for the prompt's Context section, and the files that a briefing names."""
    if room < LEAST_BUDGET:
        return "[The code was left out; raise --max-tokens, or call cf_query.]", []
    if workflow == "review" and workspace.status.paths:
        outcome = nested.require_success(nested.call(workspace, "smart_review", {"max_tokens": room}))
        return outcome.text, []
    arguments = {"task": subject, "intent": _INTENT_BY_WORKFLOW[workflow], "max_tokens": room}
    outcome = nested.require_success(nested.call(workspace, "smart_context", arguments))
    return outcome.text, [file["path"] for file in outcome.data.get("files", [])]


def prepare(workspace: Workspace, workflow: str | None, prompt: str, session_id: str) -> Reply:
    workflow = workflow or ("implement" if prompt.strip() else "continue")
    prompt = prompt.strip() or ("Review the uncommitted changes" if workflow == "review" else "")
    if not (prompt or session_id or workflow == "continue"):
        raise UsageError(f"{workflow} needs --prompt. Say what is to be done.")
    if (needed := tokens.count(prompt) + LEAST_BUDGET * 2) > workspace.budget:
        raise UsageError(f"The prompt is never cut. Raise --max-tokens to at least {needed}.")
    task, continued = _start_task(workspace, workflow, prompt, session_id)
    if workflow == "continue" and task.workflow in _INTENT_BY_WORKFLOW:
        workflow = task.workflow
    parts = [
        f"# Task\n{prompt or 'Go on with the task in the checkpoint.'}",
        f"Before you stop, save your progress: smart_turn with phase end, sessionId {task.id}, summary and nextStep.",
    ]

    def room() -> int:
        return workspace.budget - _MARGIN_TOKENS - sum(map(tokens.count, parts))

    if continued:
        checkpoint = resume.show(workspace, task)._replace(more="see smart_status")
        parts.append(f"# Checkpoint\n{fit(checkpoint, min(room() // 2, _CHECKPOINT_TOKENS)).text}")
    if workflow in rules.PROFILES:
        steps = f"# Steps\nThe context below is gathered already.\n{rules.profile(workflow).steps}"
        steps_fit = 4 * tokens.count(steps) < room()
        parts.append(steps if steps_fit else "[The steps were left out; raise --max-tokens.]")
    names_subject = prompt and not prompts.asks_to_continue(prompt)
    subject = prompt if names_subject else f"{task.goal}\n{task.next_step}".strip()
    context, files = _gather_context(workspace, workflow, subject, room())
    parts.append(f"# Context\n{context}")
    saving.save(workspace, task.id, {"status": "in_progress"} if task.status == "planning" else {})
    data = {"sessionId": task.id, "workflow": workflow, "continuity": "continued" if continued else "new"}
    return Reply.of("\n\n".join(parts), data | {"files": files})


def finish(workspace: Workspace, session_id: str, exit_status: int) -> Reply:
    """Add the files that the agent changed to the checkpoint, keeping whatever the agent saved there itself."""
    failure = f"The agent exited with status {exit_status}." if exit_status else None
    saving.add_progress(workspace, failure, session_id)
    return Reply([])
