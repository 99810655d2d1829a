"""Left behind: a module no longer offers a name that others still import from it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from cadre.base.text.paths import shown
from cadre.base.text.patterns import lazy_pattern
from cadre.features.review.change import Change, Context
from cadre.features.review.dangling import dangling_uses
from cadre.features.review.finding import LEFT_BEHIND, Finding, Location
from cadre.features.review.located_mentions import mentions_by_module
from cadre.features.review.surviving_names import OFFERS_UNSEEN_NAMES
from cadre.graph.code_file import Binding
from cadre.graph.diffs.change import FileChange, Version
from cadre.graph.renames import WORD
from cadre.graph.symbols import Symbol
from cadre.graph.uses import by_name
from cadre.syntax.languages import family

_EXPORT_STATEMENT = lazy_pattern(
    r"\bexport\s+(?!default\b)(?:\w+\s+)*(?:\{[^}]*\}|\[[^\]]*\]|\*\s*[\w$]*|[\w$]+)"
)


def _names_no_longer_imported(change: Change, file: FileChange) -> set[str]:
    """The names that a file's old version imported or aliased and its new version lacks, also those behind a `*`."""
    kept = {(imported.module, pair) for imported in file.new.parsed.imports for pair in imported.bound}
    names = set()
    for imported in file.old.parsed.imports:
        for local, name in (pair for pair in imported.bound if (imported.module, pair) not in kept):
            names.add(local)
            # In Rust, `use state::Pane::*` takes the variants of one enum, and nothing else of that module.
            if local == "*" and not re.search(r"::[A-Z]\w*$", imported.module):
                for path in change.earlier.modules.resolve(file.old.path, Binding(imported, name)):
                    module = change.earlier.file(path)
                    names.update(module.bindings, (old.name for old in module.definitions if not old.parent))
    old_table, new = change.earlier.file(file.old.path).table, change.graph.file(file.path)
    names |= {old_table.name(row.token) for row in old_table.aliases() if row.first < 0}
    names -= {"*", "default"}
    return {name for name in names if name not in new.bindings and not new.table.declarations(name)}


def _dropped_it_too(change: Change, file: FileChange, user: str, name: str) -> bool:
    other = change.by_path.get(user)
    return other is not None and other is not file and name in _names_no_longer_imported(change, other)


def _dropped_imports(change: Change, file: FileChange) -> Iterator[Finding]:
    for name in sorted(_names_no_longer_imported(change, file)):
        if change.graph.modules.exported((file.path,), name):
            continue
        old_meaning = change.earlier.modules.exported((file.old.path,), name)
        for path, definition in old_meaning.symbols[:1]:
            # If the definition itself is gone, `removed_names` reports its uses.
            if any(kept.qualified == definition.qualified for kept in change.view.definitions(path)):
                uses = dangling_uses(change, Symbol(path, definition), name, file.path)
                # `unbound_names` reports the files that dropped their own import of the name.
                places = change.in_order(
                    use for use in uses if not _dropped_it_too(change, file, use.path, name)
                )
                if any(place.path != file.path for place in places):
                    message = f"{shown(file.path)} no longer passes on `{name}`, which is still used here."
                    yield Finding(LEFT_BEHIND, message, places, cause=file.path)


def _patched_imports(change: Change, file: FileChange) -> Iterator[Finding]:
    """Findings for the dropped imports that a test still replaces by their path, as in `patch("shop.rates.get")`."""
    for name in sorted(_names_no_longer_imported(change, file)) if file.language == "python" else ():
        strings = (
            found for found in mentions_by_module(change, file, name) if found.context is Context.STRING
        )
        if places := [mention.location for mention in strings]:
            message = f"{shown(file.path)} no longer imports `{name}`, which is still looked up in it here."
            yield Finding(LEFT_BEHIND, message, places, cause=file.path)


def _exported_names(version: Version) -> set[str]:
    """The names that a module of JavaScript exports, and a few other words of its export statements."""
    # After a syntax error, an export may seem to stand in a string or a comment.
    code = "\n".join(version.code_lines + re.findall(r"(?m)^export .*", version.plain))
    names = {own.name for own in version.parsed.definitions if own.exported and not own.parent}
    names.update(*map(WORD.findall, _EXPORT_STATEMENT.findall(code)))
    return names | ({"default"} if "export default" in code else set())


def _lost_exports(change: Change, file: FileChange) -> Iterator[Finding]:
    """Findings for the names that a module of JavaScript no longer exports, whether or not it still has them."""
    if family(file.language) != "typescript" or change.graph.file(file.path).is_embedding:
        return
    lost = _exported_names(file.old) - _exported_names(file.new)
    if not lost or OFFERS_UNSEEN_NAMES.search("\n".join(file.new.code_lines)):
        return
    places: dict[str, list[Location]] = defaultdict(list)
    for user in filter(change.is_kept_current, change.importers(file.path)):
        for imported in change.graph.file(user).imports:
            for name in lost.intersection(imported.names):
                if change.graph.modules.resolve(user, Binding(imported, name)) == (file.path,):
                    lines = range(imported.line, imported.end + 1)
                    line = next(
                        (line for line in lines if name in change.line(Location(user, line))), lines[0]
                    )
                    places[name].append(Location(user, line))
    for name in sorted(places):
        what = "has a default export" if name == "default" else f"exports `{name}`"
        message = f"{shown(file.path)} no longer {what}, which is still imported here."
        yield Finding(LEFT_BEHIND, message, change.in_order(places[name]), cause=file.path)


def _made_private(change: Change, file: FileChange) -> Iterator[Finding]:
    """Findings for the definitions that lost their `export` or `pub` keyword, and are still imported."""
    # In other languages a private name is a new name, or only a convention.
    if family(file.language) not in ("typescript", "rust"):
        return
    now_private = {old.qualified for old in file.old.parsed.definitions if old.exported and not old.parent}
    now_private -= {new.qualified for new in file.new.parsed.definitions if new.exported}
    # In Rust, the modules inside a module see its private names.
    module_prefix = re.sub(r"(mod|lib|main)?\.rs$", "", file.path)
    for definition in change.view.definitions(file.path):
        # In `export default memo(Cart)`, the definition is still exported, inside a wrapper.
        wrapped = rf"\bexport default [^;]*\(\s*{re.escape(definition.name)}\b"
        if definition.qualified in now_private and not re.search(wrapped, file.new.plain):
            uses, _ = by_name(change.graph, Symbol(file.path, definition))
            sites = [use.site for use in uses if use.kind == "import" and use.site.sure]
            places = [
                Location(site.path, site.line) for site in sites if not site.path.startswith(module_prefix)
            ]
            if places:
                message = (
                    f"{shown(file.path)} no longer exports `{definition.name}`, which is still imported here."
                )
                yield Finding(LEFT_BEHIND, message, change.in_order(places), cause=file.path)


def removed_exports(change: Change) -> Iterator[Finding]:
    for file in change.files:
        if file.status == "changed" and file.removed and file.path in change.view.files:
            yield from _dropped_imports(change, file)
            yield from _patched_imports(change, file)
            yield from _made_private(change, file)
            yield from _lost_exports(change, file)
