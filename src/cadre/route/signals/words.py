"""Signals for how well the task's words match each file and passage."""

import numpy as np

from cadre.route.corpus import bm25, summed_rows, totals
from cadre.route.phrases import Phrases
from cadre.route.query import GUESSED, NAMES, OPENING, PROSE, TEXT, TITLE
from cadre.route.signals.table import Table


def add_file_signals(table: Table, usual_length: float) -> None:
    corpus, weights = table.corpus, table.query.weights
    length = totals(corpus.passage_file, corpus.files, corpus.passage_length)
    whole = bm25(table.in_file + 3 * corpus.in_path, length, usual_length, weights)
    # Slow saturation distinguishes a file that is about a word from one that only mentions it.
    dense = bm25(table.in_file, length, usual_length, weights, k=6, b=0.9)
    in_names = summed_rows(corpus.definition_file, corpus.files, corpus.in_name)
    names_length = totals(corpus.definition_file, corpus.files, corpus.name_length)
    defined = bm25(in_names, names_length, 80, weights, b=0.5)
    path = bm25(corpus.in_path, corpus.path_length, 6, weights, k=0.5, b=0.4)
    title_weight = (table.in_file + corpus.in_path > 0) @ weights[:, TITLE]
    table.files |= {
        "words": whole[:, TEXT] / max(weights[:, TEXT].sum(), 1) ** 0.5,
        "title words": table.among_files(whole[:, TITLE]),
        "prose words": table.among_files(whole[:, PROSE]),
        "opening words": table.among_files(whole[:, OPENING]),
        "frequent words": table.among_files(dense[:, TEXT]),
        "words in definitions' names": table.among_files(defined[:, TEXT]),
        "words in path": table.among_files(path[:, TEXT]),
        "guessed words": table.among_files(whole[:, GUESSED]),
        "guessed words in path": table.among_files(path[:, GUESSED]),
        "share of the title": title_weight / max(weights[:, TITLE].sum(), 1),
    }


def add_passage_signals(table: Table) -> None:
    corpus, weights = table.corpus, table.query.weights
    owner_name, class_name = corpus.of_owner(corpus.in_name), corpus.of_class(corpus.in_name)
    plain = bm25(corpus.in_passage, corpus.passage_length, 70, weights, b=0.5)
    counts = corpus.in_passage + 2 * owner_name + class_name + corpus.in_path[corpus.passage_file]
    in_scope = bm25(counts, corpus.passage_length, 70, weights, b=0.5)
    name = bm25(corpus.in_name, corpus.name_length, 3, weights, k=0.8, b=0.8)
    table.files["names in a passage"] = table.best_in_file(table.among_passages(plain[:, NAMES]))
    table.files["opening words in a passage"] = table.best_in_file(table.among_passages(in_scope[:, OPENING]))
    table.passages |= {
        "words": table.among_passages(in_scope[:, TEXT]),
        "title words": table.among_passages(in_scope[:, TITLE]),
        "title words in the body alone": table.among_passages(plain[:, TITLE]),
        "guessed words": table.among_passages(in_scope[:, GUESSED]),
        "guessed words in name": table.among_passages(corpus.of_owner(name[:, GUESSED])),
        "prose words": table.within_file(plain[:, PROSE]),
        "words in name": table.among_passages(corpus.of_owner(name[:, TEXT])),
        "title words in class name": table.among_passages(corpus.of_class(name[:, TITLE])),
    }
    _add_distinctive_words(table)
    _add_surroundings(table)


def _add_distinctive_words(table: Table) -> None:
    """Score passages by the words that are rare within their file, since those tell its passages apart."""
    corpus = table.corpus
    row, term = np.nonzero(corpus.in_passage)
    file, counts = corpus.passage_file[row], corpus.in_passage[row, term]
    cell = file * corpus.width + term
    holders = totals(cell, corpus.files * corpus.width)[cell]
    rarity = np.log((totals(corpus.passage_file, corpus.files)[file] + 1) / (holders + 0.5))
    scores = counts / (counts + 1) * rarity
    for label, channel in (("telling words", TEXT), ("telling title words", TITLE)):
        by_passage = totals(row, corpus.passages, scores * np.sqrt(table.query.weights[term, channel]))
        table.passages[label] = table.within_file(by_passage)


def _add_surroundings(table: Table) -> None:
    corpus = table.corpus
    match = table.passages["words"] + table.passages["title words"]
    same_file = corpus.passage_file[1:] == corpus.passage_file[:-1]
    table.passages |= {
        "after a match": np.append(0, match[:-1] * same_file)[: corpus.passages],
        "before a match": np.append(match[1:] * same_file, 0)[: corpus.passages],
        "best match in its definition": corpus.best_of_owner(match),
    }


def add_phrase_signals(table: Table) -> None:
    phrases = Phrases(table.corpus, table.query)
    by_passage, by_file = phrases.scores(table.corpus.sequence)
    table.passages["phrases"] = np.log1p(by_passage / 4) / 2
    table.files["phrases"] = np.log1p(by_file / 4) / 2
    by_passage, by_file = phrases.scores(table.corpus.sequence[: table.query.title_length])
    table.files["title phrases"] = np.log1p(by_file / 4) / 2
    table.files["title phrases in a passage"] = table.best_in_file(np.log1p(by_passage / 4) / 2)
