"""Adding one of cf's hooks to a client's JSON file, and removing it again."""

import re
import shlex
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from cadre.hooks.dialects import ANSWER_PROMPTS, COMMAND, EDIT, PROMPT, SECONDS, Dialect
from cadre.hooks.scripts import PROGRAM
from cadre.setup.clients import jsonc
from cadre.setup.clients.parts import PORTABLE_COMMAND, remove_if_empty

_CF_COMMAND = re.compile(rf" {COMMAND}( \w+)?( {ANSWER_PROMPTS})?( \|\| true|; exit 0)$")


def hook_command(program: tuple[str, ...], arguments: list[str], in_powershell: bool) -> str:
    """The shell command of a hook. It succeeds even if cf is gone, or the client would complain at every event."""
    if in_powershell:
        quoted = " ".join("'{}'".format(word.replace("'", "''")) for word in program)
        return f"& {quoted} {' '.join(arguments)}; exit 0"
    return f"{shlex.join([*program, *arguments])} || true"


def _is_cf_hook(hook: Any) -> bool:
    return isinstance(hook, dict) and bool(_CF_COMMAND.search(str(hook.get("command"))))


@dataclass(frozen=True)
class AgentHook:
    dialect: Dialect
    moment: str
    is_tracked: bool
    """Git tracks the file, so the hook must name no path of this machine."""
    answers_prompts: bool = False

    @property
    def _event_path(self) -> tuple[str, str]:
        return "hooks", self.dialect.events[self.moment]

    def _installed(self, text: str) -> Iterator[tuple[tuple[str | int, ...], dict[str, Any], int]]:
        """For each of cf's hooks on this event: its place in the event's list, the hook, and its group's size."""
        entries = jsonc.get(text, self._event_path)
        if not isinstance(entries, list | None):
            raise ValueError(f"{'.'.join(self._event_path)} is not a list")
        for entry_number, entry in enumerate(entries or ()):
            if self.dialect.is_flat:
                if _is_cf_hook(entry):
                    yield (entry_number,), entry, 1
            elif isinstance(entry, dict) and isinstance(group := entry.get("hooks"), list):
                for hook_number, hook in enumerate(group):
                    if _is_cf_hook(hook):
                        yield (entry_number, "hooks", hook_number), hook, len(group)

    def _hook(self, answers_prompts: bool) -> dict[str, Any]:
        dialect = self.dialect
        arguments = [COMMAND, dialect.name]
        if answers_prompts and self.moment == PROMPT:
            arguments.append(ANSWER_PROMPTS)
        program = (PORTABLE_COMMAND[0],) if self.is_tracked else PROGRAM
        command = hook_command(program, arguments, dialect.uses_powershell and sys.platform == "win32")
        return {
            "type": "command",
            "command": command,
            dialect.timeout_key: SECONDS[self.moment] * dialect.units_per_second,
        }

    def add(self, text: str) -> str:
        for place, old, _ in self._installed(text):
            # Release 0.1 named no dialect, and installed a prompt hook only to answer prompts.
            had_answers = ANSWER_PROMPTS in old["command"] or f"{COMMAND} ||" in old["command"]
            new = self._hook(self.answers_prompts or had_answers)
            is_current = new["command"] == old["command"]
            return text if is_current else jsonc.replace(text, (*self._event_path, *place), old | new)
        hook = self._hook(self.answers_prompts)
        if self.dialect.is_flat:
            text = text if text.strip() else '{\n  "version": 1\n}\n'
            return jsonc.prepend(text, self._event_path, hook)
        matcher = {"matcher": self.dialect.tools} if self.moment == EDIT else {}
        return jsonc.prepend(text, self._event_path, matcher | {"hooks": [hook]})

    def remove(self, text: str, keep: Collection[str]) -> str:
        for place, _, group_size in self._installed(text):
            if group_size > 1 or len(jsonc.get(text, self._event_path)) > 1:
                return jsonc.remove(text, (*self._event_path, *(place if group_size > 1 else place[:1])))
            return remove_if_empty(jsonc.remove(text, self._event_path), "hooks", keep)
        return text

    def is_only_scaffolding(self, rest: str) -> bool:
        return bool(re.fullmatch(r'\{("hooks":\{\}|"version":1)?\}', "".join(rest.split())))
