"""Our hooks in a client's file, as a part that can add and remove itself."""

import re
import shlex
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from cadre.hooks.dialects import ANSWER_PROMPTS, COMMAND, EDIT, PROMPT, SECONDS, Dialect
from cadre.hooks.scripts import PROGRAM
from cadre.setup.clients.parts import SHARED_COMMAND, without_empty
from cadre.syntax import jsonc

_OURS = re.compile(rf" {COMMAND}( \w+)?( {ANSWER_PROMPTS})?( \|\| true|; exit 0)$")


def hook_command(program: tuple[str, ...], arguments: list[str], in_powershell: bool) -> str:
    """It ends well even once the program is gone, as the client would complain at every event."""
    if in_powershell:
        quoted = " ".join("'{}'".format(word.replace("'", "''")) for word in program)
        return f"& {quoted} {' '.join(arguments)}; exit 0"
    return f"{shlex.join([*program, *arguments])} || true"


@dataclass(frozen=True)
class AgentHook:
    dialect: Dialect
    moment: str
    is_shared: bool
    """The file is tracked, so it names no path of this machine."""
    answers_prompts: bool = False

    @property
    def _route(self) -> tuple[str, str]:
        return "hooks", self.dialect.events[self.moment]

    def _ours(self, text: str) -> Iterator[tuple[tuple[str | int, ...], dict[str, Any], int]]:
        """Our hook's place in the event's list, the hook, and the number of hooks in its group."""
        entries = jsonc.get(text, self._route)
        if not isinstance(entries, list | None):
            raise ValueError(f"{'.'.join(self._route)} is not a list")
        for outer, entry in enumerate(entries or ()):
            group = (
                [entry] if self.dialect.is_flat else entry.get("hooks") if isinstance(entry, dict) else None
            )
            for inner, hook in enumerate(group if isinstance(group, list) else []):
                if isinstance(hook, dict) and _OURS.search(str(hook.get("command"))):
                    yield (
                        (outer,) if self.dialect.is_flat else (outer, "hooks", inner),
                        hook,
                        len(group or ()),
                    )

    def _hook(self, answers_prompts: bool) -> dict[str, Any]:
        dialect = self.dialect
        arguments = [
            COMMAND,
            dialect.name,
            *([ANSWER_PROMPTS] if answers_prompts and self.moment == PROMPT else []),
        ]
        program = (SHARED_COMMAND[0],) if self.is_shared else PROGRAM
        command = hook_command(program, arguments, dialect.uses_powershell and sys.platform == "win32")
        return {
            "type": "command",
            "command": command,
            dialect.timeout_key: SECONDS[self.moment] * dialect.units_per_second,
        }

    def add(self, text: str) -> str:
        for place, old, _ in self._ours(text):
            # A hook on the prompt that names no dialect was installed to answer.
            had_answers = ANSWER_PROMPTS in old["command"] or f"{COMMAND} ||" in old["command"]
            new = self._hook(self.answers_prompts or had_answers)
            is_current = new["command"] == old["command"]
            return text if is_current else jsonc.replace(text, (*self._route, *place), old | new)
        hook = self._hook(self.answers_prompts)
        if self.dialect.is_flat:
            text = text if text.strip() else '{\n  "version": 1\n}\n'
            return jsonc.prepend(text, self._route, hook)
        matcher = {"matcher": self.dialect.tools} if self.moment == EDIT else {}
        return jsonc.prepend(text, self._route, matcher | {"hooks": [hook]})

    def remove(self, text: str, keep: Collection[str]) -> str:
        for place, _, in_group in self._ours(text):
            if in_group > 1 or len(jsonc.get(text, self._route)) > 1:
                return jsonc.remove(text, (*self._route, *(place if in_group > 1 else place[:1])))
            return without_empty(jsonc.remove(text, self._route), "hooks", keep)
        return text

    def is_all_of(self, rest: str) -> bool:
        return bool(re.fullmatch(r'\{("hooks":\{\}|"version":1)?\}', "".join(rest.split())))
