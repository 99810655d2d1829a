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
    found: Iterable[Captures], source: bytes, trivia: Trivia, definitions: Sequence[Definition]
) -> tuple[Import, ...]:
    """One import for each module of each statement, however many matches name its parts."""
    statements: dict[Node, list[Captures]] = {}
    for captures in found:
        statements.setdefault(captures["import"][0], []).append(captures)
    inline: dict[int, list[str]] | None = None
    imports = []
    for statement in sorted(statements, key=lambda node: node.start_byte):
        parts = statements[statement]
        line, end = first_line(statement), last_line(statement)
        if "use" in parts[0]:
            inline = _inline_modules(definitions) if inline is None else inline
            pairs = _used(parts[0], trivia, inline.get(line))
        else:
            pairs = _listed(parts, source)
        modules: dict[str, dict[str, None]] = {}
        for module, name in pairs:
            modules.setdefault(module, {})[name] = None
        imports += [
            Import(module, tuple(filter(None, names)), line, end)
            for module, names in modules.items()
            if module
        ]
    return tuple(imports)


def _listed(parts: list[Captures], source: bytes) -> Iterator[tuple[str, str]]:
    """Pairs of a module and a name taken from it, which is empty if none is."""
    names = [text_of(node, source) for captures in parts for node in captures.get("imported", ())]
    if any("default" in captures for captures in parts):
        names.insert(0, "default")
    written = {
        node: captures for captures in parts for node in captures.get("source", []) + captures.get("path", [])
    }
    for node, captures in written.items():
        module = text_of(node, source).strip("\"'`<> \t")
        cut = max(module.rfind("."), module.rfind("\\"))
        if "path" in captures and not names and cut > 0:
            yield module[:cut], module[cut + 1 :]
        elif "relative" in captures and not module.startswith("."):
            yield f"./{module}", ""
        else:
            yield from ((module, name) for name in names or [""])


def _used(captures: Captures, trivia: Trivia, around: list[str] | None) -> Iterator[tuple[str, str]]:
    """The same pairs for Rust, where `mod x;` counts as `use self::x`."""
    for path in _flatten(trivia.without_comments(*captures["use"][0].byte_range)):
        *module, name = _from_file(["self", *path] if "child" in captures else path, around)
        yield "::".join(module) or name, name if module and name != "self" else ""


def _flatten(tree: str) -> Iterator[list[str]]:
    """The paths of a Rust `use` tree: `a::{b, c::d}` holds `a::b` and `a::c::d`."""
    path: list[str] = []
    groups = [0]
    is_leaf = False
    for token in [*_USE_TOKEN.findall(tree.replace("r#", "")), ","]:
        if token == "{":
            groups.append(len(path))
            is_leaf = False
        elif token in ",}":
            if is_leaf and len(path) <= _MAX_USE_DEPTH:
                yield path.copy()
            if token == "}" and len(groups) > 1:
                groups.pop()
            del path[groups[-1] :]
            is_leaf = False
        elif len(token.split()) == 1:
            path.append(token)
            is_leaf = True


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
