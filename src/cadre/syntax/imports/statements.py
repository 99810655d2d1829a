"""Turns the matches of a language's query into imports."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tree_sitter import Node

from cadre.base.model import Definition, Import, Kind
from cadre.syntax.grammar import Captures, first_line, last_line, text_of
from cadre.syntax.trivia import Trivia

_USE_TOKEN = re.compile(r"\bas\s+\w+|[{},*]|\w+")
_MAX_USE_DEPTH = 32


def build_imports(
    matches: Iterable[Captures], source: bytes, trivia: Trivia, definitions: Sequence[Definition]
) -> tuple[Import, ...]:
    """One import for each module of each statement, however many matches name its parts."""
    statements: dict[Node, list[Captures]] = {}
    for captures in matches:
        statements.setdefault(captures["import"][0], []).append(captures)
    inline: dict[int, list[str]] | None = None
    imports = []
    for statement in sorted(statements, key=lambda node: node.start_byte):
        parts = statements[statement]
        line, end = first_line(statement), last_line(statement)
        if "use" in parts[0]:
            inline = _inline_modules(definitions) if inline is None else inline
            pairs = _rust_imports(parts[0], trivia, inline.get(line))
        else:
            pairs = _captured_imports(parts, source)
        modules: dict[str, dict[tuple[str, str], None]] = {}
        for module, name, local in pairs:
            modules.setdefault(module, {})[local, name] = None
        for module, bound in modules.items() if "" not in modules else ():
            names = tuple(dict.fromkeys(name for _, name in bound if name))
            imports.append(Import(module, names, line, end, tuple(pair for pair in bound if pair[0])))
    return tuple(imports)


def _captured_imports(parts: list[Captures], source: bytes) -> Iterator[tuple[str, str, str]]:
    """For each thing imported: its module, its name there (empty for the module itself), and its local name."""

    def text(captures: Captures, label: str) -> str:
        return text_of(captures[label][0], source) if label in captures else ""

    taken = [("default", text(part, "default")) for part in parts if "default" in part]
    taken += [(name, text(part, "as") or name) for part in parts if (name := text(part, "imported"))]
    whole = [("", text(part, "whole")) for part in parts if "whole" in part and "source" not in part]
    for part in (part for part in parts if "source" in part or "path" in part):
        module = (text(part, "source") or text(part, "path")).strip("\"'`<> \t")
        cut = max(module.rfind("."), module.rfind("\\"))
        if "path" in part and not taken and cut > 0:
            yield module[:cut], module[cut + 1 :], text(part, "as") or module[cut + 1 :]
        elif "relative" in part and not module.startswith("."):
            yield f"./{module}", "", ""
        else:
            local = text(part, "whole")
            if not local and "own_name" in part:
                local = re.sub(r"/v\d+$", "", module).rpartition("/")[2].partition(".")[0]
            yield from ((module, *pair) for pair in taken + whole or [("", local)])


def _rust_imports(
    captures: Captures, trivia: Trivia, around: list[str] | None
) -> Iterator[tuple[str, str, str]]:
    """Like `_captured_imports`, for a Rust `use` tree. `mod x;` counts as `use self::x`."""
    for path, alias in _flatten(trivia.without_comments(*captures["use"][0].byte_range)):
        *module, name = _from_file(["self", *path] if "child" in captures else path, around)
        local = alias or (module[-1] if module and name == "self" else name)
        yield "::".join(module) or name, name if module and name != "self" else "", local


def _flatten(tree: str) -> Iterator[tuple[list[str], str]]:
    """The paths of a Rust `use` tree, each with its alias: `a::{b, c::d}` holds `a::b` and `a::c::d`."""
    path: list[str] = []
    groups, alias = [0], ""
    is_leaf = False
    for token in [*_USE_TOKEN.findall(tree.replace("r#", "")), ","]:
        if token == "{":
            groups.append(len(path))
            is_leaf = False
        elif token in ",}":
            if is_leaf and len(path) <= _MAX_USE_DEPTH:
                yield path.copy(), alias
            if token == "}" and len(groups) > 1:
                groups.pop()
            del path[groups[-1] :]
            is_leaf, alias = False, ""
        elif len(token.split()) == 1:
            path.append(token)
            is_leaf = True
        else:
            alias = token.split()[1]


def _inline_modules(definitions: Sequence[Definition]) -> dict[int, list[str]]:
    """For each line inside `mod name { … }`, the names of the modules around it."""
    around: dict[int, list[str]] = {}
    for definition in definitions:
        if definition.kind is Kind.MODULE:
            inside = range(definition.line + 1, definition.end + 1)
            around.update(dict.fromkeys(inside, definition.qualified.split(".")))
    return around


def _from_file(path: list[str], around: list[str] | None) -> list[str]:
    """A path written in an inline module, as seen from the file: in `mod tests`, `super` is the file."""
    if not around or path[0] not in ("self", "super"):
        return path
    depth = len(around)
    rest = path[1:] if path[0] == "self" else path
    while depth and rest[:1] == ["super"]:
        depth, rest = depth - 1, rest[1:]
    return rest if rest[:1] == ["super"] else ["self", *around[:depth], *rest]
