"""Left behind: a module no longer offers a name that others still import from it."""

import re
from collections.abc import Iterator

from cadre.base.text.paths import shown
from cadre.features.review.change import Change
from cadre.features.review.dangling import dangling_uses
from cadre.features.review.finding import LEFT_BEHIND, Finding, Location
from cadre.graph.code_file import Binding
from cadre.graph.diffs.change import FileChange
from cadre.graph.symbols import Symbol
from cadre.graph.uses import by_name
from cadre.syntax.languages import family


def _names_no_longer_passed_on(change: Change, file: FileChange) -> set[str]:
    """The names that the old version imported and the new one does not, also those behind a star."""
    kept = {(imported.module, pair) for imported in file.new.parsed.imports for pair in imported.bound}
    names = set()
    for imported in file.old.parsed.imports:
        for local, name in (pair for pair in imported.bound if (imported.module, pair) not in kept):
            names.add(local)
            if local == "*":
                for path in change.earlier.modules.resolve(file.old.path, Binding(imported, name)):
                    starred = change.earlier.file(path)
                    names |= {
                        each.name for each in starred.definitions if not each.parent
                    } | starred.bindings.keys()
    now = change.graph.file(file.path)
    old_aliases = change.earlier.file(file.old.path).table
    names |= {old_aliases.name(row.token) for row in old_aliases.aliases() if row.first < 0}
    return {
        name
        for name in names - {"*", "default"}
        if name not in now.bindings and not now.table.declarations(name)
    }


def _dropped(change: Change, file: FileChange) -> Iterator[Finding]:
    for name in sorted(_names_no_longer_passed_on(change, file)):
        if change.graph.modules.exported((file.path,), name):
            continue
        meant = change.earlier.modules.exported((file.old.path,), name)
        for path, definition in meant.symbols[:1]:
            # If the definition itself is gone, the check for removed names tells of it.
            if any(kept.qualified == definition.qualified for kept in change.view.definitions(path)):
                places = change.in_order(dangling_uses(change, Symbol(path, definition), name, file.path))
                if places:
                    is_own = all(place.path == file.path for place in places)
                    verb = "imports" if is_own else "passes on"
                    message = f"{shown(file.path)} no longer {verb} `{name}`, which is still used here."
                    yield Finding(LEFT_BEHIND, message, places, cause=file.path)


def _made_private(change: Change, file: FileChange) -> Iterator[Finding]:
    """Only where a keyword exports a name. Elsewhere a private name is a new name, or a convention."""
    was_exported = {old.qualified for old in file.old.parsed.definitions if old.exported and not old.parent}
    was_exported -= {new.qualified for new in file.new.parsed.definitions if new.exported}
    # In Rust, the modules inside a module see its private names.
    inside = re.sub(r"(mod|lib|main)?\.rs$", "", file.path)
    for definition in change.view.definitions(file.path):
        if definition.qualified in was_exported and family(file.language) in ("typescript", "rust"):
            importers = [
                Location(use.site.path, use.site.line)
                for use in by_name(change.graph, Symbol(file.path, definition))[0]
                if use.kind == "import" and use.site.sure and use.site.path != file.path
                if not use.site.path.startswith(inside)
            ]
            if importers:
                message = (
                    f"{shown(file.path)} no longer exports `{definition.name}`, which is still imported here."
                )
                yield Finding(LEFT_BEHIND, message, change.in_order(importers), cause=file.path)


def removed_exports(change: Change) -> Iterator[Finding]:
    for file in change.files:
        if file.status == "changed" and file.removed and file.path in change.view.files:
            yield from _dropped(change, file)
            yield from _made_private(change, file)
