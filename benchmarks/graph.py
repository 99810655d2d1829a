"""How well the graph links applications.

    python benchmarks/graph.py flows QUESTIONS.jsonl CHECKOUTS    # steps within three edges, and requests that arrive
    python benchmarks/graph.py callers CHECKOUT LANGUAGE          # against jedi, tsc or gopls
    python benchmarks/graph.py sample CHECKOUT LANGUAGE...        # random certain edges, to be labelled

CHECKOUTS holds a checkout named OWNER__NAME for each repository, at the questions' base.
"""

import json
import random
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from cadre.base.model import Kind, Role
from cadre.features.navigate.engine import Spot
from cadre.features.navigate.engines import Engines
from cadre.graph import uses
from cadre.graph.symbols import Symbol
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace

FUNCTIONS = 300
OCCURRENCES = 25


def near(graph, symbol):
    """Within three edges along their direction, where the first may also go against it."""
    inside = graph.with_members(symbol)
    back = [graph.at(site.path, site.line) for site in uses.references(graph, symbol, 40).sites if site.sure]
    found, level = {*inside, *back}, inside
    for hop in range(3):
        level = {edge.target for each in level for edge in graph.outgoing(each)} - found
        found |= level
        level |= set(back) if hop == 0 else set()
    return found


def flows(questions, checkouts):
    by_repository, reached, total = defaultdict(list), Counter(), Counter()
    for question in map(json.loads, Path(questions).read_text().splitlines()):
        by_repository[question["repo"]] += [question["steps"]] if question["kind"] == "flow" else []
    for name, paths in by_repository.items():
        with Workspace(Caller(Path(checkouts, name.replace("/", "__")))) as workspace:
            graph = workspace.graph
            for steps in paths:
                known = set()
                for step in steps:
                    symbol = graph.at(step["path"], step["line"])
                    if step["link"] != "start":
                        for link in (step["link"], "all"):
                            total[link] += 1
                            reached[link] += symbol in known
                        if symbol not in known:
                            print("miss:", step["link"], step["path"], step["symbol"], file=sys.stderr)
                    known |= near(graph, symbol)
            asked = [
                each for each in graph.links.all("http", False) if graph.modules.role(each[0]) is Role.SOURCE
            ]
            lost = [each for each in asked if not any(graph.linked(graph.at(each[0], each[1].line), each[1]))]
            print(f"{name}: {len(asked) - len(lost)} of {len(asked)} requests reach a handler")
            print(
                *(f"  lost: {path}:{each.line} {each.method} {each.key}" for path, each in lost),
                sep="\n",
                file=sys.stderr,
            )
    print({link: f"{reached[link]} of {number}" for link, number in total.items()})


def functions(graph, languages):
    files = sorted(
        path for path, info in graph.view.files.items() if info.role is Role.SOURCE and not info.skip
    )
    chosen = (path for path in files if {graph.file(path).language, graph.file(path).family} & set(languages))
    return [Symbol(path, each) for path in chosen for each in graph.view.definitions(path)]


def calls_by_name(graph, target):
    """Found in the text, and not by the graph, so that a call that the graph cannot see counts as missed."""
    name, family = target.definition.name, graph.file(target.path).family
    # A call, with or without type arguments, or an opening JSX tag.
    word = re.compile(rf"(?<![\w$]){name}(?=(?:<[^()]*>)?\()|(?<=<){name}(?=[ />]|$)")
    spots = []
    for path, info in sorted(graph.view.files.items()):
        if not info.skip and graph.file(path).family == family and not graph.file(path).is_embedding:
            text = graph.modules.text(path)
            for number, line in enumerate(text.split("\n") if name in text else (), 1):
                spots += [Spot(path, number, match.start(), name) for match in word.finditer(line)]
    return random.Random(name).sample(spots, min(OCCURRENCES, len(spots)))


def callers(checkout, language):
    counts = Counter()
    with Workspace(Caller(Path(checkout))) as workspace:
        graph, engines = workspace.graph, Engines(workspace, share=100)
        targets = [
            symbol
            for symbol in functions(graph, [language])
            if symbol.definition.kind in (Kind.FUNCTION, Kind.METHOD) and graph.called_as(symbol) == symbol
            if symbol.definition.name.isidentifier() and not symbol.definition.name.startswith("__")
            if not graph.file(symbol.path).is_embedding
        ]
        for target in random.Random(1).sample(targets, min(FUNCTIONS, len(targets))):
            reference, _ = engines.ask(
                target.path, lambda engine, target=target: engine.definitions(engine.spot_of(target))
            )
            assert reference.exact, reference.checks
            ours = {(*use.site[:2], use.column): use.site.sure for use in uses.by_name(graph, target)[0]}
            namesakes = graph.file(target.path).named(target.definition.name)
            overloads = {
                (target.path, other.line) for other in namesakes if other.parent == target.definition.parent
            }
            for spot in calls_by_name(graph, target):
                if (
                    graph.file(spot.path).in_import(spot.line)
                    or spot[:2] in overloads
                    or reference.symbol_at(spot)
                ):
                    continue
                # Where it cannot find a package, the reference points to the import.
                if not (
                    meant := [
                        place
                        for place in reference.definitions(spot)
                        if not graph.file(place.path).in_import(place.line)
                    ]
                ):
                    counts["unresolved by the reference"] += 1
                    continue
                is_use, is_certain = any(place[:2] in overloads for place in meant), ours.get(spot[:3])
                counts.update(uses=is_use, found=is_use and is_certain is not None)
                counts.update(certain=bool(is_certain), right=bool(is_certain) and is_use)
                if (is_certain and not is_use) or (is_use and is_certain is None):
                    line = workspace.source(spot.path).lines[spot.line - 1].strip()[:90]
                    fault = "missed" if is_use else "wrong"
                    print(fault, target, f"{spot.path}:{spot.line}", line, file=sys.stderr)
    precision, recall = counts["right"] / counts["certain"], counts["found"] / counts["uses"]
    print(f"precision {precision:.1%}, recall {recall:.1%}", dict(counts))


def sample(checkout, *languages):
    with Workspace(Caller(Path(checkout))) as workspace:
        graph = workspace.graph
        sources = functions(graph, languages)
        sources += [
            graph.whole_file(path)
            for path, info in graph.view.files.items()
            if info.language in languages and not graph.view.definitions(path)
        ]
        edges = [
            edge
            for each in random.Random(1).sample(sources, 300)
            for edge in graph.outgoing(each)
            if edge.sure
        ]
        for edge in random.Random(2).sample(edges, 34):
            line = workspace.source(edge.source.path).lines[edge.line - 1].strip()[:110]
            print(f"{edge.source.path[-40:]}:{edge.line} {line} => {edge.target}")


if __name__ == "__main__":
    {"flows": flows, "callers": callers, "sample": sample}[sys.argv[1]](*sys.argv[2:])
