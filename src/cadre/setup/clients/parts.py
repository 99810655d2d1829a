"""The parts that cf adds to users' files. A part adds itself to a text or removes itself, and touches nothing else.

`add` and `remove` raise ValueError for a text that they cannot understand.
"""

import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from cadre.base.programs import OUR_MODULE
from cadre.hooks.scripts import PROGRAM
from cadre.setup.clients import jsonc

PORTABLE_COMMAND = ["cf", "serve"]


class Part(Protocol):
    def add(self, text: str) -> str: ...

    def remove(self, text: str, keep: Collection[str]) -> str:
        """Remove the part, and any JSON object that this leaves empty, unless the object's name is in `keep`."""

    def is_only_scaffolding(self, rest: str) -> bool:
        """Whether the text that `remove` left is only what `add` put around the part in a new file."""


def remove_if_empty(text: str, key: str, keep: Collection[str]) -> str:
    return jsonc.remove(text, (key,)) if key not in keep and jsonc.is_bare(text, (key,)) else text


def is_cf_entry(entry: Any) -> bool:
    """Whether a server entry was written by `cf init`, on this machine or another."""
    args = entry["args"] if isinstance(entry, dict) and isinstance(entry.get("args"), list) else []
    # When uvx starts cf, six arguments for uv come first.
    return list(OUR_MODULE) in (args[:3], args[6:9])


def serve_options(args: list[Any]) -> list[Any]:
    """What the user has put after `serve`."""
    return args[args.index("serve") + 1 :] if "serve" in args else []


@dataclass(frozen=True)
class ServerEntry:
    """An entry in a client's list of MCP servers."""

    key: str
    name: str
    folder: str
    """The repository's root, if the client starts servers in another folder. Otherwise empty."""
    extra: Mapping[str, object]
    is_tracked: bool = False
    """Git tracks the file, so the entry must name no path of this machine."""

    @property
    def command(self) -> str:
        return PORTABLE_COMMAND[0] if self.is_tracked else PROGRAM[0]

    @property
    def args(self) -> list[str]:
        if self.is_tracked:
            return PORTABLE_COMMAND[1:]
        return [*PROGRAM[1:], *(["-C", self.folder] if self.folder else []), "serve"]

    def owns(self, entry: Any) -> bool:
        """Whether cf may change or remove this entry. Any other entry under the same name is the user's."""
        if not isinstance(entry, dict):
            return False
        is_identical = entry.get("command") == self.command and entry.get("args") == self.args
        return is_cf_entry(entry) or (self.is_tracked and is_identical)

    def read(self, text: str) -> Any:
        return jsonc.get(text, (self.key, self.name))

    def add(self, text: str) -> str:
        entry = self.read(text)
        if entry is None:
            new_entry = {**self.extra, "command": self.command, "args": self.args}
            return self._put(text, (self.key, self.name), new_entry)
        if self.owns(entry):
            wanted = {"command": self.command, "args": self.args + serve_options(entry["args"])}
            for field, value in wanted.items():
                if entry.get(field) != value:
                    text = self._put(text, (self.key, self.name, field), value)
        return text

    def remove(self, text: str, keep: Collection[str]) -> str:
        if not self.owns(self.read(text)):
            return text
        rest = jsonc.remove(text, (self.key, self.name))
        # A file that holds only this list may not be valid without it.
        return rest if len(jsonc.get(rest, ())) == 1 else remove_if_empty(rest, self.key, keep)

    def is_only_scaffolding(self, rest: str) -> bool:
        return bool(re.fullmatch(r'\{("\w+":\{\})?\}', "".join(rest.split())))

    def _put(self, text: str, key_path: tuple[str, ...], value: Any) -> str:
        return jsonc.put(text, key_path, value)


class TomlServer(ServerEntry):
    def read(self, text: str) -> Any:
        servers = tomllib.loads(text).get(self.key, {})
        if not isinstance(servers, dict):
            raise ValueError(f"{self.key} is not a table")
        return servers.get(self.name)

    def remove(self, text: str, keep: Collection[str]) -> str:
        return self._put(text, (self.key, self.name), None) if self.owns(self.read(text)) else text

    def is_only_scaffolding(self, rest: str) -> bool:
        return not rest.strip()

    def _put(self, text: str, key_path: tuple[str, ...], value: Any) -> str:
        from cadre.setup.clients import toml

        return toml.put(text, key_path, value)


@dataclass(frozen=True)
class Section:
    """Markdown between two markers."""

    body: str
    header: str = ""
    """Front matter, which is written only into a new or empty file."""

    BEGIN = "<!-- cadre:begin -->"
    END = "<!-- cadre:end -->"

    @classmethod
    def span(cls, text: str) -> tuple[int, int] | None:
        markers = list(re.finditer(rf"^({cls.BEGIN}|{cls.END})(?=[ \t\r]*$)", text, re.MULTILINE))
        if markers and [marker[0] for marker in markers] != [cls.BEGIN, cls.END]:
            raise ValueError(f"it must hold {cls.BEGIN} and {cls.END} once each")
        return (markers[0].start(), markers[1].end()) if markers else None

    def add(self, text: str) -> str:
        section = f"{self.BEGIN}\n{self.body}\n{self.END}"
        if span := self.span(text):
            start, end = span
            is_current = text[start:end].split() == section.split()  # A formatter may have rewrapped it.
            return text if is_current else text[:start] + section + text[end:]
        text = text or self.header
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        return f"{text}{gap}{section}\n"

    def remove(self, text: str, keep: Collection[str]) -> str:
        if not (span := self.span(text)):
            return text
        head, tail = text[: span[0]], text[span[1] :].removeprefix("\n")
        return (head[:-1] if head.endswith("\n\n") and not tail[:1].strip() else head) + tail

    def is_only_scaffolding(self, rest: str) -> bool:
        return rest.strip() in ("", self.header.strip())
