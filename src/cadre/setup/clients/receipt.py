"""What `cf init` did to each file, so that `cf uninstall` can undo it to the byte.

It holds the differences and no copies, since clients' files hold other servers' keys.
"""

import hashlib
import json
import operator
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any

from cadre.git.repo import Repo
from cadre.setup.clients import files

_Splice = tuple[int, int, str]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def _shared_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(operator.eq, one, other)))


def _splice_back(before: str, after: str) -> _Splice:
    start = _shared_start(before, after)
    same_end = _shared_start(before[start:][::-1], after[start:][::-1])
    return start, len(after) - same_end, before[start : len(before) - same_end]


@dataclass
class Receipt:
    root: str = ""
    """Where the project was when it was first set up."""
    configs: list[str] = field(default_factory=list)
    """Each client's list of servers that was set up, as the table names it."""
    folders: list[str] = field(default_factory=list)
    """Those that we created."""
    changes: dict[str, dict[str, Any]] = field(default_factory=dict)

    @staticmethod
    def path(repo: Repo) -> Path:
        # Beside the state folder, which users may move or delete.
        return repo.git_dir / "cadre-setup.json"

    @classmethod
    def load(cls, repo: Repo) -> "Receipt":
        """Without a usable receipt, uninstall still finds our parts by their text."""
        with suppress(FileNotFoundError, ValueError, TypeError):
            return cls(**json.loads(cls.path(repo).read_bytes()))
        return cls()

    def first_root(self, repo: Repo) -> Path:
        """Stays the same when the project moves. A copy of it gets its own."""
        return Path(self.root) if self.root and not Path(self.root).exists() else repo.root

    def save(self, repo: Repo) -> None:
        with files.untouched_on_error(self.path(repo)):
            files.write(self.path(repo), json.dumps(asdict(self)).encode())

    def record(self, key: str, existed: bool, versions: Sequence[str]) -> None:
        """`versions` are the file's text before we changed it, and after each part."""
        first: dict[str, Any] = {"existed": existed, "digest": _digest(versions[0]), "undo": []}
        first["empty"] = re.findall(r'"(\w+)"\s*:\s*\{\s*\}', versions[0])
        change = self.changes.get(key, first) if existed else first
        # Once the user has edited it, it is too late to go back.
        if change["digest"] == _digest(versions[0]):
            change["undo"] += [_splice_back(before, after) for before, after in pairwise(versions)]
            change["digest"] = _digest(versions[-1])
        self.changes[key] = change

    def existed(self, key: str) -> bool:
        return bool(self.changes.get(key, {}).get("existed"))

    def empty_objects(self, key: str) -> list[str]:
        """The names of the JSON objects that the file had, with nothing in them."""
        return list(self.changes.get(key, {}).get("empty", []))

    def original(self, key: str, text: str) -> str | None:
        """The text as it was before us; None if others have changed it since."""
        change = self.changes.get(key)
        if change is None or change["digest"] != _digest(text):
            return None
        for start, end, old in reversed(change["undo"]):
            text = text[:start] + old + text[end:]
        return text
