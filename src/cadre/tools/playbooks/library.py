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
from cadre.tools.playbooks.definition import Playbook, build_playbook, playbook_name
from cadre.tools.playbooks.document import PlaybookError
from cadre.workspace.workspace import Workspace

_FOLDERS = (".cadre/playbooks", ".devctx/playbooks")
_BUILT_IN = Path(__file__).parent / "builtin"
_SUFFIXES = (".yaml", ".yml", ".json")
_MAX_FILE_BYTES = 64 << 10
_MAX_FILES = 100


class PlaybookFile(NamedTuple):
    """A playbook's file, parsed but not yet checked."""

    name: str
    path: str
    text: str = ""
    document: Any = None
    error: PlaybookError | None = None

    def load(self) -> Playbook:
        try:
            if self.error:
                raise self.error
            return build_playbook(self.document, self.name, self.path, self.text)
        except PlaybookError as error:
            line = document.line_of(self.text, error.where, _is_json(self.path))
            raise CadreError(f"{paths.shown(self.path)}:{line}: {error}") from error


def _is_json(path: str) -> bool:
    return path.lower().endswith(".json")


def parse_file(stem: str, path: str, text: str) -> PlaybookFile:
    try:
        parsed = document.parse(text, _is_json(path))
    except PlaybookError as error:
        return PlaybookFile(stem, path, text, error=error)
    return PlaybookFile(playbook_name(parsed, stem), path, text, parsed)


def _read_file(workspace: Workspace, path: str) -> PlaybookFile:
    stem = PurePosixPath(path).stem
    data = worktree.read(workspace.repo.root, path, _MAX_FILE_BYTES)
    if data is None or (decoded := decode(data, workspace.settings.encodings)) is None:
        message = f"A playbook is a text file of at most {_MAX_FILE_BYTES >> 10} KiB, and no symlink."
        return PlaybookFile(stem, path, error=PlaybookError(1, message))
    return parse_file(stem, path, unix_newlines(decoded.text))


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
        if len(names) > _MAX_FILES:
            workspace.warn(f"Only the first {_MAX_FILES} of {len(names):,} playbooks in {folder} are read.")
        yield from (f"{folder}/{paths.from_os(name)}" for name in names[:_MAX_FILES])


def _files_by_name(workspace: Workspace) -> dict[str, PlaybookFile]:
    """Return all playbook files by name. A broken file keeps its name, so the playbook it overrides never runs."""
    entries: dict[str, PlaybookFile] = {}
    for path in _project_paths(workspace):
        entry = _read_file(workspace, path)
        if (first := entries.setdefault(entry.name, entry)) is not entry:
            workspace.warn(f"Ignored {paths.shown(path)}: {paths.shown(first.path)} has the same name.")
    for file in sorted(_BUILT_IN.glob("*.yaml")):
        entries.setdefault(file.stem, parse_file(file.stem, "", file.read_text(encoding="utf-8")))
    return entries


def find(workspace: Workspace, name: str) -> Playbook:
    entries = _files_by_name(workspace)
    # Warn of every other file that cannot be parsed, since it may be the playbook that was asked for.
    for entry in (other for other in entries.values() if other.error and other.name != name):
        try:
            entry.load()
        except CadreError as error:
            workspace.warn(str(error))
    if name not in entries:
        known = ", ".join(map(paths.shown, entries))
        raise UsageError(f"There is no playbook {one_line(name, 80)!r}. Try {known}.")
    return entries[name].load()


def _list_row(entry: PlaybookFile) -> tuple[Block, dict[str, Any]]:
    fields: dict[str, Any] = {"name": entry.name, "path": entry.path or None}
    try:
        playbook = entry.load()
    except CadreError as error:
        return Block((f"{paths.shown(entry.name)} is broken: {error}",), 1), fields | {"error": str(error)}
    signature = ", ".join(f"{arg}?" if arg in playbook.defaults else arg for arg in playbook.argument_names)
    head = f"{playbook.name}({signature})" + (f" in {paths.shown(entry.path)}" if entry.path else "")
    description = playbook.description or ", ".join(step.tool.name for step in playbook.steps)
    block = Block((f"{head}: {paths.shown(one_line(description))}", head), reserved=True)
    return block, fields | {"description": playbook.description, "args": playbook.argument_names}


def list_playbooks(workspace: Workspace) -> Reply:
    blocks, rows = zip(*map(_list_row, _files_by_name(workspace).values()), strict=True)
    return Reply(blocks, {"playbooks": list(rows)}, exit_code=int(any("error" in row for row in rows)))
