"""Left behind: a file or a folder was moved or deleted, and is still imported or named by its old path."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from cadre.base.model import Role
from cadre.base.text import paths
from cadre.base.text.paths import shown
from cadre.features.review.change import Change, Context, Mention, is_compound
from cadre.features.review.finding import LEFT_BEHIND, Finding, Location
from cadre.graph.code_file import Binding
from cadre.graph.diffs.change import FileChange
from cadre.graph.links import template_name
from cadre.syntax.languages import is_code

_PACKAGE_FILES = ("index", "__init__", "mod")
_MOST_FILES = 400


def _module_word(path: str) -> str:
    """The word that an import of the file is sure to hold."""
    folder, _, name = path.rpartition("/")
    stem = name.partition(".")[0]
    return folder.rpartition("/")[2] if stem in _PACKAGE_FILES or name.endswith(".go") else stem


def _broken_imports(change: Change, path: str, gone: set[str]) -> Iterator[Location]:
    """The imports of one file that led to a path which is gone, and that no longer give what they ask for."""
    file, modules, changed = change.graph.file(path), change.graph.modules, change.by_path.get(path)
    earlier_path = changed.old.path if changed else path
    for imported in file.imports:
        for name in imported.names or ("",):
            binding = Binding(imported, name)
            before = change.earlier.modules.resolve(earlier_path, binding)
            if before and gone.issuperset(before):
                now = modules.resolve(path, binding)
                is_package = bool(now) and _module_word(before[0]) == name != _module_word(now[0])
                if not now or (is_package and not modules.exported(now, name)):
                    yield Location(path, imported.line)


def _own_broken_imports(change: Change, file: FileChange) -> Iterator[Location]:
    """A file that moved takes its relative imports along."""
    for imported in change.graph.file(file.path).imports:
        before = change.earlier.modules.resolve(file.old.path, Binding(imported, ""))
        is_still_there = before and before[0] in change.view.files
        if is_still_there and not change.graph.modules.resolve(file.path, Binding(imported, "")):
            yield Location(file.path, imported.line)


class _PathMentions:
    def __init__(self, change: Change) -> None:
        self._change = change

    @cached_property
    def _by_last_name(self) -> dict[str, list[str]]:
        """Every file and folder that exists now."""
        existing = {above for path in self._change.view.files for above in _with_folders(path)}
        found = defaultdict(list)
        for path in existing:
            found[path.rpartition("/")[2]].append(path)
        return found

    def exists(self, path: str) -> bool:
        """A file that git has merely stopped tracking is still there."""
        name, root = path.rpartition("/")[2], self._change.workspace.repo.root
        return path in self._by_last_name.get(name, ()) or (
            os.path.lexists(root / paths.to_os(path)) and "." in name
        )

    def _means(self, mention: Mention, old: str, is_folder: bool) -> bool:
        line, name = mention.match.string, mention.match[0]
        start = re.search(r"[\w./@~$:{}-]*$", line[: mention.match.start()])
        written = (start[0] if start else "") + name
        if "://" in written:
            written = re.sub(r".*?/(?:blob|tree)/(?:main|master|develop)/", "", written)
        as_relative = posixpath.normpath(posixpath.join(posixpath.dirname(mention.location.path), written))
        tail = re.sub(r"^.*[:}]|^[@~$]\w*(?=/)", "", written).lstrip("/")
        tail = re.sub(r"^(\.\.?/)+", "", tail)
        if self.exists(as_relative) or any(
            f"/{path}".endswith(f"/{tail}") for path in self._by_last_name.get(name, ())
        ):
            return False
        if "/" not in written:
            is_specific = is_compound(name.rpartition(".")[0].replace("-", "_")) or as_relative == old
            # Code that names a dot file by itself most often writes that file.
            is_written_by_code = name.startswith(".") and mention.context is Context.STRING
            return not is_folder and "." in name and is_specific and not is_written_by_code
        return as_relative == old or ("/" in tail and f"/{old}".endswith(f"/{tail}")) or tail == old

    def of(self, old: str, is_folder: bool) -> Iterator[Location]:
        change, name = self._change, old.rpartition("/")[2]
        pattern = re.compile(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)")
        candidates = change.files_with(name)
        if len(candidates) > _MOST_FILES:
            candidates = change.files_with("/".join(old.split("/")[-2:]))
        for mention in change.occurrences(pattern, candidates):
            path = mention.location.path
            is_made_up = (
                change.role(path) is Role.TEST
                and mention.context is Context.STRING
                and "/" not in mention.match.string
            )
            is_ignored = path.endswith("ignore")
            if not (is_made_up or is_ignored or change.is_deliberate(mention)) and self._means(
                mention, old, is_folder
            ):
                yield mention.location
        if old.endswith(".py") and "/" in old:
            dotted = old.removesuffix(".py").removesuffix("/__init__").removeprefix("src/").replace("/", ".")
            is_elsewhere = any(path.endswith(f"/{old}") for path in self._by_last_name.get(name, ()))
            if (
                "." in dotted
                and not is_elsewhere
                and not self.exists(old.removesuffix(".py").removesuffix("/__init__"))
            ):
                named = change.occurrences(
                    re.compile(rf"(?<![\w.]){re.escape(dotted)}\b"), change.files_with(dotted)
                )
                yield from (mention.location for mention in named if not change.is_deliberate(mention))


def _with_folders(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]


def _template_uses(change: Change, old: str) -> Iterator[Location]:
    for path, asked in change.view.asking_for(template_name(old).lower()):
        is_lost = asked.channel == "template" and not change.graph.links.templates(path, asked.key)
        if is_lost and change.earlier.links.templates(path, asked.key) == [old]:
            yield Location(path, asked.line)


def _fate(old: str, files: Sequence[FileChange]) -> str:
    homes = {
        file.path.removesuffix(file.old.path.removeprefix(old)) for file in files if file.status == "renamed"
    }
    if not homes:
        return "was deleted"
    return f"moved to {shown(homes.pop())}" if len(homes) == 1 else "is gone, as its files moved"


def moved_files(change: Change) -> Iterator[Finding]:
    """A folder that went as a whole is one cause."""
    mentions, groups = _PathMentions(change), defaultdict[str, list[FileChange]](list)
    for file in change.files:
        # A placeholder only keeps a folder in git. The program makes that folder by itself.
        is_placeholder = file.old.path.endswith(("/.gitkeep", "/.keep", "/.gitignore"))
        if (
            file.status in ("deleted", "renamed")
            and not is_placeholder
            and not mentions.exists(file.old.path)
        ):
            groups[
                [above for above in _with_folders(file.old.path) if not mentions.exists(above)][-1]
            ].append(file)
    for top, files in groups.items():
        gone = {file.old.path for file in files}
        importers = {importer for importer, _ in change.view.edges_to(gone)}
        for file in files:
            importers |= change.holders(_module_word(file.old.path)) if is_code(file.language) else set()
        places = [
            place
            for path in sorted(filter(change.is_kept_current, importers))
            for place in _broken_imports(change, path, gone)
        ]
        is_imported = bool(places)
        for old in sorted(gone):
            places += [*mentions.of(old, is_folder=False), *_template_uses(change, old)]
        places += mentions.of(top, is_folder=True) if top not in gone else ()
        old = files[0].old.path if len(files) == 1 else top
        if places:
            ordered = change.in_order(places)
            verb = (
                "imported"
                if is_imported and change.graph.file(ordered[0].path).in_import(ordered[0].line)
                else "named"
            )
            message = f"{shown(old)} {_fate(old, files)}, and is still {verb} here."
            yield Finding(LEFT_BEHIND, message, ordered, cause=files[0].path)
        for file in (file for file in files if file.status == "renamed" and file.path in change.view.files):
            if own := change.in_order(_own_broken_imports(change, file)):
                yield Finding(
                    LEFT_BEHIND,
                    f"This file moved from {shown(file.old.path)}, and this import no longer leads anywhere.",
                    own,
                )
