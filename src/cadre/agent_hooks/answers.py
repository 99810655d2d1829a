"""What a hook says when it has to open the index: the checkpoint, a decision, or the review's findings."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import Any

from cadre.agent_hooks.event import Event
from cadre.agent_hooks.turn import Conversation, stamp
from cadre.agent_hooks.wording import edit_message, finish_message, stale_rules_message
from cadre.base import config
from cadre.base.errors import CadreError
from cadre.base.reply import Reply
from cadre.base.text.decoding import well_formed
from cadre.decisions.model import Anchor
from cadre.features.memory.checkpoints import matching
from cadre.hooks.notes import short_hash
from cadre.store import outputs
from cadre.store.locations import STATE_FILE
from cadre.store.tasks import Task
from cadre.tools import gateway
from cadre.tools.budget import split_budget
from cadre.workspace.caller import Caller, Limits
from cadre.workspace.workspace import Workspace

# A task often starts from a failure that was seen just before. An older failure is about something else.
_FAILURE_LEAD_SECONDS = 3600
_LOCK_WAIT_SECONDS = 2.0
# Claude Code takes 10,000 characters from a hook, and Codex 2,500 tokens.
_MOST_CHARACTERS, _MOST_TOKENS = 9_500, 2_000
_MOST_TOKENS_OF_FINDINGS = 480
_RULE_FILE = re.compile(
    r"(^|/)(CLAUDE|AGENTS|GEMINI|QWEN)(\.\w+)?\.md$|^\.(cursor|claude)/rules/|^\.cursorrules$"
    r"|^\.github/(copilot-instructions\.md|instructions/)"
)


def _open_task(workspace: Workspace) -> Task | None:
    if not (workspace.locations.shared / STATE_FILE).exists():
        return None
    return next(iter(matching.open_tasks_here(workspace)), None)


def _last_failure(workspace: Workspace, task: Task) -> str | None:
    """A line about the task's last failed run. Empty if that command has passed since, and None if nothing failed."""
    failures = outputs.last_failures(workspace.state, workspace.worktree_key, ("test", "build", "lint"))
    if not failures:
        return None
    run, passed_since = failures[0]
    if run.stored_at < task.created_at - _FAILURE_LEAD_SECONDS:
        return None
    return "" if passed_since else f"{run.handle} `{run.command}`: {run.verdict}"


def _rule_files(workspace: Workspace) -> list[str]:
    candidates = (path for path in workspace.view.files if path.endswith(("md", "mdc", "rules")))
    return list(filter(_RULE_FILE.search, candidates))


def _path_prefix(workspace: Workspace, anchor: Anchor) -> str:
    """How every path that can hold the anchor's code starts. Empty if its file is gone: the code may be anywhere."""
    if anchor.is_glob or anchor.path in workspace.view.files:
        return re.split(r"[*?\[{]", anchor.path)[0]
    return ""


class Answers:
    def __init__(self, event: Event, conversation: Conversation) -> None:
        self._event, self._conversation = event, conversation
        self._caller = Caller(Path(conversation.root), "hook", limits=Limits(characters=_MOST_CHARACTERS))

    def _perform(self, name: str, action: gateway.Action, most_tokens: int) -> gateway.Outcome:
        """Run `action` through the gateway, which masks its text and holds the text to the budget."""
        outcome = gateway.perform(name, action, self._caller, split_budget({"max_tokens": most_tokens})[0])
        if outcome.error:
            raise CadreError(outcome.text)
        return outcome

    def build_overview(self, environment: str) -> dict[str, Any]:
        """Summarise the settings, decisions and tasks, and save the summary with stamps of the files behind it."""
        from cadre.decisions.catalog import Catalog
        from cadre.decisions.records import DEFAULT_FOLDER

        with Workspace(self._caller) as workspace:
            repo, catalog, state = workspace.repo, Catalog(workspace), workspace.locations.shared / STATE_FILE
            decision_files = [decision.file for decision in catalog.all if decision.file]
            in_tree = {*decision_files, *map(os.path.dirname, decision_files), DEFAULT_FOLDER}
            in_tree |= {config.REPOSITORY_FILE, *_rule_files(workspace)}
            overview: dict[str, Any] = {
                "environment": environment,
                "off": workspace.settings.hooks_off,
                "has_task": bool(_open_task(workspace)),
                "decisions": [
                    {
                        "uid": decision.uid,
                        "forbids": bool(decision.forbid),
                        "starts": [_path_prefix(workspace, anchor) for anchor in decision.anchors],
                    }
                    for decision in catalog.active
                    if decision.anchors
                ],
            }
        sources = [config.user_file(), state, f"{state}-wal"]
        sources += [repo.git_dir / "HEAD", repo.git_dir / "logs/HEAD"]
        sources += [repo.root / name for name in sorted(in_tree)]
        overview["sources"] = {path: stamp(path) for path in map(str, sources)}
        overview["id"] = short_hash(str(overview))
        self._conversation.shared_notes.write("overview", overview)
        return overview

    def at_start(self, overview: dict[str, Any]) -> str:
        from cadre.drift.docs.stale import stale_mentions
        from cadre.features.memory.checkpoints.resume import resume

        def stale_rules(workspace: Workspace) -> Reply:
            return stale_rules_message(stale_mentions(workspace, _rule_files(workspace)))

        texts = [self._perform("start-hook", stale_rules, 300).text]
        if not texts[0]:
            self._conversation.shared_notes.write("quiet-start", overview["id"])
        if overview["has_task"]:
            checkpoint = self._perform("claude-hook", resume, _MOST_TOKENS)
            if checkpoint.data.get("found"):
                texts.insert(0, f"Checkpoint from cadre:\n{checkpoint.text}")
        return "\n\n".join(filter(None, texts))

    def for_prompt(self) -> str:
        from cadre.features.briefing.unasked import MOST_TOKENS, unasked

        event, told = self._event, self._conversation.told
        prompt, with_code = well_formed(event.prompt), not event.dialect.escapes_brackets
        outcome = self._perform(
            "prompt-hook", lambda workspace: unasked(workspace, prompt, told.has, with_code), MOST_TOKENS
        )
        if not outcome.text or (event.conversation and not told.claim(outcome.data["told"])):
            return ""
        return f"From cadre, the code that this prompt seems to be about:\n{outcome.text}"

    def save_progress(self) -> None:
        from cadre.features.memory.checkpoints.saving import add_progress

        with Workspace(self._caller) as workspace:
            if task := _open_task(workspace):
                _ = workspace.status  # Run the slow `git status` before the lock is taken.
                with workspace.state.writing(_LOCK_WAIT_SECONDS):
                    add_progress(workspace, _last_failure(workspace, task))

    def after_edit(self, paths: list[str]) -> str:
        """The message about decisions that the edits to `paths` touch or break, unless the agent has had it."""
        from cadre.agent_hooks.own_work import own_work
        from cadre.features.review.change import Change
        from cadre.features.review.checks.decisions import forbidden_lines, touched_decisions
        from cadre.features.review.pipeline import without_silenced

        conversation = self._conversation
        sent, told = conversation.notes.inside("sent"), conversation.told

        def action(workspace: Workspace) -> Reply:
            change = Change(workspace, own_work(workspace, conversation, paths))
            touched = touched_decisions(change)
            violations = []
            if "rules" not in workspace.settings.review_skip:
                findings = without_silenced(change, forbidden_lines(change))
                violations = [finding for finding in findings if sent.claim(change.key_of(finding))]
            untold = [decision for decision in touched if told.claim(decision.uid + self._event.agent_key)]
            self._record_raised({change.key_of(finding): finding.kind for finding in violations})
            if untold:
                conversation.shared_notes.log("told", kinds={"decision": len(untold)})
            # A violation's message already names its decision.
            messages = "\n".join(finding.message for finding in violations)
            not_violated = [decision for decision in untold if f"#{decision.id}," not in messages]
            return edit_message(not_violated, violations)

        return self._perform("edit-hook", action, _MOST_TOKENS_OF_FINDINGS).text

    def _record_raised(self, kinds: dict[str, str]) -> None:
        """Remember the findings that were sent to the agent. `kinds` maps each finding's key to its kind."""
        if kinds:
            notes = self._conversation.notes
            notes.write("raised", (notes.read("raised") or {}) | kinds)
            self._conversation.shared_notes.log("raised", kinds=Counter(kinds.values()))

    def _record_fixed(self, remaining: set[str]) -> None:
        """Count as fixed each raised finding whose key is not in `remaining`, so that it can be raised again."""
        notes = self._conversation.notes
        raised = notes.read("raised") or {}
        if fixed := {key: kind for key, kind in raised.items() if key not in remaining}:
            self._conversation.shared_notes.log("fixed", kinds=Counter(fixed.values()))
            notes.write("raised", {key: kind for key, kind in raised.items() if key in remaining})
            for key in fixed:
                notes.inside("sent").remove(key)

    def at_finish(self, may_continue: bool) -> dict[str, Any]:
        conversation, sent = self._conversation, self._conversation.notes.inside("sent")

        def action(workspace: Workspace) -> Reply:
            workspace.start_git_status()  # git works while the slow imports below run.
            from cadre.agent_hooks.own_work import own_work
            from cadre.features.review.change import Change
            from cadre.features.review.pipeline import run_checks

            change = Change(workspace, own_work(workspace, conversation))
            review = run_checks(change, with_hints=False)
            by_key = {change.key_of(finding): finding for finding in review.certain}
            self._record_fixed(set(by_key))
            new = {key: finding for key, finding in by_key.items() if not sent.has(key)}
            if not (new and may_continue and conversation.notes.claim("went-on")):
                return Reply([], {"unfinished": review.unfinished})
            self._record_raised({key: finding.kind for key, finding in new.items() if sent.claim(key)})
            return finish_message(list(new.values()))._replace(data={"unfinished": review.unfinished})

        outcome = self._perform("finish-hook", action, _MOST_TOKENS_OF_FINDINGS)
        answer = self._event.continue_with(outcome.text) if outcome.text else {}
        if unfinished := " ".join(outcome.data["unfinished"][:2]):
            conversation.shared_notes.log("failed", moment=self._event.moment, why=unfinished)
            answer["systemMessage"] = f"cadre checked only a part of this turn's changes. {unfinished}"
        return answer
