"""Picking the suspects: mentions that can refer to something removed, and to nothing that still exists.

Docs for contributors, such as rule files and ADRs, describe this repository. Any other doc is a "manual", whose names
may belong to the reader's project instead, so that more evidence is needed there.
"""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from cadre.base.model import Role
from cadre.drift.docs.declarations import examples_names, modules_by_line
from cadre.drift.docs.present import Present
from cadre.drift.docs.scan import FOLDER, code_role
from cadre.drift.mentions import BLOCK, LINK, PATH, PROSE, SPAN, SYMBOL, Mention, is_compound
from cadre.store.memo import Removal
from cadre.syntax.manifests import SCRIPT

# A folder of "development" pages is often about writing extensions, so only a file of that name counts.
_FOR_CONTRIBUTORS = re.compile(
    r"(^|/)(agents|claude|gemini|qwen|contribut\w+|hacking|architecture|maintain\w+|releasing"
    r"|copilot-instructions|adrs?|decisions|\.\w*rules|\.(claude|cursor|windsurf|github))(\.[\w.]+$|$|/)"
    r"|(^|/)develop\w*\.\w+$",
    re.IGNORECASE,
)
# Every project has these files, so a manual that names one is speaking of the reader's project.
_COMMON_FILE = re.compile(
    r"[^./]+$|(tests?/|src/)?(setup\.(py|cfg)|pyproject\.toml|tox\.ini|pytest\.ini|requirements[\w-]*\.txt|manifest\.in|pipfile|conftest\.py"
    r"|__\w+__\.py|\w*(make|docker|gem|rake|proc)file|(docker-)?compose\.ya?ml|[\w-]*[.-]lock(\.\w+)?|package\.json"
    r"|[\w.]*config\.\w+|\.[\w.-]+|pom\.xml|\w+\.gradle|cargo\.toml|go\.\w+|(index|main|app|mod|lib)\.\w+|readme\b.*)$",
    re.IGNORECASE,
)
_SERVED_AT_THE_ROOT = ("public", "static")
_SEVERAL_WORDS = re.compile(r"\w[_-]\w|[a-z][A-Z]")
_ANY_TARGET = "%"
_TEMPLATE_SUFFIXES = (".in", ".j2", ".jinja", ".tmpl", ".template", ".example", ".sample", ".dist")
_MODULE_FILES = (".py", ".pyi")
_ONLY_ILLUSTRATIVE = (Role.TEST, Role.EXAMPLE, Role.DATA)


class Suspect(NamedTuple):
    doc: str
    mention: Mention
    removals: Sequence[Removal]
    """The removals that may have made the mention stale."""
    owner: str = ""
    """For a symbol, the name before it in the mention."""
    needs_owner: bool = False
    """The removed symbol must have been a member of `owner`."""
    is_ambiguous: bool = False
    """The name may mean something else, so the mention counts only if it was written before the removal."""
    needs_successor: bool = False
    """The mention counts only if the symbol was renamed, which shows that the name was this repository's."""


def _last_part(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def possibly_removed(present: Present, defined: Collection[str], kind: str, name: str) -> list[str]:
    """The names to look up among the removals for one mention. `defined` has the names that code still defines."""
    if kind != SYMBOL:
        return [_last_part(name) if kind == PATH else name]
    parts, names = name.split("."), list[str]()
    for owner, part in pairwise(["", *parts]):
        if part not in defined:
            names += [part, *(part + suffix for suffix in _MODULE_FILES if owner)]
        elif owner in defined and present.has_lost_member(owner, part):
            names.append(part)
    return names


class Doc:
    def __init__(self, present: Present, path: str, removals: dict[str, list[Removal]]) -> None:
        self._present = present
        self._path = path
        self._removals = removals
        self._for_contributors = bool(_FOR_CONTRIBUTORS.search(path))
        self._folder = posixpath.dirname(path)
        self._is_about = cache(self._may_be_about)

    def suspects(self, mention: Mention) -> Iterator[Suspect]:
        judge = {PATH: self._paths, SYMBOL: self._symbols}.get(mention.kind, self._tasks)
        return (suspect for suspect in judge(mention) if suspect.removals)

    @cached_property
    def _examples_names(self) -> dict[str, str]:
        return examples_names(self._present.text(self._path))

    @cached_property
    def _modules_by_line(self) -> list[str]:
        return modules_by_line(self._present.text(self._path))

    def _is_in_foreign_section(self, mention: Mention) -> bool:
        """Whether a Sphinx directive says that the mention's section is about another package."""
        module, is_ours = self._modules_by_line[mention.line - 1], self._present.is_our_module
        return bool(module) and not is_ours(module) and not is_ours(mention.name)

    def _is_in_passing(self, mention: Mention) -> bool:
        """Whether a manual uses a bare name without ever presenting it as API. It may be a brand, or a variable."""
        name = mention.name
        if mention.setting == SPAN or self._for_contributors or "." in name or self._examples_names.get(name):
            return False
        if mention.setting == PROSE and name.islower():
            return False
        presented = rf"`[~.]*{name}[`(]|^[ \t#*-]*{name}(\(.*\))?$|\.\. [a-z]+:: {name}\b"
        return not re.search(presented, self._present.text(self._path), re.MULTILINE)

    def _is_foreign(self, name: str) -> bool:
        """Whether the doc's examples import the name from another package, or a manual's examples define it."""
        if module := self._examples_names.get(name):
            return not self._present.is_our_module(module)
        return module == "" and not self._for_contributors

    def _removed(self, name: str, *kinds: str) -> list[Removal]:
        return [removal for removal in self._removals.get(name, ()) if removal.kind in kinds]

    def _possible_paths(self, mention: Mention) -> set[str]:
        """The repository paths that a mentioned path may mean, from the doc's folder or from any folder above it."""
        name, folders = mention.name, [self._folder]
        while folders[-1] and not name.startswith("../"):
            folders.append(posixpath.dirname(folders[-1]))
        if mention.setting != LINK and name.startswith("/"):
            return set()
        return {posixpath.normpath(posixpath.join(folder, name.lstrip("/"))) for folder in folders}

    def _paths(self, mention: Mention) -> Iterator[Suspect]:
        present, name = self._present, mention.name.removeprefix("./").rstrip("/")
        removed = self._removed(_last_part(name), PATH, FOLDER)
        possible_paths = self._possible_paths(mention)
        if not removed or not possible_paths or any(map(present.has_path, possible_paths)):
            return
        exact = [removal for removal in removed if removal.path in possible_paths]
        if mention.setting == LINK:
            is_served = any(present.ending_in(folder + name) for folder in _SERVED_AT_THE_ROOT)
            if not (name.startswith("/") and is_served):
                yield Suspect(self._path, mention, exact)
            return
        if _COMMON_FILE.match(name) and not self._for_contributors:
            return
        # A manual names a package's files as they are installed.
        if not self._for_contributors and present.has_path(f"src/{name}"):
            return
        if any(present.ending_in(name + suffix) for suffix in _TEMPLATE_SUFFIXES):
            return
        if mention.setting == BLOCK:
            is_distinctive = is_compound(_last_part(name)) or (
                "/" in name and code_role(name) == Role.EXAMPLE
            )
            exact = [removal for removal in exact if is_distinctive or self._is_about(removal.path)]
        if present.ending_in(name):
            # The mention may be short for a path that exists.
            yield Suspect(self._path, mention, exact if "/" in name else [], is_ambiguous=True)
        elif exact:
            yield Suspect(self._path, mention, exact, is_ambiguous=not self._for_contributors)
        elif not (self._for_contributors or "." in _last_part(name) or mention.name.endswith("/")):
            return  # In a manual, `shop/auth` is an import or a URL.
        elif "/" in name or ("." in name and (self._for_contributors or _SEVERAL_WORDS.search(name))):
            longer = [removal for removal in removed if removal.path.endswith(f"/{name}")]
            relevant = [removal for removal in longer if self._is_about(removal.path)]
            yield Suspect(self._path, mention, relevant, is_ambiguous=True)

    def _imports(self, path: str) -> bool:
        """Whether the doc's examples import this file. Then it is part of the product, like a public `test_utils`."""
        module = path.removeprefix("src/").removesuffix(".py").replace("/", ".")
        return (
            "." in module and module in self._examples_names.values() and self._present.is_our_module(module)
        )

    def _may_be_about(self, path: str) -> bool:
        """Whether the doc may describe this file. A manual shares names with tests and samples by chance."""
        if self._for_contributors or code_role(path) not in _ONLY_ILLUSTRATIVE or self._imports(path):
            return True
        is_in_docs_folder = bool(self._folder) and path.startswith(f"{self._folder}/")
        return is_in_docs_folder and code_role(self._path) != Role.DOC

    def _symbols(self, mention: Mention) -> Iterator[Suspect]:
        present, parts, is_manual = self._present, mention.name.split("."), not self._for_contributors
        for position, name in enumerate(parts):
            owner = parts[position - 1] if position else ""
            if owner:
                yield from self._modules(mention, parts[: position + 1])
            if name not in self._removals:
                continue
            if present.defines_or_uses(name) and not (owner and present.has_lost_member(owner, name)):
                continue
            removed = [removal for removal in self._removed(name, SYMBOL) if self._is_about(removal.path)]
            stands_out = len(name) > 3 and (mention.setting == SPAN or name[0].isupper())
            if not removed or not (is_compound(name) or owner or stands_out):
                continue
            if self._is_foreign(name) or (self._examples_names.get(parts[0]) and self._is_foreign(parts[0])):
                continue
            if self._is_in_foreign_section(mention) or (not owner and self._became_a_module(name, removed)):
                continue
            suspect = Suspect(self._path, mention, removed, owner)
            if not self._still_exists(name, removed):
                is_ambiguous = not is_compound(name) or mention.setting == BLOCK or is_manual
                yield suspect._replace(
                    is_ambiguous=is_ambiguous, needs_successor=self._is_in_passing(mention)
                )
            elif owner and present.has_lost_member(owner, name):
                yield suspect._replace(needs_owner=True, is_ambiguous=is_manual)

    def _modules(self, mention: Mention, parts: list[str]) -> Iterator[Suspect]:
        tail = "/".join(parts)
        names = [tail, *(tail + suffix for suffix in _MODULE_FILES)]
        if any(map(self._present.ending_in, names)):
            return
        removed = [
            removal
            for name in names
            for removal in self._removed(name.rpartition("/")[2], PATH, FOLDER)
            if f"/{removal.path}".endswith(f"/{name}") and self._is_about(removal.path)
        ]
        if removed and not self._still_exists(parts[-1], removed):
            yield Suspect(self._path, mention, removed, is_ambiguous=not self._for_contributors)

    def _became_a_module(self, name: str, removed: Collection[Removal]) -> bool:
        """Whether a file now has the name. Commands and plug-ins are often loaded by file name alone."""
        old_paths = {removal.path for removal in removed}
        files = {name + posixpath.splitext(path)[1] for path in old_paths}
        return any(
            path not in old_paths and self._is_about(path)
            for file in files
            for path in self._present.ending_in(file)
        )

    def _still_exists(self, name: str, removed: Collection[Removal]) -> bool:
        roles = tuple({code_role(removal.path) for removal in removed})
        return self._present.defines_or_uses(name) or self._present.uses(name, roles)

    def _covers(self, task_file: str) -> bool:
        """Whether a Makefile or package.json is in or above the doc's folder, or in a folder that the doc names."""
        folder = posixpath.dirname(task_file)
        if not folder or f"{self._folder}/".startswith(f"{folder}/"):
            return True
        names_folder = rf"(?:\bcd |-C |--\w+[ =]|\s-w |`)[\w./@-]*\b{re.escape(posixpath.basename(folder))}\b"
        return bool(re.search(names_folder, self._present.text(self._path)))

    def _tasks(self, mention: Mention) -> Iterator[Suspect]:
        present, name = self._present, mention.name
        removed = [removal for removal in self._removed(name, mention.kind) if self._covers(removal.path)]
        remaining = (
            path
            for task in (name, _ANY_TARGET)
            for path in present.task_files(mention.kind, task)
            if path.endswith(".mk") or self._covers(path)
        )
        if not removed or any(remaining):
            return
        # yarn and pnpm also run a dependency's program by its name.
        if not (mention.kind == SCRIPT and f'"{name}":' in present.text(removed[0].path)):
            yield Suspect(self._path, mention, removed, is_ambiguous=not self._for_contributors)
