"""Signals that describe a file or a passage, whatever the task."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from cadre.base.model import Kind
from cadre.route.corpus import totals
from cadre.route.mentions import module_parts
from cadre.route.query import Floats
from cadre.route.signals.table import Table
from cadre.syntax.languages import is_embedding
from cadre.syntax.roles import is_migration, locale_of

_KINDS = list(Kind)


def _is_in(table: Table, *kinds: Kind) -> Floats:
    corpus = table.corpus
    return corpus.of_owner(np.isin(corpus.kind, [_KINDS.index(kind) for kind in kinds]).astype(np.float32))


def _floats(flags: Iterable[bool]) -> Floats:
    return np.fromiter(flags, np.float32)


def add_file_signals(table: Table) -> None:
    corpus, paths = table.corpus, table.paths
    languages = [table.view.files[path].language for path in paths]
    files_in_language = Counter(languages)
    in_functions = _is_in(table, Kind.FUNCTION, Kind.METHOD) * corpus.characters
    characters = np.maximum(totals(corpus.passage_file, corpus.files, corpus.characters), 1)
    table.files |= {
        "length": np.log1p(totals(corpus.passage_file, corpus.files, corpus.passage_length)) / 4,
        "package file": _floats(len(module_parts(path)) <= path.count("/") for path in paths),
        "main language": np.array([files_in_language[language] / len(paths) for language in languages]),
        "a migration or translation": _floats(is_migration(path) or bool(locale_of(path)) for path in paths),
        "a view": _floats(is_embedding(language) or language == "tsx" for language in languages),
        "share of functions": totals(corpus.passage_file, corpus.files, in_functions) / characters,
        "folder depth": np.array([min(path.count("/"), 9) / 3 for path in paths]),
    }


def add_passage_signals(table: Table) -> None:
    corpus = table.corpus
    lines = corpus.end - corpus.start + 1
    definition_lines = corpus.of_owner(corpus.definition_end - corpus.definition_start + 1)
    table.passages |= {
        "characters": np.log1p(corpus.characters) / 3,
        "lines of code": np.log1p(lines - corpus.comment_lines) / 2,
        "imports": ((corpus.import_lines > 0) & (corpus.owner == corpus.definitions)).astype(np.float32),
        "only comments": (corpus.comment_lines >= lines - 1).astype(np.float32),
        "in a function": _is_in(table, Kind.FUNCTION, Kind.METHOD),
        "declares a type": _is_in(table, Kind.CLASS, Kind.STRUCT, Kind.INTERFACE, Kind.ENUM, Kind.TYPE),
        "head of a definition": (corpus.start == corpus.of_owner(corpus.definition_start)).astype(np.float32),
        "in a long function": np.log1p(definition_lines * _is_in(table, Kind.FUNCTION, Kind.METHOD)) / 3,
        "exported": corpus.of_owner(corpus.exported).astype(np.float32),
    }
