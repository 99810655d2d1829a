"""The modes that show named definitions: symbol and explain."""

from collections.abc import Sequence
from itertools import chain

from cadre.base.errors import UsageError
from cadre.base.model import Definition, Kind, Role
from cadre.base.reply import Block
from cadre.base.text import paths
from cadre.base.text.calls import advice
from cadre.base.text.quoting import fenced, one_line
from cadre.features.read.file_map import importer_blocks
from cadre.features.read.lines import excerpt
from cadre.features.read.outline import outline_rows
from cadre.features.read.request import OpenFile, Reading
from cadre.graph import uses
from cadre.graph.symbols import Symbol

_MOST_FILES = 60
_MOST_WITH_USAGE = 5
_MOST_SITES = 12
_CALLED_KINDS = (Kind.FUNCTION, Kind.METHOD, Kind.CLASS, Kind.MACRO, Kind.TEST)


def _heading(definition: Definition) -> str:
    return f"{definition.kind} {definition.qualified}, lines {definition.start}-{definition.end}"


def _body_block(file: OpenFile, definition: Definition) -> Block:
    """A definition's source. Over budget, a class falls back to its outline, while a function is cut."""
    block = excerpt(file, _heading(definition), definition.start, definition.end)
    members = [inner for inner in file.parsed.definitions if definition.line <= inner.line <= definition.end]
    if len(members) > 3 and definition.kind not in (Kind.FUNCTION, Kind.METHOD):
        note = f"{_heading(definition)}, is over budget. Its outline; read a member with {advice('symbol=NAME')}:"
        rows = "\n".join([note, *(row.text for row in outline_rows(members))])
        rest = f"[cut; the rest: mode=range startLine={definition.start} endLine={definition.end}]"
        return Block((block.renderings[0], rows), rest=lambda kept: rest)
    return block


def _require_symbol(file: OpenFile, mode: str) -> None:
    if not file.request.symbols:
        top_level = (definition.qualified for definition in file.parsed.definitions if not definition.parent)
        hint = f" This file defines {names}" if (names := one_line(", ".join(top_level))) else ""
        raise UsageError(advice(f"mode={mode} needs a symbol.") + hint)


def _outermost(definitions: Sequence[Definition]) -> list[Definition]:
    """The definitions that lie inside none of the others, in their given order."""
    outermost, last_line = set(), 0
    for definition in sorted(definitions, key=lambda definition: (definition.start, -definition.end)):
        if definition.end > last_line:
            outermost.add(definition)
            last_line = definition.end
    return [definition for definition in definitions if definition in outermost]


def bodies(file: OpenFile) -> Reading:
    _require_symbol(file, "symbol")
    definitions, notes = file.selected
    blocks = [_body_block(file, definition) for definition in _outermost(definitions)]
    usage = _usage_blocks(file, definitions, with_callees=False) if file.request.context else []
    return Reading("symbol", [Block((file.title("symbol"),), priority=2), *notes, *blocks, *chain(*usage)])


def _explanation_block(file: OpenFile, definition: Definition) -> Block:
    signature = "\n".join([*definition.decorators, definition.signature or definition.qualified])
    short = f"{_heading(definition)}\n{fenced(signature)}"
    if not definition.comment:
        return Block((short,), priority=0.5)
    comment = "\n".join(f"> {line}".rstrip() for line in definition.comment.split("\n"))
    cut = advice("\n[the comment goes on: mode=symbol]") if definition.comment.endswith("…") else ""
    without_comment = f"{short}\n[its comment: {advice('mode=symbol')}]"
    return Block((f"{short}\n{comment}{cut}", without_comment), priority=0.5)


def explain(file: OpenFile) -> Reading:
    _require_symbol(file, "explain")
    definitions, notes = file.selected
    usage = iter(_usage_blocks(file, definitions, with_callees=True))
    blocks = [Block((file.title("explain"),), priority=2), *notes]
    for definition in definitions:
        blocks += [_explanation_block(file, definition), *next(usage, ())]
    return Reading("explain", blocks)


def _sites_block(file: OpenFile, title: str, sites: Sequence[uses.Site], unread: int, action: str) -> Block:
    """Lists the sites by file. `action` names the `smart_code` action that lists those left out."""

    def rendering(limit: int) -> str:
        by_path: dict[str, list[str]] = {}
        for path, line, definition, sure in sites[:limit]:
            scope = definition.qualified if definition else "top level"
            by_path.setdefault(path, []).append(f"{scope}:{line}{'' if sure else '?'}")
        legend = " (? is uncertain)" if any(not site.sure for site in sites[:limit]) else ""
        rows = [f"{title}{legend}:" + ("" if sites or unread else " none found")]
        rows += [f" {file.workspace.label(path)} {', '.join(places)}" for path, places in by_path.items()]
        omitted = [f"{len(sites) - limit:,} more"] if len(sites) > limit else []
        omitted += [f"{unread:,} files not read"] if unread else []
        if omitted:
            rows.append(advice(f" [{' and '.join(omitted)}: smart_code action={action}]"))
        return "\n".join(rows)

    return Block((rendering(_MOST_SITES), rendering(3)), priority=-1)


def _usage_blocks(file: OpenFile, definitions: Sequence[Definition], with_callees: bool) -> list[list[Block]]:
    """For each of the first few definitions, the blocks that list its users, its tests and its callees."""
    workspace = file.workspace
    info = workspace.view.files.get(file.path)
    if info is None or info.skip:
        return [[Block((f"[{paths.shown(file.path)} is not indexed, so its callers are unknown]",))]]
    groups = []
    has_tests = False
    for definition in definitions[:_MOST_WITH_USAGE]:
        target, is_callable = Symbol(file.path, definition), definition.kind in _CALLED_KINDS
        find_sites = uses.callers if is_callable else uses.references
        title, action = ("Callers", "callers") if is_callable else ("Uses", "references")
        sites, unread, _ = find_sites(workspace.graph, target, _MOST_FILES)
        tests = [site for site in sites if workspace.view.files[site.path].role is Role.TEST]
        others = [site for site in sites if workspace.view.files[site.path].role is not Role.TEST]
        of_name = f" of {definition.qualified}" if len(definitions) > 1 else ""
        blocks = [_sites_block(file, title + of_name, others, unread, action)]
        if tests:
            has_tests = True
            blocks.append(_sites_block(file, f"Tests{of_name}", tests, 0, f"{action} includeTests=true"))
        if with_callees and is_callable:
            callees = uses.callees(workspace.graph, target).sites
            blocks.append(_sites_block(file, f"Callees{of_name}", callees, 0, "callees"))
        groups.append(blocks)
    if len(definitions) > _MOST_WITH_USAGE:
        groups[-1].append(Block((f"[callers are listed for the first {_MOST_WITH_USAGE} definitions only]",)))
    if not has_tests:
        groups[-1] += importer_blocks(file, tests=True)
    return groups
