"""`cf task`: the prompt for an agent, from the checkpoint, a workflow's steps and the code that the task needs."""

from typing import Any, NamedTuple

from cadre.base.errors import CadreError, UsageError
from cadre.base.reply import LEAST_BUDGET, Reply
from cadre.base.text import tokens
from cadre.features.memory.checkpoints import matching as matching
from cadre.features.memory.checkpoints import resume, saving, turns
from cadre.govern.governor import fit
from cadre.route import prompts
from cadre.setup.clients import rules
from cadre.store.tasks import Task
from cadre.tools import nested
from cadre.workspace.workspace import Workspace

_MARGIN_TOKENS = 25
"""For the line breaks between the parts, and the note on a shared budget."""
_CHECKPOINT_TOKENS = 400


class _Workflow(NamedTuple):
    intent: str | None = None
    implied_prompt: str = ""


_WORKFLOWS = {
    "implement": _Workflow("implementation"),
    "review": _Workflow(implied_prompt="Review the uncommitted changes"),
    "debug": _Workflow("debug"),
    "refactor": _Workflow("implementation"),
    # The code under test comes first; the briefing names its tests beside it.
    "test": _Workflow("implementation"),
    "architecture": _Workflow(),
    "continue": _Workflow(),
}


def _begun(workspace: Workspace, workflow: str, prompt: str, session_id: str) -> tuple[Task, bool]:
    """The task, and whether it was there before."""
    if workflow == "continue" and not session_id:
        candidates = matching.open_here(workspace)
        session_id = next((task.id for task in matching.alike(prompt, candidates) or candidates), "")
        if not session_id:
            raise CadreError(
                "There is no open task to continue on this branch. `cf status --all` lists the others."
            )
    going_on = workflow == "continue"
    data = turns.start(workspace, prompt, session_id, not going_on, "" if going_on else workflow).data
    if "sessionId" not in data:
        raise UsageError("There is no open task to go on with. Say in --prompt what is to be done.")
    return matching.named(workspace, data["sessionId"]), data["continuity"] == "continued"


def _checkpoint(workspace: Workspace, task: Task, budget: int) -> str:
    return fit(resume.show(workspace, task)._replace(more="see smart_status"), budget).text


def _context(workspace: Workspace, workflow: str, subject: str, room: int) -> tuple[str, list[str]]:
    """Its text, and the files that it finds."""
    if room < LEAST_BUDGET:
        return "[The code was left out; raise --max-tokens, or call cf_query.]", []
    arguments: dict[str, Any] = {"task": subject, "intent": _WORKFLOWS[workflow].intent}
    if workflow == "review" and workspace.status.paths:
        outcome = nested.succeeded(nested.call(workspace, "smart_review", {"max_tokens": room}))
        return outcome.text, []
    outcome = nested.succeeded(nested.call(workspace, "smart_context", arguments | {"max_tokens": room}))
    return outcome.text, [file["path"] for file in outcome.data.get("files", [])]


def prepare(workspace: Workspace, workflow: str | None, prompt: str, session_id: str) -> Reply:
    workflow = workflow or ("implement" if prompt.strip() else "continue")
    prompt = prompt.strip() or _WORKFLOWS[workflow].implied_prompt
    if not (prompt or session_id or workflow == "continue"):
        raise UsageError(f"{workflow} needs --prompt. Say what is to be done.")
    if (needed := tokens.count(prompt) + LEAST_BUDGET * 2) > workspace.budget:
        raise UsageError(f"The prompt is never cut. Raise --max-tokens to at least {needed}.")
    task, continued = _begun(workspace, workflow, prompt, session_id)
    if workflow == "continue" and task.workflow in _WORKFLOWS:
        workflow = task.workflow
    parts = [
        f"# Task\n{prompt or 'Go on with the task in the checkpoint.'}",
        f"Before you stop, save your progress: smart_turn with phase end, sessionId {task.id}, summary and nextStep.",
    ]

    def room() -> int:
        return workspace.budget - _MARGIN_TOKENS - sum(map(tokens.count, parts))

    if continued:
        parts.append(f"# Checkpoint\n{_checkpoint(workspace, task, min(room() // 2, _CHECKPOINT_TOKENS))}")
    if workflow in rules.PROFILES:
        steps = f"# Steps\nThe context below is gathered already.\n{rules.profile(workflow).steps}"
        parts.append(
            steps if 4 * tokens.count(steps) < room() else "[The steps were left out; raise --max-tokens.]"
        )
    names_subject = prompt and not prompts.asks_to_continue(prompt)
    subject = prompt if names_subject else f"{task.goal}\n{task.next_step}".strip()
    context, files = _context(workspace, workflow, subject, room())
    parts.append(f"# Context\n{context}")
    saving.save(workspace, task.id, {"status": "in_progress"} if task.status == "planning" else {})
    data = {"sessionId": task.id, "workflow": workflow, "continuity": "continued" if continued else "new"}
    return Reply.of("\n\n".join(parts), data | {"files": files})


def finish(workspace: Workspace, session_id: str, status: int) -> Reply:
    """After the agent: the files that it changed go into the checkpoint, and whatever it saved itself stays."""
    saving.add_progress(workspace, f"The agent exited with status {status}." if status else None, session_id)
    return Reply([])
