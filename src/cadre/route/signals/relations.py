"""Measures how the candidate files are related, so that a likely file can raise the scores of related ones."""

from collections import defaultdict
from typing import TypeVar

import numpy as np

from cadre.base.text.terms import terms
from cadre.graph.links import Links
from cadre.route.corpus import distinct
from cadre.route.query import Floats
from cadre.route.signals.table import Columns, Table

Key = TypeVar("Key")


def _spread(matrix: Floats) -> Floats:
    """Weakens the links of files that have many, in either direction, so that they do not dominate the ranking."""
    np.fill_diagonal(matrix, 0)
    links = matrix > 0
    spread: Floats = matrix / np.sqrt(1 + links.sum(axis=1, keepdims=True)) / (1 + links.sum(axis=0)) ** 0.25
    return spread.astype(np.float32)


def _cosines(rows: Floats, damping: float) -> Floats:
    lengths = np.sqrt((rows * rows).sum(axis=1) + damping)
    cosines: Floats = rows @ rows.T / lengths / lengths[:, None]
    np.fill_diagonal(cosines, 0)
    return cosines.astype(np.float32)


def _matrix(rows: int, cells: dict[tuple[int, Key], float]) -> Floats:
    columns: dict[Key, int] = defaultdict(lambda: len(columns))
    places = [(row, columns[column]) for row, column in cells]
    matrix = np.zeros((rows, len(columns)), np.float32)
    if places:
        matrix[tuple(np.array(places).T)] = list(cells.values())
    return matrix


def _imports(table: Table) -> Floats:
    """Return 1 where the row's file imports the column's file, or renders it as a template."""
    position, links = table.file_numbers, Links(table.view)
    matrix = np.zeros((len(position), len(position)), np.float32)
    edges = table.view.edges_from(table.paths)
    renders = [(path, use) for path, use in links.all("template", False) if path in position]
    edges += [(path, template) for path, use in renders for template in links.templates(path, use.key)]
    for user, used in edges:
        if used in position:
            matrix[position[user], position[used]] = 1
    return matrix


def _name_uses(table: Table) -> Floats:
    """Measure how many distinctive names of the column's file the row's file uses."""
    corpus, size = table.corpus, len(table.corpus.ids)
    defines = np.zeros((corpus.files, size), bool)
    defines[corpus.definition_file, corpus.name_term] = True
    definers = defines.sum(axis=0)
    is_distinctive = corpus.is_whole & (definers > 0) & (definers <= 2)
    distinctive = np.flatnonzero(is_distinctive)
    words, passage = corpus.body
    kept = is_distinctive[words]
    contains = np.zeros((corpus.files, len(distinctive)), np.float32)
    file, word = np.divmod(distinct(corpus.passage_file[passage[kept]] * size + words[kept]), size)
    contains[file, np.searchsorted(distinctive, word)] = 1
    defined = defines[:, distinctive].astype(np.float32)
    uses: Floats = np.log1p(
        (contains * (1 - defined) / np.sqrt(np.maximum(contains.sum(axis=0), 1))) @ defined.T
    )
    return uses


def relations(table: Table) -> Columns:
    """Return a square matrix for each relation, with a row for the likely file and a column for the one that gains."""
    position = table.file_numbers
    imports, names, size = _imports(table), _name_uses(table), len(position)
    commits = table.view.history.commits_of(table.paths)
    together = _matrix(size, {(position[path], commit): files**-0.25 for path, commit, files in commits})
    cells = {(file, term): 1.0 for path, file in position.items() for term in terms(path.partition(".")[0])}
    words = _matrix(size, cells)
    folders = _matrix(size, {(file, path.rpartition("/")[0]): 1.0 for path, file in position.items()})
    return {
        "imported by likely files": _spread(imports.copy()),
        "imports likely files": _spread(imports.T.copy()),
        "used by likely files": _spread(names.copy()),
        "uses likely files": _spread(names.T.copy()),
        "changes with likely files": _cosines(together, 1.0),
        "named like likely files": _cosines(words * np.log((size + 1) / words.sum(axis=0)), 1.0) ** 2,
        "beside likely files": _spread(folders @ folders.T),
    }
