from typing import Annotated, Literal

from cadre.base.errors import UsageError
from cadre.base.reply import Reply
from cadre.features.edit.patching import Patch, patched
from cadre.tools.spec import Effect, tool
from cadre.workspace.workspace import Workspace


@tool(Effect.EDITS, advanced=("hashes",))
def smart_edit(
    workspace: Workspace,
    pattern: str = "",
    replacement: str | None = None,
    files: Annotated[list[str] | None, "Paths, folders or globs"] = None,
    mode: Literal["literal", "regex"] = "literal",
    patches: list[Patch] | None = None,
    dry_run: bool = False,
    hashes: Annotated[dict[str, str] | None, "Path to hash, from a read: refuse a file that differs"] = None,
) -> Reply:
    """Replace every match of pattern in files, or apply patches, each by old (unique text), anchor or symbol.
    Changes all files or none; shows the diff."""
    from cadre.features.edit.replacing import replacements
    from cadre.features.edit.writing.outcome import apply_and_report, require_as_read

    if not dry_run:
        workspace.require_edits()
    if patches and not (pattern or files or replacement is not None):
        changes = patched(workspace, patches)
    elif pattern and files and replacement is not None and not patches:
        changes = replacements(workspace, pattern, replacement, files, mode == "regex")
    else:
        raise UsageError("Give either pattern, replacement and files (`.` is all), or patches.")
    expected_hashes = [(path, str(digest)) for path, digest in (hashes or {}).items()]
    expected_hashes += [(patch["path"], patch["hash"]) for patch in patches or () if "hash" in patch]
    require_as_read(workspace, changes, expected_hashes)
    return apply_and_report(workspace, changes, dry_run)
