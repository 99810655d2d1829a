"""Reading the event that a client sends, and writing the answer in that client's form."""

import json
import os
import re
import sys
from collections.abc import Iterator
from typing import Any

from cadre.hooks.dialects import ANSWER_PROMPTS, DIALECTS, MOMENTS, Dialect
from cadre.hooks.notes import short_hash

OPENING = "cadre checked the changes of this turn"
"""How the message at the finish begins. Some clients send that message back as a prompt."""
_LARGEST_EVENT = 64 << 20
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "target_file")
_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$"
_EDITING_TOOL = r"(?i)edit|write|create|replace|patch|delete"
_COMMAND_TOOL = r"(?i)bash|shell|terminal|exec|smart_code|cf_call"


def read_payload() -> dict[str, Any]:
    """Read the event's JSON from stdin. Reading stops where the JSON ends, as some clients leave the pipe open."""
    data = b""
    while len(data) < _LARGEST_EVENT and (chunk := sys.stdin.buffer.read1(1 << 20)):  # type: ignore[union-attr]
        data += chunk
        if data.rstrip().endswith(b"}"):
            try:
                payload: dict[str, Any] = json.loads(data)
            except (ValueError, RecursionError):
                continue
            if "hook_event_name" in payload and isinstance(payload.get("cwd", ""), str | None):
                return payload
            break
    raise ValueError("claude-hook needs the JSON of a Claude Code hook on stdin.")


def _dialect(payload: dict[str, Any], dialect_name: str) -> Dialect:
    """Cursor and Copilot CLI also run the hooks of Claude Code, but take answers only in their own form."""
    if "cursor_version" in payload or "loop_count" in payload:
        return DIALECTS["cursor"]
    if dialect_name in ("", "claude") and "COPILOT_CLI" in os.environ and "timestamp" in payload:
        return DIALECTS["copilot"]
    default = "gemini" if payload["hook_event_name"] == "BeforeAgent" else "claude"
    return DIALECTS[dialect_name or default]


class Event:
    def __init__(self, payload: dict[str, Any], arguments: list[str]) -> None:
        dialect_name = next((argument for argument in arguments if argument in DIALECTS), "")
        self.payload, self.name = payload, str(payload.get("hook_event_name"))
        self.moment = MOMENTS.get(self.name, "")
        self.dialect = _dialect(payload, dialect_name) if self.moment else DIALECTS["claude"]
        self.is_legacy = not dialect_name
        """A hook that was installed by release 0.1 names no dialect, and is not told when a turn begins."""
        self.wants_answer = ANSWER_PROMPTS in arguments or not dialect_name
        self.conversation = str(payload.get("session_id") or payload.get("conversation_id") or "")
        self.agent_key = short_hash(str(payload["agent_id"])) if payload.get("agent_id") else ""
        """Identifies a sub-agent, which does not know what its parent was told. Empty for the main agent."""
        self.folder = str(payload.get("cwd") or next(iter(payload.get("workspace_roots") or ()), "") or ".")
        self.tool = str(payload.get("tool_name", ""))

    @property
    def prompt(self) -> str:
        """The user's prompt. Empty if the client sent the event without the user typing anything."""
        return str(self.payload.get(self.dialect.real_prompt_key) or "")

    @property
    def may_continue(self) -> bool:
        """False if a hook has already made the agent continue in this turn, or if the user has stopped the agent."""
        payload = self.payload
        return not (
            payload.get("stop_hook_active")
            or payload.get("loop_count")
            or payload.get("status") in ("aborted", "error")
        )

    @property
    def runs_commands(self) -> bool:
        """Whether the tool can change files that its input does not name."""
        return bool(re.search(_COMMAND_TOOL, self.tool)) or "smart_edit" in self.tool

    def edited_files(self) -> Iterator[str]:
        """The absolute paths that the input of an editing tool names, directly or inside a patch."""
        tool_input = self.payload.get("tool_input")
        fields = tool_input if isinstance(tool_input, dict) else {"": tool_input}
        for key, value in fields.items():
            if isinstance(value, str) and re.search(_EDITING_TOOL, self.tool):
                names = [value] if key in _PATH_KEYS else re.findall(_PATCHED_FILE, value)
                yield from (os.path.realpath(os.path.join(self.folder, name)) for name in names)

    def with_context(self, text: str) -> dict[str, Any]:
        """An answer that adds to what the model reads next."""
        if self.dialect.escapes_brackets:
            text = text.replace("<", "‹").replace(">", "›")
        nested = {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": text}}
        top_level = {self.dialect.context_key: text} if self.dialect.context_key else {}
        return nested | top_level if text else {}

    def continue_with(self, text: str) -> dict[str, Any]:
        """An answer that makes the model read `text` and continue instead of finishing."""
        if self.dialect.goes_on_with_context:
            return self.with_context(text)
        if self.dialect.followup_key:
            return {self.dialect.followup_key: text}
        block: dict[str, Any] = {"decision": "block", "reason": text}
        # VS Code, which shares a dialect with Copilot CLI, reads only the nested form.
        nested = {"hookSpecificOutput": {"hookEventName": self.name, **block}}
        return block | nested if self.dialect.context_key else block
