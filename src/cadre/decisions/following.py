"""Finding where anchored code is after its file or symbol was moved or renamed."""

from cadre.base.model import Definition
from cadre.decisions.baselines import Baseline
from cadre.decisions.code import Code
from cadre.decisions.model import Anchor, Place
from cadre.graph.renames import renamed_definition, renamed_files, similar_to

_MOST_COMPARED = 30


def follow(code: Code, baseline: Baseline) -> Place | None:
    """Where the anchored code is now. None if it is gone."""
    anchor, before, place = baseline.anchor, baseline.text or "", baseline.anchor.place
    if code.shape(place):
        # What is left under the old name may be only an alias or a wrapper.
        is_rewritten = anchor.symbol and before and not similar_to(before, {place: code.text(place)})
        return (_moved_symbol(code, anchor, before) if is_rewritten else None) or place
    path, added = code.past.follow_file(anchor.path, anchor.commit)
    renamed = Place(path, anchor.symbol)
    if code.is_hidden(path) or code.shape(renamed):
        return renamed
    if not anchor.symbol:
        return _moved_file(code, anchor, before, added)
    return _moved_symbol(code, anchor, before) or _renamed_symbol(code, anchor, path)


def is_only_renamed(code: Code, anchor: Anchor, place: Place) -> bool:
    """Whether the symbol at a place differs from the anchored one in its name, and in nothing else."""
    is_other_name = place.symbol.rpartition(".")[2] != anchor.name and anchor.symbol
    return bool(is_other_name) and code.shape_if_called(place, anchor.name) == anchor.shape


def _new_definitions(code: Code, anchor: Anchor, path: str) -> list[Definition]:
    """The definitions in `path` that the anchor's file did not have at the anchor's commit."""
    version = (anchor.commit, anchor.path)
    earlier = code.past.outlines([version])[version] if anchor.commit else {}
    return [
        definition
        for definition in code.workspace.view.definitions(path)
        if definition.qualified not in earlier
    ]


def _renamed_symbol(code: Code, anchor: Anchor, path: str) -> Place | None:
    """The only new definition in the anchored symbol's scope that differs from that symbol just in its name."""
    parent = anchor.symbol.rpartition(".")[0]
    siblings = [new for new in _new_definitions(code, anchor, path) if new.parent == parent]
    places = {Place(path, sibling.qualified) for sibling in siblings[:_MOST_COMPARED]}
    matches = [place for place in places if is_only_renamed(code, anchor, place)]
    return matches[0] if len(matches) == 1 else None


def _moved_file(code: Code, anchor: Anchor, before: str, added: list[str]) -> Place | None:
    """Of the added files, one that is identical to the anchored file, or else the most similar one."""
    files = code.workspace.view.files
    present = [path for path in added if path in files and not files[path].skip]
    nearest = sorted(
        present, key=lambda path: (code.version(path) != anchor.version, abs(files[path].size - len(before)))
    )
    if nearest and code.version(nearest[0]) == anchor.version:
        return Place(nearest[0])
    lines = {path: code.text(Place(path)).split("\n") for path in nearest[:_MOST_COMPARED]}
    return next(map(Place, renamed_files({anchor.path: before.split("\n")}, lines).values()), None)


def _moved_symbol(code: Code, anchor: Anchor, before: str) -> Place | None:
    """A definition elsewhere with the anchored symbol's name and similar code."""
    named = code.workspace.view.named({anchor.name, anchor.symbol})
    places = sorted(
        {Place(path, definition.qualified) for path, definition in named},
        key=lambda place: (place.symbol != anchor.symbol, place.path != anchor.path, place),
    )[:_MOST_COMPARED]
    if before:
        places = similar_to(before, {place: code.text(place) for place in places})
    else:
        code.load([place.path for place in places])
        places = [place for place in places if code.shape(place) == anchor.shape]
    # A symbol of the same name that was there all along is another symbol, however similar its code is.
    earlier = code.past.outlines({(anchor.commit, place.path) for place in places if anchor.commit})
    new = (place for place in places if place.symbol not in earlier.get((anchor.commit, place.path), ()))
    return next(new, None)


def likely_renamed(code: Code, baseline: Baseline) -> Place | None:
    """Guess the new name of a symbol that is gone: a new definition in its file with similar code."""
    view, anchor, before = code.workspace.view, baseline.anchor, baseline.text
    if not (anchor.symbol and anchor.commit and before and anchor.path in view.files):
        return None
    new = _new_definitions(code, anchor, anchor.path)[:_MOST_COMPARED]
    names = {Place(anchor.path, definition.qualified): definition.name for definition in new}
    candidates = {place: (name, code.text(place)) for place, name in names.items()}
    return renamed_definition(anchor.name, before, candidates)
