"""Where a conversation's turn began, and which files have changed since.

The starting point is HEAD and a private copy of each uncommitted file. Taking it writes nothing to git's index,
refs or objects.
"""

import os
import stat
import subprocess
import time
import zlib
from collections.abc import Set
from contextlib import suppress
from typing import NamedTuple

from cadre.hooks.notes import notes_in, short_hash

Stamp = list[int]
"""A file's size, modification time and inode, which change when it is written. Empty for a missing file."""

_STATUS = "status --porcelain=v2 -z --branch --no-ahead-behind -uall --no-renames --ignore-submodules"
_FIELDS_BEFORE_PATH = {b"1": 8, b"u": 10, b"?": 1}
_MOST_COPIES, _LARGEST_COPY = 500, 1 << 20
_KEPT_SECONDS = 7 * 24 * 3600


class WorkTree(NamedTuple):
    head: str
    uncommitted: dict[str, Stamp]


class Repository(NamedTuple):
    root: str
    git_dir: str
    common_dir: str


def stamp(path: str) -> Stamp:
    try:
        details = os.lstat(path)
    except OSError:
        return []
    return [details.st_size, details.st_mtime_ns, details.st_ino]


def find_repository(folder: str) -> Repository | None:
    """The repository that contains `folder`. It is found by hand, because asking git would cost a process."""
    root = os.path.realpath(folder)
    while not os.path.exists(f"{root}/.git"):
        if root == (root := os.path.dirname(root)):
            return None
    git_dir = common_dir = f"{root}/.git"
    if os.path.isfile(git_dir):
        with open(git_dir, "rb") as file:
            target = os.fsdecode(file.read().removeprefix(b"gitdir:").strip())
        git_dir = common_dir = os.path.join(root, target)
        with suppress(OSError), open(f"{git_dir}/commondir", "rb") as file:
            common_dir = os.path.join(git_dir, os.fsdecode(file.read().strip()))
    return Repository(root, os.path.realpath(git_dir), os.path.realpath(common_dir))


def read_work_tree(root: str) -> WorkTree:
    env = dict(os.environ)
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):
        env.pop(name, None)
    # Some clients start hooks with next to no PATH.
    env["PATH"] = os.pathsep.join(filter(None, (env.get("PATH"), os.defpath)))
    command = ["git", "--no-optional-locks", "-C", root, *_STATUS.split()]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=env, check=False)
    if result.returncode:
        raise OSError(f"git status failed: {result.stderr.decode(errors='replace').strip()[:200]}")
    head, uncommitted = "", {}
    for record in result.stdout.split(b"\0"):
        if record.startswith(b"# branch.oid ") and not record.endswith(b"(initial)"):
            head = record.split()[2].decode()
        elif record[:1] in _FIELDS_BEFORE_PATH and not record.endswith(b"/"):
            path = os.fsdecode(record.split(b" ", _FIELDS_BEFORE_PATH[record[:1]])[-1])
            uncommitted[path] = stamp(f"{root}/{path}")
    return WorkTree(head, uncommitted)


def _copy_name(path: str, version: Stamp) -> str:
    return short_hash(f"{path}{version}")


class Conversation:
    def __init__(self, root: str, git_dir: str, identity: str) -> None:
        self.root, self.shared_notes = root, notes_in(git_dir)
        self._conversations, self._name = self.shared_notes.inside("conversations"), short_hash(identity)
        self.notes = self._conversations.inside(self._name)
        self.told = self.notes.inside("told")
        """What the agent has been told since its conversation began or was compacted."""
        self._copies = self.notes.inside("copies")

    def turn_start(self) -> tuple[float, WorkTree] | None:
        """When the turn began, and the work tree at that time. None if no turn was recorded."""
        saved = self.notes.read("start")
        return (saved[0], WorkTree(*saved[1])) if saved else None

    def begin_turn(self) -> None:
        began, tree = time.time(), read_work_tree(self.root)
        wanted = {_copy_name(path, version): path for path, version in tree.uncommitted.items() if version}
        present = set(self._copies.names())
        for name in present - wanted.keys():
            self._copies.remove(name)
        for name in list(wanted)[:_MOST_COPIES]:
            if name not in present:
                self._copy(wanted[name], name)
        self.notes.write("start", [began, tree])
        for name in ("went-on", "checked", "tools.jsonl", "raised", "seen"):
            self.notes.remove(name)

    def _copy(self, path: str, name: str) -> None:
        from cadre.base.secrets.file_kinds import is_local_settings, is_secret_path

        with suppress(OSError):
            details = os.lstat(f"{self.root}/{path}")
            is_small_file = stat.S_ISREG(details.st_mode) and details.st_size <= _LARGEST_COPY
            if is_small_file and not (is_secret_path(path) or is_local_settings(path)):
                with open(f"{self.root}/{path}", "rb") as file:
                    self._copies.write_bytes(name, zlib.compress(file.read(), 1))

    def copy_of(self, path: str, version: Stamp) -> bytes | None:
        """An uncommitted file's content when the turn began. None if no copy was kept."""
        with suppress(OSError, zlib.error), open(self._copies.path(_copy_name(path, version)), "rb") as file:
            return zlib.decompress(file.read())
        return None

    def record_tool_use(self, paths: list[str], runs_commands: bool) -> None:
        self.notes.append("tools.jsonl", paths=paths, runs_commands=runs_commands)
        self.shared_notes.append("tools.jsonl", by=self._name, paths=paths)

    def own_changes(self, paths: Set[str], since: float) -> Set[str]:
        """`paths` without those that another conversation in this checkout changed, going by the tools' events."""
        uses = self.notes.entries("tools.jsonl")
        edited = {path for use in uses for path in use["paths"]}
        all_uses = self.shared_notes.entries("tools.jsonl")
        other_uses = [use for use in all_uses if use["by"] != self._name and use["at"] >= since]
        if other_uses and not any(use["runs_commands"] for use in uses):
            return paths & edited
        edited_by_others = {path for use in other_uses for path in use["paths"]}
        return paths - (edited_by_others - edited)

    def forget_old_conversations(self) -> None:
        for name in self._conversations.names():
            if os.path.getmtime(self._conversations.path(name)) < time.time() - _KEPT_SECONDS:
                import shutil

                shutil.rmtree(self._conversations.path(name), ignore_errors=True)
