"""References that meant something before a change, and mean nothing after it."""

from collections.abc import Iterator

from cadre.base.model import Kind
from cadre.features.review.change import Change, line_before
from cadre.features.review.finding import Location
from cadre.graph.code_file import CodeFile
from cadre.graph.modules import Meaning
from cadre.graph.symbols import Symbol
from cadre.syntax import name_table as table
from cadre.syntax.languages import is_code
from cadre.syntax.name_table import Form

_MANY_FILES = 60
_MOST_FILES = 600


def _how_it_is_reached(file: CodeFile, token: int) -> tuple[int, str]:
    """Whether a name is bare, a member or a label, and the name of its receiver."""
    receiver = file.table.receivers[token]
    return file.table.roles[token] & (table.MEMBER | table.LABEL), file.table.name(
        receiver
    ) if receiver >= 0 else ""


def meanings_before(change: Change, file: CodeFile, token: int) -> list[Meaning]:
    """What a name meant on its line before the change, or on the lines that its line replaced."""
    earlier, changed = change.earlier, change.by_path.get(file.path)
    if changed is None:
        return [earlier.names.meaning(earlier.file(file.path), token)]
    if changed.status == "added":
        return []
    old = earlier.file(changed.old.path)
    return [
        earlier.names.meaning(old, old_token)
        for line in line_before(changed, file.table.line(token))
        for old_token in old.tokens_at(line, file.table.name(token))
        if _how_it_is_reached(old, old_token) == _how_it_is_reached(file, token)
    ]


def is_declared_locally(file: CodeFile, token: int) -> bool:
    """Whether a token declares its name, or is a bare name that a local variable explains."""
    names = file.table
    declarations = names.declarations(names.name(token))
    if names.roles[token] & (table.DEFINES | table.DECLARES) or any(
        row.token == token and row.form == Form.DEFINED for row in declarations
    ):
        return True
    is_bare = not names.roles[token] & (table.MEMBER | table.LABEL | table.IMPORTED)
    return is_bare and any(row.form == Form.LOCAL for row in names.visible(token, file.scoping.hoists))


def is_from_a_library(change: Change, file: CodeFile, name: str) -> bool:
    """Whether the file imports the name from outside the repository, where it did not import it from inside."""
    modules, changed = change.graph.modules, change.by_path.get(file.path)
    earlier_path = changed.old.path if changed else file.path
    return any(
        name in (local, binding.name)
        and not modules.resolve(file.path, binding)
        and not change.earlier.modules.resolve(earlier_path, binding)
        for local, bindings in file.bindings.items()
        for binding in bindings
    )


def is_unresolved(change: Change, file: CodeFile, token: int) -> bool:
    meant = change.graph.names.meaning(file, token)
    if meant.modules or (meant.symbols and not meant.is_open) or is_declared_locally(file, token):
        return False
    if file.table.roles[token] & (table.MEMBER | table.LABEL):
        holder = change.graph.names.value(file, file.table.receivers[token])
        # With an owner of another type, or of a type that is not known, it may be anything.
        return bool(holder.modules or (holder.symbols and holder.sure and not holder.is_open))
    return not meant.symbols and not is_from_a_library(change, file, file.table.name(token))


def _files_that_may_use(change: Change, name: str, path: str, owner: str) -> list[str]:
    """A common name is looked for only near its file, and beside the name of its type or module."""
    paths = {other for other in change.holders(name) if is_code(change.view.files[other].language)}
    if len(paths) > _MANY_FILES:
        folder, _, file_name = path.rpartition("/")
        module = folder.rpartition("/")[2] if file_name.startswith(("index.", "__init__.")) else file_name
        near = {other for other in paths if other.rpartition("/")[0] == folder}
        importers = {importer for importer, _ in change.view.edges_to([path])}
        paths &= (
            near
            | importers
            | change.holders(owner or module.partition(".")[0])
            | change.holders(folder.rpartition("/")[2] if not owner else "")
        )
    if len(paths) > _MOST_FILES:
        change.unfinished.append(
            f"Uses of `{name}` were looked for in {_MOST_FILES} of {len(paths):,} files."
        )
    return sorted(filter(change.is_kept_current, paths))[:_MOST_FILES]


def dangling_uses(change: Change, gone: Symbol, name: str, module: str = "") -> Iterator[Location]:
    """Where `name` meant this definition of the old version, and now means nothing.

    `module` is the file through which others reached it, if that is not its own.
    """
    path, definition = module or gone.path, gone.definition
    owner = definition.parent.rpartition(".")[2] if definition.kind in (Kind.METHOD, Kind.FIELD) else ""
    for file in map(change.graph.file, _files_that_may_use(change, name, path, owner)):
        for token in file.table.tokens_named(name):
            if definition.kind is Kind.FIELD and file.table.roles[token] & table.IMPORTED:
                continue  # No language imports a field.
            if is_unresolved(change, file, token) and any(
                not meant.is_open and meant.sure and gone in meant.symbols
                for meant in meanings_before(change, file, token)
            ):
                yield Location(file.path, file.table.line(token))
