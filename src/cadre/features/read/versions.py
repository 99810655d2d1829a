"""The diff mode."""

from cadre.base.errors import CadreError
from cadre.base.model import Skip
from cadre.base.reply import Block
from cadre.base.text import paths
from cadre.base.text.anchors import file_hash, given_hash
from cadre.base.text.decoding import split_lines
from cadre.features.read.lines import clipped, quoted, within_reach
from cadre.features.read.request import OpenFile, Reading
from cadre.features.read.served import with_served
from cadre.git import objects
from cadre.git.diff import unified
from cadre.graph.source import LARGEST_READ, Source, source_of
from cadre.workspace.workspace import Workspace


def at_head(workspace: Workspace, path: str) -> Source | None:
    head = workspace.repo.head()
    info = workspace.index.files.get(path)
    if (
        head is None
        or info is None
        or info.skip in (Skip.SECRET, Skip.EXCLUDED, Skip.SYMLINK, Skip.SUBMODULE)
    ):
        return None
    if info.size > LARGEST_READ:
        raise CadreError(
            f"At HEAD, {paths.shown(path)} is over the limit of {LARGEST_READ >> 20} MiB. Read a range."
        )
    data = objects.read_blob(
        workspace.repo,
        objects.tree(workspace.repo, head)[path].blob if workspace.catch_up.behind else info.blob,
    )
    return source_of(path, data, info, workspace.settings.encodings, lambda: workspace.secrets)


def _shown_before(file: OpenFile) -> str | None:
    digits = given_hash(file.request.known_hash)
    text = with_served(file.workspace, lambda served: served.text(file.path, digits))
    if (
        text is None
        and (committed := at_head(file.workspace, file.path))
        and committed.sha256.startswith(digits)
    ):
        return committed.text
    return text


def patch_block(title: str, old: str, new: str, room: int) -> Block:
    lines = split_lines(unified(old, new))
    shown = [clipped(line) for line in within_reach(lines, room)]
    return quoted(title, shown, lambda kept: f"[{len(lines) - kept:,} more lines of diff: raise maxTokens]")


def diff(file: OpenFile) -> Reading | None:
    """None if the caller's version is not known."""
    if file.request.known_hash:
        since, old = file_hash(given_hash(file.request.known_hash)), _shown_before(file)
    elif file.is_committed:
        since, old = "HEAD", file.source.text
    else:
        committed = at_head(file.workspace, file.path)
        since, old = ("HEAD", committed.text) if committed else ("HEAD, which lacks the file", "")
    if old is None:
        return None
    if old != file.source.text:
        return Reading(
            "diff", [patch_block(file.title(f"diff since {since}"), old, file.source.text, file.room)]
        )
    hidden = file.request.known_hash or (not file.is_committed and file.workspace.view.is_draft(file.path))
    what = f"no change since {since}" + (
        " but in line ends, encoding or a masked value" if hidden and old else ""
    )
    return Reading("diff", [Block((file.title(what),))])
