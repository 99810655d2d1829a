"""Finding playbooks: the project's own, then the built-in ones."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from cadre.base.errors import CadreError, UsageError
from cadre.base.reply import Block, Reply
from cadre.base.text import paths
from cadre.base.text.decoding import decode, unix_newlines
from cadre.base.text.quoting import one_line
from cadre.git import worktree
from cadre.tools.playbooks import document
from cadre.tools.playbooks.definition import Playbook, name_of, playbook_of
from cadre.tools.playbooks.document import FlawError
from cadre.workspace.workspace import Workspace

_FOLDERS = (".cadre/playbooks", ".devctx/playbooks")
_BUILT_IN = Path(__file__).parent / "builtin"
_SUFFIXES = (".yaml", ".yml", ".json")
_LARGEST_FILE = 64 << 10
_MOST_FILES = 100


class Entry(NamedTuple):
    """A file, parsed and not yet checked."""

    name: str
    path: str
    text: str = ""
    document: Any = None
    flaw: FlawError | None = None

    def load(self) -> Playbook:
        try:
            if self.flaw:
                raise self.flaw
            return playbook_of(self.document, self.name, self.path, self.text)
        except FlawError as flaw:
            line = document.line_of(self.text, flaw.where, _is_json(self.path))
            raise CadreError(f"{paths.shown(self.path)}:{line}: {flaw}") from flaw


def _is_json(path: str) -> bool:
    return path.lower().endswith(".json")


def entry_of(stem: str, path: str, text: str) -> Entry:
    try:
        parsed = document.parse(text, _is_json(path))
    except FlawError as flaw:
        return Entry(stem, path, text, flaw=flaw)
    return Entry(name_of(parsed, stem), path, text, parsed)


def _read(workspace: Workspace, path: str) -> Entry:
    stem = PurePosixPath(path).stem
    data = worktree.read(workspace.repo.root, path, _LARGEST_FILE)
    if data is None or (decoded := decode(data, workspace.settings.encodings)) is None:
        why = f"A playbook is a text file of at most {_LARGEST_FILE >> 10} KiB, and no symlink."
        return Entry(stem, path, flaw=FlawError(1, why))
    return entry_of(stem, path, unix_newlines(decoded.text))


def _project_paths(workspace: Workspace) -> Iterator[str]:
    root = workspace.repo.root
    for folder in (folder for folder in _FOLDERS if (root / folder).is_dir()):
        if worktree.location(root, f"{folder}/file") is None:
            workspace.warn(f"Ignored {folder}: it is reached through a symlink.")
            continue
        names = sorted(
            file.name
            for file in (root / folder).iterdir()
            if file.suffix.lower() in _SUFFIXES and not file.name.startswith(".")
        )
        if len(names) > _MOST_FILES:
            workspace.warn(f"Only the first {_MOST_FILES} of {len(names):,} playbooks in {folder} are read.")
        yield from (f"{folder}/{paths.from_os(name)}" for name in names[:_MOST_FILES])


def _entries(workspace: Workspace) -> dict[str, Entry]:
    """A broken file keeps its name, so that the playbook which it overrides never runs in its place."""
    found: dict[str, Entry] = {}
    for path in _project_paths(workspace):
        entry = _read(workspace, path)
        if (first := found.setdefault(entry.name, entry)) is not entry:
            workspace.warn(f"Ignored {paths.shown(path)}: {paths.shown(first.path)} has the same name.")
    for file in sorted(_BUILT_IN.glob("*.yaml")):
        found.setdefault(file.stem, entry_of(file.stem, "", file.read_text(encoding="utf-8")))
    return found


def find(workspace: Workspace, name: str) -> Playbook:
    entries = _entries(workspace)
    # A file that cannot be parsed may have held the name.
    for entry in (each for each in entries.values() if each.flaw and each.name != name):
        try:
            entry.load()
        except CadreError as error:
            workspace.warn(str(error))
    if name not in entries:
        known = ", ".join(map(paths.shown, entries))
        raise UsageError(f"There is no playbook {one_line(name, 80)!r}. Try {known}.")
    return entries[name].load()


def _listed(entry: Entry) -> tuple[Block, dict[str, Any]]:
    fields: dict[str, Any] = {"name": entry.name, "path": entry.path or None}
    try:
        playbook = entry.load()
    except CadreError as error:
        return Block((f"{paths.shown(entry.name)} is broken: {error}",), 1), fields | {"error": str(error)}
    takes = ", ".join(name + ("?" if name in playbook.defaults else "") for name in playbook.takes)
    head = f"{playbook.name}({takes})" + (f" in {paths.shown(entry.path)}" if entry.path else "")
    about = playbook.description or ", ".join(step.tool.name for step in playbook.steps)
    block = Block((f"{head}: {paths.shown(one_line(about))}", head), reserved=True)
    return block, fields | {"description": playbook.description, "args": playbook.takes}


def list_playbooks(workspace: Workspace) -> Reply:
    blocks, fields = zip(*map(_listed, _entries(workspace).values()), strict=True)
    return Reply(blocks, {"playbooks": list(fields)}, exit_code=int(any("error" in each for each in fields)))
