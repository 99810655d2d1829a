"""What a hook says when it has to open the index: the checkpoint, a decision, or the review's findings."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import Any

from cadre.agent_hooks.event import Event
from cadre.agent_hooks.turn import Conversation, stamp
from cadre.agent_hooks.wording import after_edit, at_finish, stale_rule_lines
from cadre.base import config
from cadre.base.errors import CadreError
from cadre.base.reply import Reply
from cadre.base.text.decoding import well_formed
from cadre.features.memory.checkpoints import matching as matching
from cadre.hooks.notes import short_hash
from cadre.store import outputs
from cadre.store.locations import STATE_FILE
from cadre.store.tasks import Task
from cadre.tools import gateway
from cadre.tools.budget import split_budget
from cadre.workspace.caller import Caller, Limits
from cadre.workspace.workspace import Workspace

# A task often starts from a failure that was seen just before. An older one is about something else.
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
    return next(iter(matching.open_here(workspace)), None)


def _last_failure(workspace: Workspace, task: Task) -> str | None:
    """Empty once the command has passed again."""
    found = outputs.last_failures(workspace.state, workspace.worktree_key, ("test", "build", "lint"))
    if not found or found[0][0].stored_at < task.created_at - _FAILURE_LEAD_SECONDS:
        return None
    run, passed_since = found[0]
    return "" if passed_since else f"{run.handle} `{run.command}`: {run.verdict}"


def _rule_files(workspace: Workspace) -> list[str]:
    return [
        path
        for path in workspace.view.files
        if path.endswith(("md", "mdc", "rules")) and _RULE_FILE.search(path)
    ]


class Answers:
    def __init__(self, event: Event, conversation: Conversation) -> None:
        self._event, self._conversation = event, conversation
        self._caller = Caller(Path(conversation.root), "hook", limits=Limits(characters=_MOST_CHARACTERS))

    def _performed(self, name: str, action: gateway.Action, most_tokens: int) -> gateway.Outcome:
        """The gateway masks the text, and holds it to the budget."""
        outcome = gateway.perform(name, action, self._caller, split_budget({"max_tokens": most_tokens})[0])
        if outcome.error:
            raise CadreError(outcome.text)
        return outcome

    def overview(self, environment: object) -> dict[str, Any]:
        from cadre.decisions.catalog import Catalog
        from cadre.decisions.records import DEFAULT_FOLDER

        with Workspace(self._caller) as workspace:
            repo, catalog, state = workspace.repo, Catalog(workspace), workspace.locations.shared / STATE_FILE
            files = [decision.file for decision in catalog.all if decision.file]
            in_tree = {
                *files,
                *map(os.path.dirname, files),
                DEFAULT_FOLDER,
                config.REPOSITORY_FILE,
                *_rule_files(workspace),
            }
            overview: dict[str, Any] = {
                "environment": environment,
                "off": workspace.settings.hooks_off,
                "has_task": bool(_open_task(workspace)),
                "decisions": [
                    {
                        "uid": decision.uid,
                        "forbids": bool(decision.forbid),
                        # Code that has moved is found again by any path.
                        "starts": [
                            re.split(r"[*?\[{]", anchor.path)[0]
                            if anchor.is_glob or anchor.path in workspace.view.files
                            else ""
                            for anchor in decision.anchors
                        ],
                    }
                    for decision in catalog.active
                    if decision.anchors
                ],
            }
        sources = [
            config.user_file(),
            state,
            f"{state}-wal",
            repo.git_dir / "HEAD",
            repo.git_dir / "logs/HEAD",
        ]
        overview["sources"] = {
            str(path): stamp(str(path))
            for path in (*sources, *(repo.root / name for name in sorted(in_tree)))
        }
        overview["id"] = short_hash(str(overview))
        self._conversation.shared.write("overview", overview)
        return overview

    def at_start(self, overview: dict[str, Any]) -> str:
        from cadre.drift.docs.stale import stale_mentions
        from cadre.features.memory.checkpoints.resume import resume

        def stale_rules(workspace: Workspace) -> Reply:
            return stale_rule_lines(stale_mentions(workspace, _rule_files(workspace)))

        texts = [self._performed("start-hook", stale_rules, 300).text]
        if not texts[0]:
            self._conversation.shared.write("quiet-start", overview["id"])
        if overview["has_task"] and (saved := self._performed("claude-hook", resume, _MOST_TOKENS)).data.get(
            "found"
        ):
            texts.insert(0, f"Checkpoint from cadre:\n{saved.text}")
        return "\n\n".join(filter(None, texts))

    def for_prompt(self) -> str:
        from cadre.features.briefing.unasked import MOST_TOKENS, unasked

        event, told = self._event, self._conversation.told
        prompt, with_code = well_formed(event.prompt), not event.dialect.escapes_brackets
        outcome = self._performed(
            "prompt-hook", lambda workspace: unasked(workspace, prompt, told.has, with_code), MOST_TOKENS
        )
        if not outcome.text or (event.conversation and not told.claim(outcome.data["told"])):
            return ""
        return f"From cadre, the code that this prompt seems to be about:\n{outcome.text}"

    def save_progress(self) -> None:
        from cadre.features.memory.checkpoints.saving import add_progress

        with Workspace(self._caller) as workspace:
            if task := _open_task(workspace):
                _ = workspace.status  # The slow part is over before the lock is taken.
                with workspace.state.writing(_LOCK_WAIT_SECONDS):
                    add_progress(workspace, _last_failure(workspace, task))

    def after_edit(self, paths: list[str]) -> str:
        from cadre.agent_hooks.own_work import own_work
        from cadre.features.review.change import Change
        from cadre.features.review.checks.decisions import forbidden_lines, touched_decisions
        from cadre.features.review.pipeline import without_silenced

        conversation = self._conversation

        def action(workspace: Workspace) -> Reply:
            change = Change(workspace, own_work(workspace, conversation, paths))
            touched = touched_decisions(change)
            broken = (
                []
                if "rules" in workspace.settings.review_skip
                else without_silenced(change, forbidden_lines(change))
            )
            new = [
                finding
                for finding in broken
                if conversation.notes.inside("sent").claim(change.key_of(finding))
            ]
            untold = [
                decision
                for decision in touched
                if conversation.told.claim(f"{decision.uid}{self._event.agent_key}")
            ]
            self._note_raised({change.key_of(finding): finding.kind for finding in new})
            if untold:
                conversation.shared.log("told", kinds={"decision": len(untold)})
            return after_edit(
                [
                    decision
                    for decision in untold
                    if not any(f"#{decision.id}," in each.message for each in new)
                ],
                new,
            )

        return self._performed("edit-hook", action, _MOST_TOKENS_OF_FINDINGS).text

    def _note_raised(self, kinds: dict[str, str]) -> None:
        """`kinds` gives the kind of each finding by its key."""
        if kinds:
            notes = self._conversation.notes
            notes.write("raised", (notes.read("raised") or {}) | kinds)
            self._conversation.shared.log("raised", kinds=Counter(kinds.values()))

    def _note_fixed(self, remaining: set[str]) -> None:
        notes = self._conversation.notes
        raised = notes.read("raised") or {}
        if fixed := {key: kind for key, kind in raised.items() if key not in remaining}:
            self._conversation.shared.log("fixed", kinds=Counter(fixed.values()))
            notes.write("raised", {key: kind for key, kind in raised.items() if key in remaining})
            for key in fixed:
                notes.inside("sent").remove(key)

    def at_finish(self, may_go_on: bool) -> dict[str, Any]:
        from cadre.capture.drafts import prepare_worker

        prepare_worker()
        from cadre.agent_hooks.own_work import own_work
        from cadre.features.review.change import Change
        from cadre.features.review.pipeline import run_checks

        conversation, sent = self._conversation, self._conversation.notes.inside("sent")

        def action(workspace: Workspace) -> Reply:
            change = Change(workspace, own_work(workspace, conversation))
            review = run_checks(change, with_hints=False)
            by_key = {change.key_of(finding): finding for finding in review.certain}
            self._note_fixed(set(by_key))
            new = {key: finding for key, finding in by_key.items() if not sent.has(key)}
            if not (new and may_go_on and conversation.notes.claim("went-on")):
                return Reply([], {"unfinished": review.unfinished})
            self._note_raised({key: finding.kind for key, finding in new.items() if sent.claim(key)})
            return at_finish(list(new.values()))._replace(data={"unfinished": review.unfinished})

        outcome = self._performed("finish-hook", action, _MOST_TOKENS_OF_FINDINGS)
        answer = self._event.going_on(outcome.text) if outcome.text else {}
        if unfinished := " ".join(outcome.data["unfinished"][:2]):
            conversation.shared.log("failed", moment=self._event.moment, why=unfinished)
            return answer | {
                "systemMessage": f"cadre checked only a part of this turn's changes. {unfinished}"
            }
        return answer
