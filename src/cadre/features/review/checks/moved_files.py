"""Left behind: a file or a folder was moved or deleted, and is still imported or named by its old path."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from posixpath import basename, dirname, join, normpath, splitext

from cadre.base.model import Import, Role, Skip
from cadre.base.text import paths
from cadre.base.text.paths import shown
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.terms import whole_word
from cadre.features.review.change import Change, Context, Mention, is_compound
from cadre.features.review.finding import LEFT_BEHIND, Finding, Location
from cadre.features.review.historical_files import is_written_again
from cadre.features.review.named_by_path import uses_by_derived_name
from cadre.features.review.packages import are_in_separate_packages, package_of
from cadre.features.review.surviving_names import has_become_a_dependency
from cadre.graph.code_file import Binding
from cadre.graph.diffs.change import FileChange
from cadre.syntax.languages import is_code, language_of
from cadre.syntax.roles import is_migration, locale_of

_PACKAGE_FILES = ("index", "__init__", "mod")
_TEMPLATE_SUFFIXES = (".dist", ".example", ".in", ".j2", ".sample", ".template", ".tmpl")
_EXPECTS_ITS_ABSENCE = lazy_pattern(
    r"(\[|\btest) +(! +)?-[def] |\b(?i:exists?|existsSync|is_?file|is_?dir)[?(]|\bthe legacy "
)
_IN_ANY_PROJECT = lazy_pattern(r"docker-compose|\w+-lock\.|\w+\.config\.|[tj]sconfig\.")
# Without such a template, the library's own of the same name is used.
_OVERRIDES_A_LIBRARY = lazy_pattern(
    r"(^|/)(templates/(admin/(base(_site)?|(app_)?index|login|change_(form|list))\.html|rest_framework/|django/)"
    r"|views/(vendor|devise|kaminari)/|templates/bundles/)"
)
_NAME_PATTERN = lazy_pattern(r"\*\.\w")
_MOCKED_MODULE = lazy_pattern(r"""\b(?:vi|jest)\.(?:mock|doMock)\(["']([^"']+)""")
_MOST_FILES = 400


def _module_word(path: str) -> str:
    """The word that every import of a file contains: the file's stem, or the name of its package."""
    folder, _, name = path.rpartition("/")
    stem = name.partition(".")[0]
    return basename(folder) if stem in _PACKAGE_FILES or name.endswith(".go") else stem


def _is_cut_short(change: Change, binding: Binding, before: str, now: str) -> bool:
    """Whether a path of Rust leads through a module that is gone. It then resolves to the module above that one."""
    lost = _module_word(before)
    if not now.endswith(".rs") or lost in now.removesuffix(".rs").split("/"):
        return False
    code = change.graph.modules.code(now)
    may_offer_it = "::*" in code or whole_word(lost).search(code)
    return lost in (*binding.imported.module.split("::"), binding.name) and not may_offer_it


def _has_become_an_inner_module(change: Change, path: str) -> bool:
    """Whether a module of Rust is now a block in another file, as in `mod cart { … }`."""
    block = f"mod {_module_word(path)} {{"
    return path.endswith(".rs") and any(block in file.new.plain for file in change.files)


def _broken_imports(change: Change, path: str, gone: set[str]) -> Iterator[Location]:
    """The imports of one file that led to a path which is gone, and that no longer give what they ask for."""
    modules = change.graph.modules
    for imported in change.graph.file(path).imports:
        for name in imported.names or ("",):
            binding = Binding(imported, name)
            before = change.earlier.modules.resolve(change.old_path(path), binding)
            # `vitest.d.ts` only adds types to the package `vitest`.
            if before and gone.issuperset(before) and basename(before[0]) != f"{imported.module}.d.ts":
                if _has_become_an_inner_module(change, before[0]):
                    continue
                now = modules.resolve(path, binding)
                # Without the file `shop/money.py`, `from shop import money` still resolves to the package `shop`.
                is_package = bool(now) and _module_word(before[0]) == name != _module_word(now[0])
                is_missing = is_package and not modules.exported(now, name)
                if not now or is_missing or _is_cut_short(change, binding, before[0], now[0]):
                    yield Location(path, imported.line)


def _is_a_working_import(change: Change, place: Location) -> bool:
    """Whether a line is part of an import that leads to a file, perhaps now by way of a package or an alias."""
    return any(
        imported.line <= place.line <= imported.end
        and change.graph.modules.resolve(place.path, Binding(imported, ""))
        for imported in change.graph.file(place.path).imports
    )


def _broken_mocks(change: Change, path: str, gone: set[str]) -> Iterator[Location]:
    """The lines of a test that replace a module which is gone, as `vi.mock("./cart")` does."""
    for mention in change.occurrences(_MOCKED_MODULE, [path]) if change.role(path) is Role.TEST else ():
        binding = Binding(Import(mention.match[1], (), 0, 0), "")
        before = change.earlier.modules.resolve(change.old_path(path), binding)
        is_lost = before and gone.issuperset(before) and not change.graph.modules.resolve(path, binding)
        if is_lost and mention.context is Context.CODE:
            yield mention.location


def _own_broken_imports(change: Change, file: FileChange) -> Iterator[Location]:
    """The relative imports of a moved file that no longer resolve from its new folder."""
    for imported in change.graph.file(file.path).imports:
        before = change.earlier.modules.resolve(file.old.path, Binding(imported, ""))
        is_still_there = before and before[0] in change.view.files
        is_absolute = imported.module.startswith("crate::")
        if (
            is_still_there
            and not is_absolute
            and not change.graph.modules.resolve(file.path, Binding(imported, ""))
        ):
            yield Location(file.path, imported.line)


class _PathMentions:
    """Finds text that names a path which no longer exists."""

    def __init__(self, change: Change) -> None:
        self._change = change

    @cached_property
    def _by_basename(self) -> dict[str, list[str]]:
        """Every file and folder that exists now, by the last part of its path."""
        by_basename = defaultdict(list)
        for path in {above for file in self._change.view.files for above in _with_folders(file)}:
            by_basename[basename(path)].append(path)
        return by_basename

    def exists(self, path: str) -> bool:
        """Whether a file or folder exists. A file that git has merely stopped tracking still does."""
        name, root = basename(path), self._change.workspace.repo.root
        is_indexed = path in self._by_basename.get(name, ())
        return is_indexed or ("." in name and os.path.lexists(root / paths.to_os(path)))

    def _is_too_short_to_mean(self, mention: Mention, old: str, tail: str, is_folder: bool) -> bool:
        """Whether the end of a path may as well be a file of the mention's own package, or an address."""
        change, path = self._change, mention.location.path
        if is_folder and mention.context is Context.STRING and change.role(path) is Role.SOURCE:
            return bool(re.search(rf"""["'`]/?{re.escape(tail)}""", mention.match.string))
        is_within_its_package = len(tail) < len(old) - len(package_of(change, old))
        is_particular = is_compound(basename(old).rpartition(".")[0])
        return is_within_its_package and not is_particular and are_in_separate_packages(change, path, old)

    def _refers_to(self, mention: Mention, old: str, is_folder: bool) -> bool:
        """Whether the path that ends in the mentioned name means the old path, and no path that still exists."""
        line, name = mention.match.string, mention.match[0]
        prefix = re.search(r"[\w./@~$:{}-]*$", line[: mention.match.start()])
        written = (prefix[0] if prefix else "") + name
        if "://" in written and mention.context is Context.DOC:  # Code links to other projects' files.
            written = re.sub(r".*?/(?:blob|tree)/(?:main|master|develop)/", "", written)
        if "://" in written:
            return False
        as_relative = normpath(join(dirname(mention.location.path), written))
        # The tail is the path without a leading variable, alias or `../`.
        tail = re.sub(r"^.*[:}]|^[@~$]\w*(?=/)", "", written).lstrip("/")
        tail = re.sub(r"^(\.\.?/)+", "", tail)
        if written.startswith("/") and "." not in name and re.search(r"(^|/)(app|pages|routes)/", old):
            return False  # This is the address of a page, which `named_by_path.py` judges.
        namesakes = self._by_basename.get(name, ())
        if self.exists(as_relative) or any(f"/{path}".endswith(f"/{tail}") for path in namesakes):
            return False
        if as_relative != old != tail and self._is_too_short_to_mean(mention, old, tail, is_folder):
            return False
        if "/" not in written:
            # A manual gives such a name for the reader's own project.
            is_far = "/" in old or mention.location.path.startswith("docs/")
            is_unique = is_compound(name.rpartition(".")[0]) and not (is_far and _IN_ANY_PROJECT.match(name))
            is_specific = is_unique or as_relative == old
            # Code that names a dot file without a folder most often writes that file.
            is_written_by_code = name.startswith(".") and mention.context is Context.STRING
            return not is_folder and "." in name and is_specific and not is_written_by_code
        return as_relative == old or ("/" in tail and f"/{old}".endswith(f"/{tail}")) or tail == old

    def _as_python_module(self, old: str) -> Iterator[Location]:
        """The mentions of a Python file by its dotted name, such as `shop.money`."""
        change, module = self._change, old.removesuffix(".py").removesuffix("/__init__")
        dotted = module.removeprefix("src/").replace("/", ".")
        is_elsewhere = any(path.endswith(f"/{old}") for path in self._by_basename.get(basename(old), ()))
        if "." in dotted and not (is_elsewhere or self.exists(module) or self.exists(f"{module}.py")):
            pattern = re.compile(rf"(?<![\w.]){re.escape(dotted)}\b")
            mentions = change.occurrences(pattern, change.files_with(dotted))
            # A notebook also holds the output of earlier runs.
            mentions = (found for found in mentions if not found.location.path.endswith(".ipynb"))
            yield from (mention.location for mention in mentions if not change.is_deliberate(mention))

    def _means_the_folder(self, mention: Mention, old: str) -> bool:
        """Whether a path ends in the folder or in something that was in it, and is no module of the same name."""
        below = re.match(r"/([\w.-]*\w)(?![\w*{$<-])", mention.match.string[mention.match.end() :])
        if below:
            return any(path.startswith(f"{old}/{below[1]}") for path in self._change.diff.paths)
        if "/" not in old and not is_compound(old):  # `./shop` and `/usr/bin/shop` are a program.
            return mention.match.string[mention.match.end() :].startswith("/")
        return not any(splitext(path)[0] == old for path in self._change.view.files)

    def _is_exempt(self, mention: Mention, old: str) -> bool:
        change, (path, number), line = self._change, mention.location, mention.match.string
        # A test makes up the names of files, unless it gives their folder too.
        has_its_folder = "/" in line or (
            basename(dirname(old)) in line and old.startswith(f"{dirname(path)}/")
        )
        if change.role(path) is Role.TEST and mention.context is Context.STRING and not has_its_folder:
            return True
        # TypeScript imports `cart.ts` as `./cart.js`. A broken import is found as such.
        if is_code(language_of(old, "")) and change.graph.file(path).in_import(number):
            return True
        if _is_a_working_import(change, mention.location):
            return True
        # A tool notes in a language file where it found each text, and will do so again.
        # A list of files to skip does no harm by naming one that is gone.
        return bool(locale_of(path) or _NAME_PATTERN.search(line) or change.is_deliberate(mention))

    def of(self, old: str, is_folder: bool) -> Iterator[Location]:
        change, name = self._change, basename(old)
        pattern = re.compile(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)")
        candidates = change.files_with(name)
        if len(candidates) > _MOST_FILES:
            candidates = change.files_with("/".join(old.split("/")[-2:]))
        mentions = list(change.occurrences(pattern, candidates))
        # Code that asks whether a file exists, or calls it legacy, is written for the time when it is gone.
        if any(_EXPECTS_ITS_ABSENCE.search(mention.match.string) for mention in mentions):
            mentions = [mention for mention in mentions if mention.context is Context.DOC]
        for mention in mentions:
            is_named = not self._is_exempt(mention, old) and self._refers_to(mention, old, is_folder)
            if is_named and (not is_folder or self._means_the_folder(mention, old)):
                yield mention.location
        if old.endswith(".py") and "/" in old:
            yield from self._as_python_module(old)


def _with_folders(path: str) -> Iterator[str]:
    """Yields a path and then each folder above it."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def _became_a_template(file: FileChange) -> bool:
    """Whether a file only gained a suffix such as `.example`, so that it is now made from the one that is tracked."""
    return basename(file.path) in (basename(file.old.path) + suffix for suffix in _TEMPLATE_SUFFIXES)


def _fate(old: str, files: Sequence[FileChange]) -> str:
    tails = {file.path: file.old.path.removeprefix(old) for file in files if file.status == "renamed"}
    new_paths = {path.removesuffix(tail) for path, tail in tails.items()}
    if not new_paths:
        return "was deleted"
    if len(new_paths) == 1 and all(path.endswith(tail) for path, tail in tails.items()):
        return f"moved to {shown(new_paths.pop())}"
    return "is gone, as its files moved"


def moved_files(change: Change) -> Iterator[Finding]:
    # The files are grouped by the topmost folder that went with them, so that a whole folder is one finding.
    mentions, groups = _PathMentions(change), defaultdict[str, list[FileChange]](list)
    for file in (file for file in change.files if file.status in ("deleted", "renamed")):
        # A placeholder only keeps a folder in git. The program makes that folder by itself.
        is_placeholder = file.old.path.endswith(("/.gitkeep", "/.keep", "/.gitignore"))
        is_replaced = _became_a_template(file) or has_become_a_dependency(change, file)
        is_replaced = is_replaced or bool(_OVERRIDES_A_LIBRARY.search(file.old.path))
        if not (is_placeholder or is_replaced or mentions.exists(file.old.path)):
            missing = [above for above in _with_folders(file.old.path) if not mentions.exists(above)]
            groups[missing[-1]].append(file)
    for top, files in groups.items():
        gone = {file.old.path for file in files}
        importers = change.importers(*gone)
        importers.update(
            *(change.holders(_module_word(file.old.path)) for file in files if is_code(file.language))
        )
        searched = sorted(filter(change.is_kept_current, importers))
        imports = (place for path in searched for place in _broken_imports(change, path, gone))
        places = [place for place in imports if not change.expects_an_error(place)]
        has_broken_imports = bool(places)
        places += (place for path in searched for place in _broken_mocks(change, path, gone))
        for old in sorted(gone):
            # The files of a test's sample project are named like those of any project.
            is_sample = top != old and change.by_path[files[0].path].role is Role.DATA and "test" in top
            is_built = files[0].old.skip == Skip.GENERATED  # The next build may write it again.
            places += () if is_sample or is_built else mentions.of(old, is_folder=False)
            places += uses_by_derived_name(change, old)
        # A folder that only lost its last file, or that a generator fills, is still the place for new ones.
        may_return = files[0].status == "deleted" and (len(files) == 1 or is_migration(files[0].path))
        places += () if top in gone or may_return else mentions.of(top, is_folder=True)
        old = files[0].old.path if len(files) == 1 else top
        if (places := change.in_order(places)) and not is_written_again(change.workspace, files):
            is_import = has_broken_imports and change.graph.file(places[0].path).in_import(places[0].line)
            message = (
                f"{shown(old)} {_fate(old, files)}, and is still {'imported' if is_import else 'named'} here."
            )
            is_deleted = all(file.status == "deleted" for file in files)
            yield Finding(
                LEFT_BEHIND, message, places, cause=files[0].path, subject=shown(old) if is_deleted else ""
            )
        for file in (file for file in files if file.status == "renamed" and file.path in change.view.files):
            if places := change.in_order(_own_broken_imports(change, file)):
                message = (
                    f"This file moved from {shown(file.old.path)}, and this import no longer leads anywhere."
                )
                yield Finding(LEFT_BEHIND, message, places)
