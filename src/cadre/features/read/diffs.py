"""The diff mode: how a file has changed since HEAD, or since a version that an earlier reply showed."""

from cadre.base.errors import CadreError
from cadre.base.model import Skip
from cadre.base.reply import Block
from cadre.base.text import paths
from cadre.base.text.anchors import file_hash, given_hash
from cadre.base.text.decoding import split_lines
from cadre.features.read.lines import clipped, enough_to_fill, fenced_block
from cadre.features.read.request import OpenFile, Reading
from cadre.features.read.served import with_served
from cadre.git import objects
from cadre.git.diff import unified
from cadre.graph.source import LARGEST_READ, Source, source_of
from cadre.workspace.workspace import Workspace

_NEVER_SHOWN = (Skip.SECRET, Skip.EXCLUDED, Skip.SYMLINK, Skip.SUBMODULE)


def _source_at_head(workspace: Workspace, path: str) -> Source | None:
    """The committed version of a file. None if there is none, or if it may not be shown."""
    head, info = workspace.repo.head(), workspace.index.files.get(path)
    if head is None or info is None or info.skip in _NEVER_SHOWN:
        return None
    if info.size > LARGEST_READ:
        raise CadreError(
            f"At HEAD, {paths.shown(path)} is over the limit of {LARGEST_READ >> 20} MiB. Read a range."
        )
    blob = objects.tree(workspace.repo, head)[path].blob if workspace.catch_up.behind else info.blob
    data = objects.read_blob(workspace.repo, blob)
    return source_of(path, data, info, workspace.settings.encodings, lambda: workspace.secrets)


def _text_of_known_hash(file: OpenFile) -> str | None:
    digits = given_hash(file.request.known_hash)
    if (text := with_served(file.workspace, lambda served: served.text(file.path, digits))) is not None:
        return text
    committed = _source_at_head(file.workspace, file.path)
    return committed.text if committed and committed.sha256.startswith(digits) else None


def _patch_block(title: str, old: str, new: str, room: int) -> Block:
    lines = split_lines(unified(old, new))
    shown = [clipped(line) for line in enough_to_fill(lines, room)]
    return fenced_block(
        title, shown, lambda kept: f"[{len(lines) - kept:,} more lines of diff: raise maxTokens]"
    )


def deletion_block(workspace: Workspace, path: str, room: int) -> Block | None:
    """The diff of a committed file that has been deleted. None for any other path."""
    is_deleted = path in workspace.index.files and path not in workspace.view.files
    if is_deleted and (old := _source_at_head(workspace, path)):
        return _patch_block(f"{workspace.label(path)}: diff since HEAD", old.text, "", room)
    return None


def diff(file: OpenFile) -> Reading | None:
    """The changes since `knownHash`, or else since HEAD. None if no version with that hash is on record."""
    if file.request.known_hash:
        since, old = file_hash(given_hash(file.request.known_hash)), _text_of_known_hash(file)
    elif file.is_committed:
        since, old = "HEAD", file.source.text
    else:
        committed = _source_at_head(file.workspace, file.path)
        since, old = ("HEAD", committed.text) if committed else ("HEAD, which lacks the file", "")
    if old is None:
        return None
    if old != file.source.text:
        title = file.title(f"diff since {since}")
        return Reading("diff", [_patch_block(title, old, file.source.text, file.room)])
    differs = file.request.known_hash or (not file.is_committed and file.workspace.view.is_draft(file.path))
    caveat = " but in line ends, encoding or a masked value" if differs and old else ""
    return Reading("diff", [Block((file.title(f"no change since {since}{caveat}"),))])
