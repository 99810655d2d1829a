"""The named signals of each candidate file and passage. `weights.json` says what each is worth."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cadre.model import Kind, Role
from cadre.route import candidates, neighbours
from cadre.route.candidates import Evidence
from cadre.route.corpus import Corpus, bm25, maxima, summed_rows, totals
from cadre.route.mentions import Mentions, PathLookup, find_mentions
from cadre.route.phrases import Phrases
from cadre.route.query import CHANNELS, Floats, Ints, Query, weigh
from cadre.route.task import Task
from cadre.store.view import View
from cadre.text.terms import terms

Columns = dict[str, Floats]
_KINDS = list(Kind)


class Signals(NamedTuple):
    task: Task
    fixed: Columns
    asked_for: Floats
    reasons: list[tuple[str, ...]]
    paths: list[str]
    roles: list[Role]
    files: Columns
    passages: Columns
    passage_file: Ints
    start: Ints
    end: Ints
    characters: Ints
    definition: Ints
    """Each passage's definition, by its position in its file, or -1."""
    length: float
    """0 for a one-line task, up to 1 for a full report."""
    unknown: tuple[str, ...]


def relative(values: Floats, among: np.ndarray | None = None) -> Floats:
    best = (values if among is None or not among.any() else values[among]).max(initial=0)
    return np.minimum(values / best, 1.5) if best > 0 else values


def padded(by_definition: np.ndarray) -> np.ndarray:
    return np.concatenate((by_definition, np.zeros((1, *by_definition.shape[1:]), by_definition.dtype)))


class Reader:
    def __init__(
        self, task: Task, query: Query, mentions: Mentions, paths: list[str], view: View, usual: float
    ) -> None:
        documents = view.documents(paths)
        self.task, self.query, self.mentions, self.paths, self.view = task, query, mentions, paths, view
        self.corpus = c = Corpus([documents[path] for path in paths], query)
        self.roles = [view.files[path].role for path in paths]
        self.wanted = np.array([role == task.wanted for role in self.roles])
        self.wanted_passage = self.wanted[c.passage_file]
        self.files: Columns = {}
        self.passages: Columns = {}
        self.usual = usual
        self.name_term = c.name_terms()
        self.body = c.body()

    def by_path(self, values: Mapping[str, float]) -> Floats:
        return np.array([values.get(path, 0) for path in self.paths], np.float32)

    def file_best(self, by_passage: Floats) -> Floats:
        return maxima(self.corpus.passage_file, self.corpus.files, by_passage)

    def add_both(self, name: str, by_passage: Floats, local: bool = True) -> None:
        scaled = relative(by_passage, self.wanted_passage)
        best = self.file_best(scaled)
        self.files[f"best {name}"] = best
        self.passages[name] = scaled
        if local:
            self.passages[f"{name} within file"] = scaled / np.maximum(best, 1e-6)[self.corpus.passage_file]

    def lexical(self) -> None:
        c, w = self.corpus, self.query.weights
        in_file = summed_rows(c.passage_file, c.files, c.in_passage)
        file_length = totals(c.passage_file, c.files, c.passage_length)
        whole = bm25(in_file + 3 * c.in_path, file_length, self.usual, w)
        dense = bm25(in_file, file_length, self.usual, w, k=6, b=0.9)
        defined = bm25(
            summed_rows(c.definition_file, c.files, c.in_name),
            totals(c.definition_file, c.files, c.name_length),
            80,
            w,
            b=0.5,
        )
        path = bm25(c.in_path, c.path_length, 6, w, k=0.5, b=0.4)
        own, outer = padded(c.in_name)[c.owner], padded(padded(c.in_name)[c.outer])[c.owner]
        passage = bm25(c.in_passage, c.passage_length, 70, w, b=0.5)
        placed = bm25(
            c.in_passage + 2 * own + outer + c.in_path[c.passage_file], c.passage_length, 70, w, b=0.5
        )
        group = np.where(c.owner < c.definitions, c.owner, c.definitions + np.arange(c.passages))
        group = np.unique(group, return_inverse=True)[1]
        groups = int(group.max(initial=0)) + 1
        definition = bm25(
            summed_rows(group, groups, c.in_passage + own),
            totals(group, groups, c.passage_length),
            120,
            w,
            b=0.6,
        )[group]
        name = bm25(c.in_name, c.name_length, 3, w, k=0.8, b=0.8)
        for column, channel in enumerate(CHANNELS):
            self.files[f"file {channel}"] = relative(whole[:, column], self.wanted)
            self.add_both(f"passage {channel}", passage[:, column])
            if channel in ("text", "title"):
                self.files[f"dense {channel}"] = relative(dense[:, column], self.wanted)
                self.files[f"defined {channel}"] = relative(defined[:, column], self.wanted)
                self.files[f"path {channel}"] = relative(path[:, column], self.wanted)
                self.add_both(f"placed {channel}", placed[:, column], local=False)
                self.add_both(f"definition {channel}", definition[:, column])
                self.add_both(f"name {channel}", padded(name[:, column])[c.owner], local=False)
                self.add_both(
                    f"class name {channel}", padded(padded(name[:, column])[c.outer])[c.owner], local=False
                )
        # Terms that are rare inside the file tell its passages apart.
        present = (c.in_passage > 0).astype(np.float32)
        holders = summed_rows(c.passage_file, c.files, present)
        local = np.log((totals(c.passage_file, c.files)[:, None] + 1) / (holders + 0.5))[c.passage_file]
        telling = (c.in_passage / (c.in_passage + 1) * local) @ np.sqrt(w[:, :2])
        for column, channel in enumerate(CHANNELS[:2]):
            best = np.maximum(self.file_best(telling[:, column]), 1e-6)
            self.passages[f"telling {channel}"] = telling[:, column] / best[c.passage_file]
        title = w[:, 1] / max(w[:, 1].sum(), 1e-6)
        self.files["title covered"] = ((in_file + c.in_path) > 0) @ title
        self.files["title covered in a passage"] = self.file_best(
            ((c.in_passage + own + outer + c.in_path[c.passage_file]) > 0) @ title
        )
        sole = ((in_file > 0) & self.wanted[:, None]).sum(axis=0)
        self.files["rare terms"] = np.log1p(
            (in_file > 0) @ (w[:, 0] / np.maximum(sole, 1) ** 1.5) / 5
        ).astype(np.float32)
        self.files["size"] = np.log1p(file_length) / 4
        self.files["tiny"] = (file_length < 60).astype(np.float32)
        self.matched = (in_file + c.in_path).any(axis=1)

        phrases = Phrases(c, self.query, *self.body)
        title_words = sum(not term.endswith("_") for term in terms(self.task.title))
        for label, length, within in (
            ("title pairs", 2, title_words),
            ("pairs", 2, None),
            ("quoted", 5, None),
        ):
            by_passage, by_file = phrases.scores(length, within)
            self.passages[label] = np.log1p(by_passage / 4) / 2
            self.files[label] = np.log1p(by_file / 4) / 2
            self.files[f"best {label}"] = self.file_best(self.passages[label])

    def spelled(self) -> None:
        title = re.sub(r"\W|_", "", self.task.title.lower())
        text = re.sub(r"\W|_", "", (self.task.prose + self.task.code).lower())
        words = [word for word in re.findall("[a-z]{4,}", self.task.title.lower())]
        stems = []
        for path in self.paths:
            *folders, name = path.lower().split("/")
            stem = name.partition(".")[0]
            stems.append(
                re.sub(
                    r"\W|_",
                    "",
                    folders[-1] if folders and stem in ("__init__", "index", "mod", "lib") else stem,
                ).removesuffix("s")
            )
        self.files["file name in title"] = np.array(
            [min(len(s), 10) / 10 * (len(s) > 2 and s in title) for s in stems], np.float32
        )
        self.files["file name in text"] = np.array(
            [min(len(s), 10) / 10 * (len(s) > 3 and s in text) for s in stems], np.float32
        )
        self.files["file name begins alike"] = np.array(
            [any(len(s) > 3 and (s[:5] == w[:5] or w in s) for w in words) for s in stems], np.float32
        )
        self.files["package file"] = np.array(
            [
                path.rpartition("/")[2].partition(".")[0] in ("__init__", "index", "mod", "lib")
                for path in self.paths
            ],
            np.float32,
        )

    def named(self, evidence: Evidence) -> None:
        c, task, mentions = self.corpus, self.task, self.mentions
        self.files["path named"] = self.by_path(mentions.paths)
        self.files["module named"] = self.by_path(mentions.modules)
        self.files["defines a name in the title"] = np.log1p(2 * self.by_path(evidence.title_names))
        self.files["defines a name"] = np.log1p(self.by_path(evidence.names))
        self.files["defines a word"] = np.log1p(self.by_path(evidence.words))
        frames = [frame for frame in mentions.frames if self.view.files[frame.path].role == Role.SOURCE]
        order = list(dict.fromkeys(frame.path for frame in reversed(frames)))
        self.files["in the stack"] = self.by_path(dict.fromkeys(order, 1))
        self.files["stack depth"] = self.by_path({path: 1 / (1 + depth) for depth, path in enumerate(order)})

        def term_of(name: str) -> int:
            return next((c.ids.get(term, -1) for term in terms(name)[-1:]), -1)

        def among(names: object) -> Floats:
            return np.isin(self.name_term, [term_of(name) for name in names]).astype(np.float32)

        namesakes = totals(self.name_term, len(c.ids), self.wanted[c.definition_file].astype(np.float32))
        share = 1 / np.sqrt(np.maximum(namesakes[self.name_term], 1))
        for label, names in (("title", task.title_names), ("text", task.names)):
            hit = among(names) * share
            self.passages[f"named in {label}"] = padded(hit)[c.owner]
            self.passages[f"class named in {label}"] = padded(padded(hit)[c.outer])[c.owner]
            self.files[f"definition named in {label}"] = maxima(c.definition_file, c.files, hit)
        both = among(task.names) * padded(among(task.names))[c.outer]
        self.passages["it and its class named"] = padded(both)[c.owner]
        self.files["method and class named"] = maxima(c.definition_file, c.files, both)
        pairs = [
            term_of(a) * len(c.ids) + term_of(b)
            for parts in task.dotted[:400]
            for a, b in zip(parts, parts[1:])
            if min(term_of(a), term_of(b)) > 0
        ]
        qualified = np.isin(padded(self.name_term)[c.outer] * len(c.ids) + self.name_term, pairs).astype(
            np.float32
        )
        self.passages["qualified name"] = padded(qualified)[c.owner]
        self.files["qualified name"] = maxima(c.definition_file, c.files, qualified)
        position = {path: file for file, path in enumerate(self.paths)}
        in_frame, at_line = np.zeros(c.passages, np.float32), np.zeros(c.passages, np.float32)
        owner_name = padded(self.name_term)[c.owner]
        for depth, frame in enumerate(reversed(mentions.frames[-60:])):
            here = c.passage_file == position.get(frame.path, -1)
            in_frame = np.maximum(
                in_frame, (here & (owner_name == term_of(frame.function))) * (0.5 + 0.5 / (1 + depth))
            )
            distance = np.maximum(np.maximum(c.start - frame.line, frame.line - c.end), 0)
            at_line = np.maximum(at_line, here * bool(frame.line) / (1 + distance / 15))
        self.passages["function in the stack"], self.passages["line named"] = in_frame, at_line
        self.passages["constructor"] = padded(among(("__init__", "__new__", "constructor")))[c.owner]

    def shape(self) -> None:
        c = self.corpus
        lines = c.end - c.start + 1
        kind = np.append(c.kind, -1)[c.owner]
        span = padded(c.definition_end - c.definition_start + 1)[c.owner]
        is_kind = lambda *kinds: np.isin(kind, [_KINDS.index(k) for k in kinds])
        first = c.start == padded(c.definition_start)[c.owner]
        previous_imports = np.cumsum(c.import_lines) - c.import_lines
        comment = c.comment_lines / lines
        self.passages |= {
            "characters": np.log1p(c.characters) / 3,
            "code lines": np.log1p(lines - c.comment_lines) / 2,
            "comment share": comment,
            "all comment": comment > 0.85,
            "imports": (c.import_lines > 0) & (c.owner == c.definitions),
            "import share": c.import_lines / lines,
            "function": is_kind(Kind.FUNCTION, Kind.METHOD),
            "type": is_kind(Kind.CLASS, Kind.STRUCT, Kind.INTERFACE, Kind.ENUM, Kind.TYPE),
            "top level": c.owner == c.definitions,
            "head of a definition": first,
            "tail of a definition": c.end >= padded(c.definition_end)[c.owner],
            "definition length": np.log1p(span * is_kind(Kind.FUNCTION, Kind.METHOD)) / 3,
            "exported": padded(c.exported)[c.owner],
            "position": c.start / np.maximum(self.file_best(c.end)[c.passage_file], 1),
        }
        inline_test = np.isin(self.name_term, [c.ids.get("test", -1)])
        self.passages["inline test"] = padded(inline_test | padded(inline_test)[c.outer])[c.owner]
        score = self.passages["placed text"] + self.passages["placed title"]
        same = c.passage_file[1:] == c.passage_file[:-1]
        self.passages["after a match"] = np.append(0, score[:-1] * same)[: c.passages]
        self.passages["before a match"] = np.append(score[1:] * same, 0)[: c.passages]
        self.passages["definition's best"] = np.where(
            c.owner < c.definitions, maxima(c.owner, c.definitions + 1, score)[c.owner], score
        )
        outer = np.append(c.outer, c.definitions)[c.owner]
        family = np.where(outer < c.definitions, outer, c.owner)
        self.passages["class's best"] = np.where(
            family < c.definitions, maxima(family, c.definitions + 1, score)[family], score
        )

    def history(self, evidence: Evidence) -> None:
        churn = self.view.history.churn(self.paths)
        self.files["changed often"] = (
            np.log1p(self.by_path({path: found.commits for path, found in churn.items()})) / 3
        )
        self.files["changed lately"] = (
            np.log1p(self.by_path({path: found.recent for path, found in churn.items()})) / 2
        )
        self.files["changed last"] = self.by_path(
            {path: 1 / (1 + found.age / 10) for path, found in churn.items()}
        )
        self.files["commits like the title"] = np.sqrt(
            relative(self.by_path(evidence.title_commits), self.wanted)
        )
        self.files["commits like the text"] = np.sqrt(
            relative(self.by_path(evidence.text_commits), self.wanted)
        )

    def links(self) -> None:
        c, f, p = self.corpus, self.files, self.passages
        rough = (
            f["file text"]
            + f["file title"]
            + f["best placed text"]
            + f["best placed title"]
            + 0.5 * f["path text"]
            + 0.3 * f["defines a name in the title"]
        )
        is_test = np.array([role == Role.TEST for role in self.roles])
        groups = {
            "likely code": self.wanted,
            "matching tests": is_test & ~self.wanted,
            "matching docs": ~is_test & ~self.wanted,
        }
        local = p["placed text"] + p["placed title"] + p["named in title"] * 0.5 + 0.3 * rough[c.passage_file]
        terms_, passage = self.body
        is_name = np.zeros(len(c.ids), bool)
        is_name[self.name_term[self.wanted[c.definition_file]]] = True
        is_name[0] = False
        keep = is_name[terms_]
        user, used = np.divmod(np.unique(passage[keep] * len(c.ids) + terms_[keep]), len(c.ids))
        owner_name = padded(self.name_term)[c.owner]
        foreign = used != owner_name[user]
        user, used = user[foreign], used[foreign]
        spread = np.maximum(totals(used, len(c.ids)), 1)
        namesakes = np.maximum(totals(self.name_term, len(c.ids)), 1)
        for label, members in groups.items():
            belief = neighbours.belief(local, members[c.passage_file], 6)
            use = totals(used, len(c.ids), belief[user]) / np.sqrt(namesakes) / spread**0.25
            by_definition = np.sqrt(use[self.name_term])
            p[f"used by {label}"] = padded(by_definition)[c.owner]
            f[f"used by {label}"] = maxima(c.definition_file, c.files, by_definition)
            if label == "likely code":
                called = totals(owner_name, len(c.ids), belief) / np.sqrt(namesakes) / spread**0.25
                p["uses likely code"] = np.sqrt(totals(user, c.passages, called[used]))
                f["uses likely code"] = self.file_best(p["uses likely code"])
            leaders = neighbours.leaders(self.paths, neighbours.belief(rough, members, 3))
            for name, values in neighbours.related(self.view, leaders, self.paths).items():
                f[f"{name} {label}"] = np.sqrt(self.by_path(values))

    def final(self, evidence):
        from cadre.route.weights import role_offset, ASKED_BY_NAME

        c = self.corpus
        asked = np.zeros(c.passages, np.float32)
        fixed = {"kind of file": np.array([role_offset(self.task.wanted, r) for r in self.roles], np.float32)}
        return fixed, asked, [("matches",) if m else () for m in self.matched]


def extract(task: Task, view: View, given: Sequence[str] = ()) -> Signals | None:
    lookup = PathLookup(view.files)
    query = weigh(task, view, (lookup.captured, lookup.sources))
    mentions = find_mentions(task, view, lookup)
    evidence = candidates.gather_evidence(task, query, mentions, view)
    paths = candidates.choose(task, query, mentions, evidence, view, given)
    if not paths:
        return None
    reader = Reader(
        task, query, mentions, paths, view, max(lookup.source_terms / max(lookup.sources, 1), 300)
    )
    reader.lexical()
    reader.spelled()
    reader.named(evidence)
    reader.shape()
    reader.history(evidence)
    reader.links()
    c = reader.corpus
    length = float(np.clip(np.log(max(len(query.sequence), 1) / 12) / np.log(5), 0, 1))
    return Signals(
        task,
        *reader.final(evidence),
        paths,
        reader.roles,
        reader.files,
        reader.passages,
        c.passage_file,
        c.start,
        c.end,
        c.characters,
        np.where(c.owner < c.definitions, c.owner - c.first_definition[c.passage_file], -1),
        length,
        tuple(w for w in re.findall(r"\w+", task.title) if terms(w) and terms(w)[-1] in query.unknown),
    )
