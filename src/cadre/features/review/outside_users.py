"""Judges whether something may be used by code that cf has not read: a framework, another project or an unread file."""

import re
from collections.abc import Collection
from posixpath import basename, dirname, join

from cadre.base.model import Kind, Role, Skip
from cadre.base.text.patterns import lazy_pattern
from cadre.features.review.change import Change
from cadre.features.review.packages import folders_above, nearest_manifest
from cadre.features.review.surviving_names import OFFERS_UNSEEN_NAMES, is_searched_unread
from cadre.git import worktree
from cadre.graph.code_file import OWNER_KINDS
from cadre.graph.symbols import Symbol
from cadre.syntax.languages import STYLESHEETS, family, language_of
from cadre.syntax.manifests import read_manifest, strings
from cadre.syntax.scoping import is_distinctive

# Any other decorator, annotation or attribute may hand its definition to a framework.
_REGISTERS_NOTHING = lazy_pattern(
    r"@(\w+\.)?(staticmethod|classmethod|(cached_)?property|dataclass|(lru_)?cache|(async)?contextmanager)\b"
    r"|#\[(derive|inline|must_use|serde)\b"
)
# Test runners and web frameworks find these definitions by a convention of naming.
_FOUND_BY_ITS_NAME = lazy_pattern(
    r"(?i)^(test|pytest_|setup|teardown)|(?-i:(Tests?|Command|Controller|Dashboard|Decorator|Factory|Helper|Job"
    r"|Impl|Listener|Observer|Policy|Resource|Serializer|Validator)$)"
)
_LOADED_BY_ITS_PATH = lazy_pattern(
    r"""(?x) (^|/)(pages|routes|params)/.*\.([jt]sx?|vue|svelte|astro)$
    | (^|/)(page|layout|route|middleware|instrumentation|mdx-components)\.[jt]sx?$
    | (^|/)(magefile|noxfile|conf|conftest)\.\w+$ | \.(conf|config|d)\.\w+$ | (^|/)\d{6}[^/]*$
    """
)
_SETTINGS_OF_DJANGO = lazy_pattern(r"(^|/)settings(/\w+|_\w+)?\.py$")
_LOOKS_UP_BY_NAME = lazy_pattern(
    r"""(?sx) globals\(\) | __subclasses__ | getattr\([^,()]+,\ *[^"'\s]
    | send\(:?"[^"]*\#\{ | constantize | const_get | new\ \$ | ->\{?\$\w+\}?\( | call_user_func
    | import\ \*\ as\ (\w+)\ .*\b\1\[
    """
)
# Java's serialization calls these methods, though they are private.
_SERIALIZES = lazy_pattern(r"(read|write)(Object|Replace|Resolve)")
_OF_AN_APPLICATION = lazy_pattern(
    r"(^|/)(Dockerfile[\w.-]*|(docker-)?compose\.ya?ml|Procfile|manage\.py|artisan|config\.ru)$"
)
_FIELDS_OF_A_LIBRARY = ("exports", "files", "module", "types", "typings")
_NOT_TO_BE_READ = (Skip.EXCLUDED, Skip.UNCOMMITTED, Skip.MISSING_BLOB, Skip.UNREADABLE)


def _is_go_for_its_own_module(change: Change, path: str) -> bool:
    """Whether a file of Go is internal, or belongs to a module that is a program and offers no package at its root."""

    def is_main(other: str) -> bool:
        return bool(re.search(r"(?m)^package main\b", change.text(other)))

    if "/internal/" in f"/{path}" or is_main(path):
        return True
    root = dirname(nearest_manifest(change, path, "go.mod"))
    sources = [other for other, info in change.view.files.items() if info.language == "go"]
    sources = [other for other in sources if change.role(other) is Role.SOURCE]
    at_root = [other for other in sources if dirname(other) == root]
    has_commands = any(other.startswith(join(root, "cmd/")) for other in sources)
    return any(map(is_main, at_root)) if at_root else has_commands


def _may_be_offered_by_its_package(change: Change, path: str) -> bool:
    """Whether the `package.json` above a file is that of a library, whose entries may pass on all of the file."""
    if not (manifest_path := nearest_manifest(change, path, "package.json")):
        return True
    manifest = read_manifest(manifest_path, change.text(manifest_path))
    entries = " ".join(strings([manifest.get(field) for field in _FIELDS_OF_A_LIBRARY]))
    if manifest and (manifest.get("private") is True or not entries):
        return False
    stem = basename(path).partition(".")[0]
    is_an_entry = stem == "index" or stem in entries or "*" in entries or "exports" not in manifest
    return is_an_entry or any(
        OFFERS_UNSEEN_NAMES.search(change.text(importer)) for importer in change.importers(path)
    )


def _is_in_an_application(change: Change, path: str) -> bool:
    """Whether a folder above a file has what it takes to be deployed or installed as a command, and is no gem."""
    folders = set(folders_above(path))
    beside = [other for other in change.view.files if dirname(other) in folders]
    project = nearest_manifest(change, path, "pyproject.toml") if path.endswith(".py") else ""
    is_a_command = project and re.search(r"(?m)^\[(project|tool\.poetry)\.scripts\]", change.text(project))
    is_a_gem = any(other.endswith(".gemspec") for other in beside)
    return bool(is_a_command) or (any(map(_OF_AN_APPLICATION.search, beside)) and not is_a_gem)


def may_be_imported_by_other_projects(change: Change, path: str) -> bool:
    """Whether other projects may use what a file exports. They may, unless something shows that they cannot."""
    if change.role(path) is Role.TEST:
        return False
    match "typescript" if path.endswith(STYLESHEETS) else family(change.view.files[path].language):
        case "go":
            return not _is_go_for_its_own_module(change, path)
        case "typescript":
            return _may_be_offered_by_its_package(change, path)
        case "rust":
            return True  # The compiler itself names what a program does not use.
        case _:
            return not _is_in_an_application(change, path)


def _has_a_base_from_a_library(change: Change, symbol: Symbol) -> bool:
    """Whether a method's type extends one that is not in the repository, which may call the method."""
    names, modules = change.graph.names, change.graph.modules
    return any(
        not names.meaning(modules.file(ancestor.path), token).symbols
        for owner in modules.parents(symbol)
        for ancestor in names.ancestors(owner)
        for token in names.base_tokens(ancestor)
    )


def is_loaded_by_its_path(path: str) -> bool:
    """Whether a tool or a framework finds a file, and what it exports, by the file's name or folder."""
    return bool(_LOADED_BY_ITS_PATH.search(path))


def _may_be_a_hook(change: Change, symbol: Symbol) -> bool:
    """Whether a library may call a method, through an interface, a base class or an object of options."""
    method, file = symbol.definition, change.graph.file(symbol.path)
    if file.scoping.members_elsewhere:
        return method.exported  # In Go, a type has a library's interface without saying so.
    if not any(owner.kind in OWNER_KINDS for owner in file.owners(method)):
        return True
    body = "\n".join(change.code_lines(file.path)[method.line - 1 : method.end])
    is_open_to_its_base = method.exported or (
        file.family == "typescript" and not re.search(r"\bprivate |#", method.signature)
    )
    return bool(re.search(r"\b(super|override|parent::)", body) or _SERIALIZES.match(method.name)) or (
        is_open_to_its_base
        and (not is_distinctive(method.name) or _has_a_base_from_a_library(change, symbol))
    )


def may_be_used_by_a_framework(change: Change, symbol: Symbol) -> bool:
    path, definition = symbol
    if not all(map(_REGISTERS_NOTHING.match, definition.decorators)) or definition.comment.startswith(
        "export "
    ):
        return True
    if definition.exported and is_loaded_by_its_path(path):
        return True
    if definition.name.isupper() and _SETTINGS_OF_DJANGO.search(path):
        return True
    is_found_by_name = change.role(path) is Role.TEST or (
        definition.kind is Kind.CLASS and change.graph.file(path).family in ("java", "php", "ruby")
    )
    if is_found_by_name and _FOUND_BY_ITS_NAME.search(definition.name):
        return True
    return definition.kind is Kind.METHOD and _may_be_a_hook(change, symbol)


def looks_up_by_name(text: str) -> bool:
    """Whether code reaches definitions by names that it puts together, or by listing them."""
    return bool(_LOOKS_UP_BY_NAME.search(text))


def may_be_named_in_an_unread_file(change: Change, spellings: Collection[str], language: str = "") -> bool:
    """Whether a generated or large file has one of these words, or some code of the language cannot be searched."""
    files = change.view.files.values()
    if language and language in (
        family(language_of(info.path)) for info in files if info.skip in _NOT_TO_BE_READ
    ):
        return True
    unread = [info.path for info in files if is_searched_unread(info.path, info.skip)]
    return worktree.any_has_a_word(change.workspace.repo, unread, spellings)
