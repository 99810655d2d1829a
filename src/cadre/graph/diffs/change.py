"""Reading a diff: the changed files with their lines and definitions, before and after."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from threading import Thread
from typing import NamedTuple

from cadre.base import workers
from cadre.base.errors import CadreError
from cadre.base.model import Parsed, Role, Skip
from cadre.base.secrets.file_kinds import text_kind_of
from cadre.base.secrets.masking import mask
from cadre.base.text import decoding, paths
from cadre.base.text.decoding import decode, split_lines, unix_newlines
from cadre.base.text.quoting import counted, one_line
from cadre.git import diff, objects, worktree
from cadre.graph.checkout import Checkout
from cadre.graph.diffs.definitions import ChangedDefinition, changed_definitions
from cadre.graph.diffs.signatures import unclipped
from cadre.graph.renames import renamed_files
from cadre.graph.symbols import parse_in_worker
from cadre.syntax.languages import language_of
from cadre.syntax.name_table import NameTable
from cadre.syntax.roles import looks_generated, role_of, skip_unread

MOST_FILES = 300
"""At most this many files are compared line by line. In the others, any part may have changed."""
_UNREAD = f"past the first {MOST_FILES} files"


@dataclass
class Version:
    """One side of a changed file."""

    path: str
    skip: str = ""
    """Why the file was not read. Empty if it was."""
    plain: str = field(default="", repr=False)
    """The unmasked text. It may hold secrets, so never show or store it."""
    parsed: Parsed = Parsed("")  # noqa: RUF009
    secrets: Collection[str] = field(default=(), repr=False)
    """The values that are masked wherever they stand."""

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(mask(self.plain, text_kind_of(self.path), self.secrets))

    @cached_property
    def code_lines(self) -> list[str]:
        """The lines with their comments and the insides of their strings blanked."""
        return NameTable(self.parsed.names).without_text("\n".join(self.lines)).split("\n")

    def code_line_numbers(self, numbers: Collection[int]) -> list[int]:
        """Keeps the line numbers whose lines are neither blank nor comment."""
        comments = {line for first, last in self.parsed.comments for line in range(first, last + 1)}
        return [number for number in numbers if number not in comments and self.lines[number - 1].strip()]


class FileChange:
    def __init__(self, old: Version | None, new: Version | None) -> None:
        latest = new or old
        assert latest
        self.path = latest.path
        self.old, self.new = old or Version(self.path), new or Version(self.path)
        self.status = "changed" if self.old.path == self.path else "renamed"
        if not (old and new):
            self.status = "added" if new else "deleted"
        self.skip = self.new.skip or self.old.skip
        self.language = latest.parsed.language
        self.role: Role = role_of(self.path, latest.parsed)
        self.hunks = [] if self.skip else diff.hunks(split_lines(self.old.plain), split_lines(self.new.plain))
        self.removed = [line for hunk in self.hunks for line in hunk.removed]
        self.added = [line for hunk in self.hunks for line in hunk.added]

    @cached_property
    def changed_code(self) -> list[str]:
        """The removed and the added lines, without comments."""
        sides = ((self.old, self.removed), (self.new, self.added))
        return [
            side.lines[number - 1] for side, numbers in sides for number in side.code_line_numbers(numbers)
        ]

    @property
    def size(self) -> str:
        return f"({self.skip}, not compared)" if self.skip else f"+{len(self.added)} -{len(self.removed)}"

    @property
    def only_comments(self) -> bool:
        return self.status == "changed" and bool(self.hunks) and not self.changed_code

    @cached_property
    def definitions(self) -> list[ChangedDefinition]:
        if self.skip:
            return []
        old = [unclipped(definition, self.old.lines) for definition in self.old.parsed.definitions]
        new = [unclipped(definition, self.new.lines) for definition in self.new.parsed.definitions]
        removed, added = self.old.code_line_numbers(self.removed), self.new.code_line_numbers(self.added)
        return changed_definitions(self.path, old, new, removed, added)


class Diff(NamedTuple):
    title: str
    """Such as `uncommitted changes`, or `changes since main`."""
    files: Sequence[FileChange]
    span: diff.CommitRange = diff.CommitRange(None, None)
    gaps: Sequence[str] = ()
    """A sentence for each part that could not be compared."""

    @property
    def paths(self) -> set[str]:
        """The changed paths, including the old paths of renamed files."""
        return {side.path for file in self.files for side in (file.old, file.new)}

    @property
    def size(self) -> str:
        added, removed = sum(len(f.added) for f in self.files), sum(len(f.removed) for f in self.files)
        return f"{counted(len(self.files), 'file')}, +{added:,} -{removed:,}"

    def empty_message(self) -> str:
        """The reply for a diff without any files."""
        return f"There are no {self.title}. Name a ref to compare with, such as HEAD~1 or main."


def _parse_all(versions: Sequence[Version]) -> Iterator[str]:
    """Fills in `parsed` of the versions, and yields a sentence for each one that could not be parsed."""
    jobs = [(version.path, "".join(f"{line}\n" for line in version.lines)) for version in versions]
    wanted = [job for job, version in zip(jobs, versions, strict=True) if version.parsed.language and job[1]]
    results = dict(workers.map_unordered(parse_in_worker, wanted))
    for job, version in zip(jobs, versions, strict=True):
        if isinstance(parsed := results.get(job), Parsed):
            version.parsed = parsed
        elif parsed:
            yield f"The definitions of {paths.shown(version.path)} were not compared: {parsed.reason}."


class _Entry(NamedTuple):
    blob: str
    skip: str
    """Says so if the entry is a symlink or a submodule, and is empty for a file."""


def _tree(checkout: Checkout, commit: str) -> dict[str, _Entry]:
    """The files of a commit. Those of the captured commit come from the index, which is quicker than asking git."""
    if commit == checkout.index.marker().commit:
        skips, files = set(objects.SKIP_BY_MODE.values()), checkout.index.files
        return {
            path: _Entry(info.blob, info.skip if info.skip in skips else "") for path, info in files.items()
        }
    entries = objects.tree(checkout.repo, commit)
    return {path: _Entry(blob, objects.SKIP_BY_MODE.get(mode, "")) for path, (mode, blob) in entries.items()}


class _Side:
    """The files of a commit, or of the work tree."""

    def __init__(self, checkout: Checkout, commit: str | None, on_disk: bool = False) -> None:
        self._checkout, self._commit = checkout, commit
        self.entries: Mapping[str, _Entry] = {}
        if commit:  # Both sides of a diff often start from one commit, so its tree is remembered.
            self.entries = checkout.index.remember(("tree", commit), partial(_tree, checkout, commit))
        self._drafts = set(filter(checkout.view.is_draft, checkout.status.paths)) if on_disk else set()

    def differing(self, base: "_Side") -> set[str]:
        pairs = () if base.entries is self.entries else base.entries.items() ^ self.entries.items()
        committed = {path for path, _ in pairs}
        return {path for path in committed | self._drafts if base.has(path) or self.has(path)}

    def has(self, path: str) -> bool:
        return path in (self._checkout.view.files if path in self._drafts else self.entries)

    def versions(self, wanted: Sequence[str]) -> dict[str, Version]:
        read = [path for path in wanted[:MOST_FILES] if self.has(path)]
        blobs = {self.entries[path].blob for path in read if path not in self._drafts}
        sizes = objects.blob_sizes(self._checkout.repo, self._commit, blobs) if self._commit and blobs else {}
        unread = {path: _skipped(path, _UNREAD) for path in wanted[MOST_FILES:] if self.has(path)}
        return {path: self._version(path, sizes) for path in read} | unread

    def _version(self, path: str, sizes: Mapping[str, int]) -> Version:
        repo, settings = self._checkout.repo, self._checkout.settings
        if path in self._drafts:
            on_disk = worktree.fingerprint(repo.root, path, -1)
            skip = (on_disk.skip or skip_unread(path, on_disk.size, settings)) if on_disk else Skip.UNREADABLE
            data = None if skip else worktree.read(repo.root, path, settings.max_file_bytes)
        else:
            blob, skip = self.entries[path]
            skip = skip or (skip_unread(path, sizes[blob], settings) if blob in sizes else Skip.MISSING_BLOB)
            data = None if skip else objects.read_blob(repo, blob)
        return _version_of(self._checkout, path, data, skip)


def _version_of(checkout: Checkout, path: str, data: bytes | None, skip: str | None) -> Version:
    if skip or data is None or (decoded := decode(data, checkout.settings.encodings)) is None:
        return _skipped(path, skip or Skip.BINARY)
    plain = unix_newlines(decoded.text)
    language = language_of(path, plain)
    if looks_generated(plain, language):
        return _skipped(path, Skip.GENERATED)
    return Version(path, "", plain, Parsed(language), checkout.secrets)


def _skipped(path: str, reason: str) -> Version:
    return Version(path, reason, parsed=Parsed(language_of(path)))


def _renames(gone: Sequence[Version], new: Sequence[Version]) -> dict[str, str]:
    """Maps the new path of each renamed file to its old one."""
    old_lines, new_lines = ({version.path: version.lines for version in side} for side in (gone, new))
    renames = {new_path: old_path for old_path, new_path in renamed_files(old_lines, new_lines).items()}
    # A file that was not read can only be paired by its name.
    names = Counter(version.path.rpartition("/")[2] for version in (*gone, *new))
    unpaired = {old.path.rpartition("/")[2]: old for old in gone if old.path not in renames.values()}
    for version in new:
        old = unpaired.get(name := version.path.rpartition("/")[2])
        if old and names[name] == 2 and {old.skip, version.skip} & {_UNREAD, Skip.BINARY}:
            renames.setdefault(version.path, old.path)
    return renames


def _title(ref: str, span: diff.CommitRange) -> str:
    if ref in ("", "HEAD"):
        return "uncommitted changes"
    return f"changes {'in' if span.target else 'since'} {one_line(ref, 90)}"


def _load_libraries() -> None:
    """The first decoding and the first comparison load much, which can be done while a worker parses the changes."""
    decoding.decode(b"text")
    diff.hunks(["old"], ["new"])


def read_change(checkout: Checkout, ref: str = "", within: Collection[str] | None = None) -> Diff:
    """The diff of `ref`, as `git.diff.resolve_range` reads it. With `within`, only those files are compared."""
    span = diff.resolve_range(checkout.repo, ref.strip())
    head = checkout.repo.head() if ref.strip() else span.base
    if span.target not in (None, head):
        checkout.warn("That range does not end at HEAD. Callers, tests and code are those of this checkout.")
    if checkout.status.paths:
        Thread(target=_load_libraries).start()
    before = _Side(checkout, span.base)
    after = _Side(checkout, span.target or head, on_disk=span.target is None)
    differing = _source_first(path for path in after.differing(before) if within is None or path in within)
    compared = _compared(checkout, differing, before.versions(differing), after.versions(differing))
    return compared._replace(title=_title(ref.strip(), span), span=span)


def _source_first(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda path: (role_of(path, Parsed(language_of(path))) != Role.SOURCE, path))


def _compared(
    checkout: Checkout, differing: Sequence[str], old: dict[str, Version], new: dict[str, Version]
) -> Diff:
    gaps = []
    if len(differing) > MOST_FILES:
        gaps.append(f"Only {MOST_FILES} of the {len(differing):,} changed files were compared line by line.")
    for path in old.keys() - new.keys():
        if checkout.is_now_hidden(split_lines(old[path].plain)):
            old[path] = _skipped(path, Skip.EXCLUDED)
    gaps += _parse_all([*old.values(), *new.values()])
    for gap in gaps:
        checkout.warn(gap)
    renames = _renames([old[p] for p in old if p not in new], [new[p] for p in new if p not in old])
    kept = (old.keys() | new.keys()) - set(renames.values())
    files = [FileChange(old.get(renames.get(p, p)), new.get(p)) for p in differing if p in kept]
    changed = [file for file in files if file.hunks or file.skip or file.status != "changed"]
    return Diff("changes", changed, gaps=gaps)


class Earlier(NamedTuple):
    """An earlier version of a file: either the commit that holds it, or a copy of its bytes."""

    commit: str = ""
    data: bytes | None = None
    existed: bool = False
    """Whether a file that is in no commit existed. If it did and there is no copy, it cannot be compared."""


def change_since(checkout: Checkout, earlier: Mapping[str, Earlier]) -> Diff:
    """The diff from these earlier versions to the work tree."""
    Thread(target=_load_libraries).start()
    differing, side = _source_first(earlier), cache(partial(_Side, checkout))
    old: dict[str, Version] = {}
    for commit in {version.commit for version in earlier.values()} - {""}:
        old |= side(commit).versions([path for path in differing if earlier[path].commit == commit])
    for path, (_, data, existed) in earlier.items():
        if existed:
            skip = skip_unread(path, len(data or b""), checkout.settings)
            old[path] = _version_of(checkout, path, data, skip or (Skip.TOO_LARGE if data is None else None))
    work_tree = _Side(checkout, checkout.repo.head(), on_disk=True)
    return _compared(checkout, differing, old, work_tree.versions(differing))


def change_in(checkout: Checkout, given: Sequence[str], ref: str = "") -> Diff:
    """The diff of the files or folders that a caller names. In a file without a diff, any part may have changed."""
    known = checkout.view.files.keys() | checkout.index.files.keys()
    named: set[str] = set()
    for path in map(checkout.resolve, given):
        inside = {path} & known or {file for file in known if file.startswith(f"{path}/") or not path}
        if not inside:
            checkout.source(path)  # Explains a missing file, with near matches.
            raise CadreError(f"git ignores {paths.shown(path)}. Name a file that it does not ignore.")
        named |= inside
    change = read_change(checkout, ref, named)
    whole = [Version(path, parsed=Parsed(language_of(path))) for path in sorted(named - change.paths)]
    files = [*change.files, *(FileChange(version, version) for version in whole)]
    return Diff(f"changes to {counted(len(named), 'named file')}", files, change.span)


def whole_file_change(checkout: Checkout, path: str) -> Diff:
    """A diff in which any part of one file may have changed."""
    version = Version(path, parsed=Parsed(checkout.view.files[path].language))
    return Diff(f"changes to {paths.shown(path)}", [FileChange(version, version)])
