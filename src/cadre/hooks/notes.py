"""The files in which the agents' hooks remember things. Every hook imports this, so it uses no database.

Hooks of one conversation can run side by side, so each fact is a file that is replaced whole, or created only once.
"""

import json
import os
import time
import zlib
from contextlib import suppress
from typing import Any

FOLDER = "cadre-agent-hooks"
"""The folder of the notes, inside the git dir. It may be deleted at any time."""
_LOG = "log.jsonl"
_LARGEST_LOG = 1 << 20


class Notes:
    """A folder of small JSON files."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def path(self, name: str) -> str:
        return f"{self.folder}/{name}"

    def inside(self, name: str) -> "Notes":
        return Notes(self.path(name))

    def names(self) -> list[str]:
        try:
            return os.listdir(self.folder)
        except FileNotFoundError:
            return []

    def read(self, name: str) -> Any:
        """The note's value, or None if the note is missing or damaged."""
        with suppress(OSError, ValueError), open(self.path(name), "rb") as file:
            return json.load(file)
        return None

    def write(self, name: str, value: object) -> None:
        self.write_bytes(name, json.dumps(value).encode())

    def write_bytes(self, name: str, data: bytes) -> None:
        os.makedirs(self.folder, 0o700, exist_ok=True)
        temporary = self.path(f"{name}.{os.getpid()}")
        with open(temporary, "wb") as file:
            file.write(data)
        os.replace(temporary, self.path(name))

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self.path(name))

    def claim(self, name: str) -> bool:
        """Create an empty note. Returns True for the first caller only, until the note is removed."""
        os.makedirs(self.folder, 0o700, exist_ok=True)
        try:
            os.close(os.open(self.path(name), os.O_CREAT | os.O_EXCL))
        except FileExistsError:
            return False
        return True

    def has(self, name: str) -> bool:
        return os.path.exists(self.path(name))

    def clear(self) -> None:
        for name in self.names():
            self.remove(name)

    def append(self, name: str, **entry: object) -> None:
        os.makedirs(self.folder, 0o700, exist_ok=True)
        with suppress(FileNotFoundError):
            if os.path.getsize(self.path(name)) > _LARGEST_LOG:
                os.replace(self.path(name), self.path(f"{name}.older"))
        with open(self.path(name), "a", encoding="utf-8") as file:
            file.write(json.dumps({"at": time.time(), **entry}) + "\n")

    def entries(self, name: str) -> list[dict[str, Any]]:
        entries = []
        for part in (f"{name}.older", name):
            with suppress(FileNotFoundError), open(self.path(part), "rb") as file:
                for line in file:
                    with suppress(ValueError):
                        entries.append(json.loads(line))
        return entries

    def log(self, what: str, **details: object) -> None:
        """Record an event for `cf stats` and `cf doctor`. `what` is "raised", "fixed", "told" or "failed"."""
        self.append(_LOG, what=what, **details)

    def logged(self, since: float = 0) -> list[dict[str, Any]]:
        return [entry for entry in self.entries(_LOG) if entry["at"] >= since]


def notes_in(git_dir: object) -> Notes:
    return Notes(f"{git_dir}/{FOLDER}")


def short_hash(text: str) -> str:
    data = text.encode(errors="replace")
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"
