"""Turns the matches of a language's query into imports."""

import re
from collections.abc import Iterable, Iterator, Sequence

from cadre.model import Definition, Import, Kind
from cadre.syntax.grammar import Captures, first_line, last_line, text_of
from cadre.syntax.trivia import Trivia

_USE_TOKEN = re.compile(r"\bas\s+\w+|[{},*]|\w+")
_MAX_USE_DEPTH = 32


def build_imports(
    found: Iterable[Captures], source: bytes, trivia: Trivia, definitions: Sequence[Definition]
) -> tuple[Import, ...]:
    """One import for each module of each statement, however many matches name its parts."""
    taken: dict[tuple[int, int, str], dict[str, None]] = {}
    inline = _inline_modules(definitions)
    for captures in found:
        statement = captures["import"][0]
        line, end = first_line(statement), last_line(statement)
        if "use" in captures:
            tree = captures["use"][0]
            paths = _flatten(trivia.without_comments(tree.start_byte, tree.end_byte))
            for path in paths:
                *module, name = _from_file(["self", *path] if "child" in captures else path, inline.get(line))
                names = taken.setdefault((line, end, "::".join(module) or name), {})
                if module and name != "self":
                    names[name] = None
        else:
            written, listed = _plain(captures, source)
            taken.setdefault((line, end, written), {}).update(dict.fromkeys(listed))
    ordered = sorted(taken.items(), key=lambda item: item[0][0])
    return tuple(Import(module, tuple(names), line, end) for (line, end, module), names in ordered if module)


def _plain(captures: Captures, source: bytes) -> tuple[str, list[str]]:
    module = text_of((captures.get("source") or captures["path"])[0], source).strip("\"'`<> \t")
    names = [text_of(node, source) for node in captures.get("imported", ())]
    if "default" in captures:
        return module, ["default"]
    if "relative" in captures and not module.startswith("."):
        return f"./{module}", names
    cut = max(module.rfind("."), module.rfind("\\"))
    if "path" in captures and not names and cut > 0:
        return module[:cut], [module[cut + 1 :]]
    return module, names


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
