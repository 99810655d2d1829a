"""The map mode: a file's imports, its exports, and the files that import it."""

from cadre.base.model import Kind, Role
from cadre.base.reply import Block
from cadre.base.text.calls import advice
from cadre.base.text.quoting import one_line
from cadre.features.read.outline import outline_rows, paged_block
from cadre.features.read.request import OpenFile, Reading


def _path_list(
    file: OpenFile, title: str, paths: list[str], limits: tuple[int, ...], hint: str
) -> list[Block]:
    """A block with one rendering for each of `limits`, or no block if there are no paths."""
    renderings = (
        f"{title}: {', '.join(map(file.workspace.label, paths[:limit]))}"
        + (f" [{len(paths) - limit:,} more: {hint}]" if len(paths) > limit else "")
        for limit in limits
    )
    return [Block(tuple(renderings), priority=-1)] if paths else []


def importer_blocks(file: OpenFile, tests: bool) -> list[Block]:
    view = file.workspace.view
    paths = [path for path, _ in view.edges_to([file.path]) if (view.files[path].role is Role.TEST) == tests]
    title = "Tests that import it" if tests else "Imported by"
    return _path_list(file, title, paths, (12, 3), advice("smart_code action=impact"))


def all_importer_blocks(file: OpenFile) -> list[Block]:
    return importer_blocks(file, tests=False) + importer_blocks(file, tests=True)


def _imports_block(file: OpenFile) -> Block:
    by_module: dict[str, list[str]] = {}
    for imported in file.parsed.imports:
        by_module.setdefault(one_line(imported.module), []).extend(imported.names)
    if not by_module:
        return Block(("Imports: none",))
    full = (
        module + (f" ({', '.join(dict.fromkeys(names))})" if names else "")
        for module, names in by_module.items()
    )
    modules_only = f"Imports, without their names: {', '.join(by_module)}"
    count_only = advice(f"[{len(by_module):,} imports left out: raise maxTokens]")
    return Block((f"Imports: {', '.join(full)}", modules_only, count_only), reserved=True)


def imports_and_exports(file: OpenFile) -> Reading:
    first, last = file.span
    definitions = file.parsed.definitions
    owner_names = {definition.qualified for definition in definitions if definition.kind is not Kind.MODULE}
    exported = [
        definition
        for definition in definitions
        if definition.exported
        and definition.kind is not Kind.IMPL
        and definition.parent not in owner_names
        and first <= definition.line <= last
    ]
    imported = [path for _, path in file.workspace.view.edges_from([file.path])]
    blocks = [
        Block((file.title("map"),), priority=2),
        _imports_block(file),
        *_path_list(file, "Their files", imported, (len(imported), 3), advice("raise maxTokens")),
        paged_block("Exports:", outline_rows(exported), "map") if exported else Block(("Exports: none",)),
        *all_importer_blocks(file),
    ]
    return Reading("map", blocks)
