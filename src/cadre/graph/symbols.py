"""Finding definitions by the names that people give them.

A symbol is `send`, `Session.send` (also with `::` or `#`), `sessions.Session.send` with its module in front,
or any of these followed by `:LINE`, which picks one of several with the same name.
"""

import difflib
import unicodedata
from collections.abc import Collection, Iterable
from typing import NamedTuple

from cadre.base import workers
from cadre.base.errors import CadreError
from cadre.base.model import Definition, Parsed, Role
from cadre.base.text import paths
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.quoting import one_line
from cadre.graph.checkout import Checkout
from cadre.store.view import View
from cadre.syntax.languages import language_of

LARGEST_PARSE = 8 << 20
_LONGEST_SYMBOL = 500
_LISTED = 5
_AT_LINE = lazy_pattern(r"(.*[^:]):([0-9]{1,9})")
_SEPARATOR = lazy_pattern(r"\.prototype\.|::|->|(?<=\w)[#\\]")
_DECORATION = lazy_pattern(r"\(\)$|^\(\*?(?=\w+\)\.)|\)(?=\.)")
_ROLE_ORDER = {Role.SOURCE: 0, Role.EXAMPLE: 2, Role.TEST: 2, Role.VENDORED: 3}


class Symbol(NamedTuple):
    path: str
    definition: Definition

    def __str__(self) -> str:
        return f"{self.definition.qualified} ({paths.shown(self.path)}:{self.definition.line})"


def _dotted(name: str) -> str:
    return _SEPARATOR.sub(".", _DECORATION.sub("", name.strip()))


def _name_and_line(symbol: str) -> tuple[str, int]:
    symbol = unicodedata.normalize("NFC", symbol.strip()[:_LONGEST_SYMBOL])
    return (match[1], int(match[2])) if (match := _AT_LINE.fullmatch(symbol)) else (symbol, 0)


def _in_module(path: str, module: str) -> bool:
    """Whether a dotted name can mean this file, or a package around it."""
    return f".{module}." in "." + path.rpartition(".")[0].replace("/", ".") + "."


def _is_named(candidate: Symbol, name: str) -> bool:
    qualified, wanted = _dotted(unicodedata.normalize("NFC", candidate.definition.qualified)), _dotted(name)
    if name == candidate.definition.name or f".{qualified}".endswith(f".{wanted}"):
        return True
    return wanted.endswith(f".{qualified}") and _in_module(
        candidate.path, wanted.removesuffix(f".{qualified}")
    )


def matching(candidates: Iterable[Symbol], symbol: str) -> list[Symbol]:
    """The candidates that a symbol can mean. Those whose whole qualified name it gives come first."""
    name, line = _name_and_line(symbol)
    matches = [
        match
        for match in candidates
        if match.definition.name == symbol
        or ((not line or match.definition.start <= line <= match.definition.end) and _is_named(match, name))
    ]
    return sorted(matches, key=lambda match: match.definition.qualified != _dotted(name))


def parse_in_worker(file: tuple[str, str]) -> Parsed:
    """Parses a (path, text) pair. Only a worker may call this, because it imports the grammars."""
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
    return workers.run_one(parse_in_worker, (path, source.text))


def everywhere(view: View, symbol: str) -> list[Symbol]:
    """Every definition that the symbol can mean, those in source files first."""
    name = _name_and_line(symbol)[0]
    parts = _dotted(name).split(".")
    names = {symbol, name, *(".".join(parts[start:]) for start in range(len(parts)))}
    names |= {unicodedata.normalize("NFD", spelled) for spelled in names}
    matches = matching(map(Symbol._make, view.named(names)), symbol)
    return sorted(matches, key=lambda match: _ROLE_ORDER.get(view.files[match.path].role, 1))


def near_names(symbol: str, names: Collection[str]) -> list[str]:
    """The names most like the symbol's last part: equal but for case and underscores, misspelt, or longer."""
    wanted = _dotted(_name_and_line(symbol)[0]).rpartition(".")[2].replace("_", "").lower()
    by_key: dict[str, list[str]] = {}
    for name in names:
        by_key.setdefault(name.replace("_", "").lower(), []).append(name)
    close = difflib.get_close_matches(wanted, by_key, n=_LISTED, cutoff=0.75 if len(wanted) > 4 else 0.65)
    longer = [key for key in by_key if len(wanted) > 2 and wanted in key]
    keys = dict.fromkeys(close + sorted(longer, key=lambda key: (len(key), key))[:_LISTED])
    return [name for key in keys for name in sorted(by_key[key])][:_LISTED]


def _near(candidates: Iterable[Symbol], symbol: str, names: list[str]) -> list[Symbol]:
    def distance(near: Symbol) -> tuple[int, float]:
        likeness = difflib.SequenceMatcher(None, symbol, near.definition.qualified).quick_ratio()
        return names.index(near.definition.name), -likeness

    return sorted((near for near in candidates if near.definition.name in names), key=distance)[:_LISTED]


def near_everywhere(view: View, symbol: str) -> list[Symbol]:
    names = near_names(symbol, view.names())
    return _near(map(Symbol._make, view.named(names)), symbol, names)


def no_such_symbol(checkout: Checkout, symbol: str, path: str, in_file: list[Symbol]) -> CadreError:
    """The error for an unknown symbol. It lists near matches, and other files that define the symbol."""
    message = f"No symbol {one_line(symbol, 80)!r} in {paths.shown(path) or 'the repository'}."
    if path:
        near = _near(in_file, symbol, near_names(symbol, {defined.name for _, defined in in_file}))
        listed = [f"{defined.qualified} (line {defined.line})" for _, defined in near]
    else:
        listed = list(map(str, near_everywhere(checkout.view, symbol)))
    if listed:
        message += f" Near matches: {', '.join(listed)}."
    if path and (elsewhere := everywhere(checkout.view, symbol)):
        return CadreError(f"{message} Defined elsewhere: {', '.join(map(str, elsewhere[:3]))}.")
    return CadreError(message if listed else f"{message} Search for it as text.")


def find(checkout: Checkout, symbol: str, path: str = "") -> list[Symbol]:
    """Every definition that the symbol can mean, in one file or in all. A miss raises, with near matches."""
    in_file = [Symbol(path, definition) for definition in parsed(checkout, path).definitions] if path else []
    if matches := matching(in_file, symbol) if path else everywhere(checkout.view, symbol):
        return matches
    raise no_such_symbol(checkout, symbol, path, in_file)


def find_one(checkout: Checkout, symbol: str, path: str = "") -> Symbol:
    """The one definition that a symbol means. If it can mean several, the error names them."""
    matches = find(checkout, symbol, path)
    if len(matches) > 1:
        listed = ", ".join(map(str, matches[:_LISTED])) + (", …" if len(matches) > _LISTED else "")
        raise CadreError(
            f"{one_line(symbol, 80)!r} can mean {len(matches)} definitions: {listed}. "
            "Name the file, qualify the name, or add :LINE."
        )
    return matches[0]
