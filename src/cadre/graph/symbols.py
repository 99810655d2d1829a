"""Finding definitions by the names that people give them.

A symbol is `send`, `Session.send` (also with `::` or `#`), `sessions.Session.send` with its module in front,
or any of these followed by `:LINE`, which picks one of several with the same name.
"""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import NamedTuple

from cadre.base import workers
from cadre.base.errors import CadreError
from cadre.base.model import Definition, Parsed, Role
from cadre.base.text import paths
from cadre.base.text.quoting import one_line
from cadre.graph.checkout import Checkout
from cadre.store.view import View
from cadre.syntax.languages import language_of

LARGEST_PARSE = 8 << 20
_LONGEST_SYMBOL = 500
_NEAR = 5
_AT_LINE = re.compile(r"(.*[^:]):([0-9]{1,9})")
_SEPARATOR = re.compile(r"\.prototype\.|::|->|(?<=\w)[#\\]")
_DECORATION = re.compile(r"\(\)$|^\(\*?(?=\w+\)\.)|\)(?=\.)")
_ROLE_ORDER = {Role.SOURCE: 0, Role.EXAMPLE: 2, Role.TEST: 2, Role.VENDORED: 3}


class Symbol(NamedTuple):
    path: str
    definition: Definition

    def __str__(self) -> str:
        return f"{self.definition.qualified} ({paths.shown(self.path)}:{self.definition.line})"


def _dotted(name: str) -> str:
    return _SEPARATOR.sub(".", _DECORATION.sub("", name.strip()))


def _wanted(symbol: str) -> tuple[str, int]:
    symbol = unicodedata.normalize("NFC", symbol.strip()[:_LONGEST_SYMBOL])
    return (found[1], int(found[2])) if (found := _AT_LINE.fullmatch(symbol)) else (symbol, 0)


def _in_module(path: str, module: str) -> bool:
    """Whether a dotted name can mean this file, or a package around it."""
    return f".{module}." in "." + path.rpartition(".")[0].replace("/", ".") + "."


def _is_named(found: Symbol, name: str) -> bool:
    own, wanted = _dotted(unicodedata.normalize("NFC", found.definition.qualified)), _dotted(name)
    if name == found.definition.name or f".{own}".endswith(f".{wanted}"):
        return True
    return wanted.endswith(f".{own}") and _in_module(found.path, wanted.removesuffix(f".{own}"))


def matching(candidates: Iterable[Symbol], symbol: str) -> list[Symbol]:
    """Those that the symbol can mean, with those first whose whole qualified name it is."""
    name, line = _wanted(symbol)
    found = [
        each
        for each in candidates
        if each.definition.name == symbol
        or (_is_named(each, name) and (not line or each.definition.start <= line <= each.definition.end))
    ]
    return sorted(found, key=lambda each: each.definition.qualified != _dotted(name))


def parse_in_worker(file: tuple[str, str]) -> Parsed:
    """Takes a path and its text. The grammars are imported only there."""
    from cadre.syntax.parse import parse

    return parse(*file)


def parsed(checkout: Checkout, path: str) -> Parsed:
    """The definitions and imports of a file as it is on disk, also of one that the index skipped."""
    source = checkout.source(path)
    committed = checkout.index.files.get(path)
    # Equal bytes need no `git status`.
    index = checkout.index if committed and committed.sha256 == source.sha256 else checkout.view
    if (info := index.files.get(path)) and not info.skip:
        if info.problem:
            checkout.warn(f"{paths.shown(path)} has no definitions: {info.problem}.")
        return Parsed(info.language, tuple(index.definitions(path)), tuple(index.imports(path)))
    if not language_of(path, source.text):
        return Parsed("")
    if len(source.data) > LARGEST_PARSE:
        raise CadreError(
            f"{paths.shown(path)} is over the {LARGEST_PARSE >> 20} MiB that are parsed. Search it, or read a range."
        )
    return workers.one(parse_in_worker, (path, source.text))


def everywhere(view: View, symbol: str) -> list[Symbol]:
    """Every definition that the symbol can mean, those in source files first."""
    name = _wanted(symbol)[0]
    parts = _dotted(name).split(".")
    names = {symbol, name, *(".".join(parts[start:]) for start in range(len(parts)))}
    names |= {unicodedata.normalize("NFD", each) for each in names}
    found = matching(map(Symbol._make, view.named(names)), symbol)
    return sorted(found, key=lambda each: _ROLE_ORDER.get(view.files[each.path].role, 1))


def near_names(symbol: str, names: Collection[str]) -> list[str]:
    """The names most like the symbol's last part: equal but for case and underscores, misspelt, or longer."""
    wanted = _dotted(_wanted(symbol)[0]).rpartition(".")[2].replace("_", "").lower()
    by_key: dict[str, list[str]] = {}
    for name in names:
        by_key.setdefault(name.replace("_", "").lower(), []).append(name)
    close = difflib.get_close_matches(wanted, by_key, n=_NEAR, cutoff=0.75 if len(wanted) > 4 else 0.65)
    longer = sorted(
        (key for key in by_key if len(wanted) > 2 and wanted in key), key=lambda key: (len(key), key)
    )
    return [name for key in dict.fromkeys(close + longer[:_NEAR]) for name in sorted(by_key[key])][:_NEAR]


def _near(candidates: Iterable[Symbol], symbol: str, names: list[str]) -> list[Symbol]:
    def distance(each: Symbol) -> tuple[int, float]:
        likeness = difflib.SequenceMatcher(None, symbol, each.definition.qualified).quick_ratio()
        return names.index(each.definition.name), -likeness

    return sorted((each for each in candidates if each.definition.name in names), key=distance)[:_NEAR]


def near_everywhere(view: View, symbol: str) -> list[Symbol]:
    names = near_names(symbol, view.names())
    return _near(map(Symbol._make, view.named(names)), symbol, names)


def no_such_symbol(checkout: Checkout, symbol: str, path: str, in_file: list[Symbol]) -> CadreError:
    """Says what comes near, and which other file has the symbol."""
    message = f"No symbol {one_line(symbol, 80)!r} in {paths.shown(path) or 'the repository'}."
    if path:
        near = _near(in_file, symbol, near_names(symbol, {each.definition.name for each in in_file}))
        listed = [f"{each.definition.qualified} (line {each.definition.line})" for each in near]
    else:
        listed = list(map(str, near_everywhere(checkout.view, symbol)))
    if listed:
        message += f" Near matches: {', '.join(listed)}."
    if path and (elsewhere := everywhere(checkout.view, symbol)):
        return CadreError(f"{message} Defined elsewhere: {', '.join(map(str, elsewhere[:3]))}.")
    return CadreError(message if listed else f"{message} Search for it as text.")


def find(checkout: Checkout, symbol: str, path: str = "") -> list[Symbol]:
    """Every definition that the symbol can mean, in one file or in all. A miss raises, with near matches."""
    in_file = [Symbol(path, each) for each in parsed(checkout, path).definitions] if path else []
    if found := matching(in_file, symbol) if path else everywhere(checkout.view, symbol):
        return found
    raise no_such_symbol(checkout, symbol, path, in_file)


def find_one(checkout: Checkout, symbol: str, path: str = "") -> Symbol:
    """The one definition meant. If there are several, the error names them."""
    found = find(checkout, symbol, path)
    if len(found) > 1:
        listed = ", ".join(map(str, found[:_NEAR])) + (", …" if len(found) > _NEAR else "")
        raise CadreError(
            f"{one_line(symbol, 80)!r} can mean {len(found)} definitions: {listed}. "
            "Name the file, qualify the name, or add :LINE."
        )
    return found[0]
