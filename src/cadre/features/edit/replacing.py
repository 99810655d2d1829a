"""Replacing a literal text or a regular expression across files."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import regex

from cadre.base.errors import CadreError, UsageError
from cadre.base.model import Skip
from cadre.base.secrets.values import MASK
from cadre.base.text import paths
from cadre.base.text.decoding import unix_newlines
from cadre.base.text.expressions import Expression
from cadre.base.text.globs import alternatives, select
from cadre.base.text.quoting import counted, listed, one_line
from cadre.features.edit.writing.editable import Change, Editable, Splice
from cadre.graph.source import LARGEST_READ, Source
from cadre.workspace.workspace import Workspace

_MOST_FILES = 1_000
_MOST_MATCHES = 100_000
_ESCAPES = {r"\n": "\n", r"\t": "\t", "\\\\": "\\", "$$": "$"}
_REFERENCE = re.compile(r"\\[nt\\]|\$[$&]|[\\$]([0-9]{1,2})|\\g<(\w+)>|\$\{(\w+)\}|\$<(\w+)>")


def _exists(workspace: Workspace, path: str) -> bool:
    folders = (workspace.caller.directory, workspace.repo.root)
    return any(os.path.lexists(folder / paths.to_os(path)) for folder in folders)


def _files_matching(workspace: Workspace, glob: str) -> list[str]:
    """The files that match a glob, relative to the existing folder that it starts with, or else to the caller's."""
    folder = glob.rstrip("/")
    while folder and not _exists(workspace, folder):
        folder = folder.rpartition("/")[0]
    pattern = f"/{glob[len(folder) :].lstrip('/')}" if folder else glob
    base = folder or ("/" if glob.startswith("/") else ".")
    return select(pattern, workspace.view.files, workspace.resolve(base))


def _files_named_by(workspace: Workspace, given: str) -> list[str]:
    """The files that a path, a folder or a glob stands for. An ignored file counts only if it is named outright."""
    named: list[str] = []
    matched: list[str] = []
    for choice in [given] if _exists(workspace, given) else alternatives(given):
        if re.search(r"[*?[]", choice) and not _exists(workspace, choice):
            matched += _files_matching(workspace, choice)
        elif (workspace.repo.root / paths.to_os(path := workspace.resolve(choice))).is_dir():
            matched += select("**", workspace.view.files, path)
        else:
            named.append(path)
    if not matched and not named:
        raise CadreError(f"No file that git sees is in {one_line(given, 80)!r}.")
    skips = {path: workspace.view.files[path].skip for path in matched}
    if unread := [path for path, skip in skips.items() if skip not in ("", Skip.BINARY, Skip.SYMLINK)]:
        examples = ", ".join(f"{paths.shown(path)} ({skips[path]})" for path in unread[:3])
        workspace.warn(
            f"Passed over {counted(len(unread), 'file')} that the index skips, such as {examples}."
        )
    return sorted({*named, *(path for path, skip in skips.items() if not skip)})


def _expander(pattern: "regex.Pattern[str]", template: str) -> Callable[[Any], str]:
    """A function that fills the template with the groups of a match.

    Groups are `\\1`, `\\g<name>`, `$1`, `${name}` or `$<name>`. A `${name}` that is no group is code, and stays.
    """

    def expand_reference(reference: re.Match[str], match: Any) -> str:
        if reference[0] in _ESCAPES:
            return _ESCAPES[reference[0]]
        name = next(filter(None, reference.groups()), "0")
        group = int(name) if name.isdecimal() else name
        if group in pattern.groupindex or group in range(pattern.groups + 1):
            return match[group] or ""
        if reference[3] and not name.isdecimal():
            return reference[0]
        raise UsageError(f"The pattern has no group for {reference[0]}. For the sign itself, write it twice.")

    return lambda match: _REFERENCE.sub(lambda reference: expand_reference(reference, match), template)


def _finder(pattern: str, replacement: str, is_regex: bool) -> Callable[[str], Iterator[Splice]]:
    if not is_regex:
        literal = re.compile(re.escape(pattern))
        return lambda text: (Splice(*match.span(), replacement) for match in literal.finditer(text))
    expression = Expression(pattern)
    expand = _expander(expression.compiled, replacement)
    return lambda text: (
        Splice(offset + match.start(), offset + match.end(), expand(match))
        for offset, match in expression.matches(text)
    )


def _collect_within_limits(source: Source, splices: Iterator[Splice]) -> list[Splice]:
    kept, size = [], 0
    for splice in splices:
        kept.append(splice)
        size += len(splice.text)
        if len(kept) > _MOST_MATCHES or size > LARGEST_READ:
            raise CadreError(
                f"{paths.shown(source.path)} would get over {_MOST_MATCHES:,} replacements or "
                f"{LARGEST_READ >> 20} MiB. Narrow the pattern."
            )
    return kept


def _no_match_error(sources: Sequence[Source], pattern: str, is_regex: bool) -> CadreError:
    message = (
        f"No match for {one_line(pattern, 60)!r} in {counted(len(sources), 'file')}; nothing was changed."
    )
    without_spaces = "".join(pattern.split())
    for source in () if is_regex or not without_spaces else sources:
        if without_spaces in "".join(source.text.split()):
            return CadreError(f"{message} {paths.shown(source.path)} has it with other white space.")
    return CadreError(message)


def replacements(
    workspace: Workspace, pattern: str, replacement: str, files: Sequence[str], is_regex: bool
) -> list[Change]:
    pattern, replacement = pattern.replace("\r\n", "\n"), unix_newlines(replacement)
    find = _finder(pattern, replacement, is_regex)
    chosen = dict.fromkeys(path for given in files for path in _files_named_by(workspace, given))
    sources = list(map(workspace.source, chosen))
    if masked := [paths.shown(source.path) for source in sources if MASK in source.text]:
        workspace.warn(f"Masked values are neither searched nor changed: {listed(masked, 3)}.")
    changes = []
    for source in sources:
        if splices := _collect_within_limits(source, find(source.text)):
            changes.append(Editable(source, workspace.settings.encodings).change_masked(splices))
        if len(changes) > _MOST_FILES:
            raise CadreError(f"The pattern matches in over {_MOST_FILES:,} files. Name fewer.")
    if not changes:
        raise _no_match_error(sources, pattern, is_regex)
    return changes
