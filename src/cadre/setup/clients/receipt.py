"""What `cf init` did to each file, so that `cf uninstall` can undo it to the byte.

The receipt holds differences and no copies, since clients' files hold other servers' keys.
"""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from cadre.git.repo import Repo
from cadre.setup.clients import user_files


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def _undo_splice(before: str, after: str) -> tuple[int, int, str]:
    """The start and end of the changed range in `after`, and the text that the range held in `before`."""
    start = len(os.path.commonprefix([before, after]))  # noqa: RUF071
    same_end = len(os.path.commonprefix([before[start:][::-1], after[start:][::-1]]))  # noqa: RUF071
    return start, len(after) - same_end, before[start : len(before) - same_end]


@dataclass
class Receipt:
    root: str = ""
    """Where the project was when it was first set up."""
    configs: list[str] = field(default_factory=list)
    """The `Client.config` of each client that was set up."""
    folders: list[str] = field(default_factory=list)
    """The folders that `cf init` created."""
    changes: dict[str, dict[str, Any]] = field(default_factory=dict)

    @staticmethod
    def path(repo: Repo) -> Path:
        # The receipt is not in the state folder, because users may move or delete that.
        return repo.git_dir / "cadre-setup.json"

    @classmethod
    def load(cls, repo: Repo) -> "Receipt":
        """The saved receipt, or an empty one if it is unusable. Uninstall then finds cf's parts by their text."""
        with suppress(FileNotFoundError, ValueError, TypeError):
            return cls(**json.loads(cls.path(repo).read_bytes()))
        return cls()

    def first_root(self, repo: Repo) -> Path:
        """The project's root at its first set-up, even if it has moved since. A copy of the project has its own
        root.
        """
        return Path(self.root) if self.root and not Path(self.root).exists() else repo.root

    def save(self, repo: Repo) -> None:
        with user_files.untouched_on_error(self.path(repo)):
            user_files.write(self.path(repo), json.dumps(asdict(self)).encode())

    def record(self, key: str, existed: bool, versions: Sequence[str]) -> None:
        """Record how to undo a change. `versions` are the file's text before the change, and after each part."""
        first: dict[str, Any] = {"existed": existed, "digest": _digest(versions[0]), "undo": []}
        first["empty"] = re.findall(r'"(\w+)"\s*:\s*\{\s*\}', versions[0])
        change = self.changes.get(key, first) if existed else first
        # Once the user has edited the file, its exact original can no longer be restored.
        if change["digest"] == _digest(versions[0]):
            change["undo"] += [_undo_splice(before, after) for before, after in pairwise(versions)]
            change["digest"] = _digest(versions[-1])
        self.changes[key] = change

    def existed(self, key: str) -> bool:
        return bool(self.changes.get(key, {}).get("existed"))

    def empty_objects(self, key: str) -> list[str]:
        """The names of the JSON objects that were already empty before `cf init`."""
        return list(self.changes.get(key, {}).get("empty", []))

    def original(self, key: str, text: str) -> str | None:
        """The file's text before `cf init`. None if that is unknown, or if the file has been edited since."""
        change = self.changes.get(key)
        if change is None or change["digest"] != _digest(text):
            return None
        for start, end, old in reversed(change["undo"]):
            text = text[:start] + old + text[end:]
        return text
