"""What became of an anchor whose file or symbol was moved or renamed."""

from cadre.base.model import Definition
from cadre.decisions.baselines import Baseline
from cadre.decisions.code import Code
from cadre.decisions.model import Anchor, Place
from cadre.drift.likeness import most_alike

_MOST_RENAMES = 10
_MOST_COMPARED = 30


def follow(code: Code, baseline: Baseline) -> Place | None:
    """Where the anchored code is now; None if it is gone."""
    anchor, before, place = baseline.anchor, baseline.text or "", baseline.anchor.place
    if code.shape(place):
        # What is left under the old name may be only an alias or a wrapper.
        hollowed = anchor.symbol and before and not most_alike(before, {place: code.text(place)})
        return (_moved_symbol(code, anchor, before) if hollowed else None) or place
    path, newcomers = _git_trail(code, anchor)
    renamed = Place(path, anchor.symbol)
    if code.is_hidden(path) or code.shape(renamed):
        return renamed
    if not anchor.symbol:
        return _moved_file(code, anchor, before, newcomers)
    return _moved_symbol(code, anchor, before) or _renamed_symbol(code, anchor, path)


def is_only_renamed(code: Code, anchor: Anchor, place: Place) -> bool:
    is_other_name = place.symbol.rpartition(".")[2] != anchor.name and anchor.symbol
    return bool(is_other_name) and code.shape_if_called(place, anchor.name) == anchor.shape


def _new_definitions(code: Code, anchor: Anchor, path: str) -> list[Definition]:
    """Those that the anchor's file did not have at its commit."""
    version = (anchor.commit, anchor.path)
    earlier = code.past.outlines([version])[version] if anchor.commit else {}
    return [each for each in code.workspace.view.definitions(path) if each.qualified not in earlier]


def _renamed_symbol(code: Code, anchor: Anchor, path: str) -> Place | None:
    """The one newcomer beside it that differs from it in nothing but its name."""
    parent = anchor.symbol.rpartition(".")[0]
    new = [
        Place(path, each.qualified) for each in _new_definitions(code, anchor, path) if each.parent == parent
    ]
    same = {place for place in new[:_MOST_COMPARED] if is_only_renamed(code, anchor, place)}
    return same.pop() if len(same) == 1 else None


def _git_trail(code: Code, anchor: Anchor) -> tuple[str, list[str]]:
    """The file's last name that git knows, and the files that appeared as it went."""
    workspace, past, path = code.workspace, code.past, anchor.path
    for _ in range(_MOST_RENAMES):
        if path in workspace.view.files or path in workspace.index.files or not past.head:
            break
        if not (commit := past.last_change(path, anchor.commit)):
            if not anchor.commit:
                return path, list(workspace.view.files)
            # It was renamed before it was ever committed.
            added = [
                each.after
                for each in past.changes(anchor.commit, workspace.index.marker().commit)
                if not each.before
            ]
            return path, [*added, *workspace.drift.untracked]
        changes = past.changes(commit)
        if not (renamed := next((each.after for each in changes if each.before == path), "")):
            return path, [each.after for each in changes if not each.before]
        path = renamed
    return path, list(workspace.drift.untracked)


def _moved_file(code: Code, anchor: Anchor, before: str, newcomers: list[str]) -> Place | None:
    files = code.workspace.view.files
    present = [path for path in newcomers if path in files and not files[path].skip]
    nearest = sorted(
        present, key=lambda path: (code.version(path) != anchor.version, abs(files[path].size - len(before)))
    )
    texts = {Place(path): code.text(Place(path)) for path in nearest[:_MOST_COMPARED]}
    identical = [place for place in texts if code.version(place.path) == anchor.version]
    return next(iter(identical or most_alike(before, texts)), None)


def _moved_symbol(code: Code, anchor: Anchor, before: str) -> Place | None:
    named = code.workspace.view.named({anchor.name, anchor.symbol})
    places = sorted(
        {Place(path, definition.qualified) for path, definition in named},
        key=lambda place: (place.symbol != anchor.symbol, place.path != anchor.path, place),
    )[:_MOST_COMPARED]
    if before:
        places = most_alike(before, {place: code.text(place) for place in places})
    else:
        code.load([place.path for place in places])
        places = [place for place in places if code.shape(place) == anchor.shape]
    # A namesake that was there all along is another symbol, however alike they are.
    earlier = code.past.outlines({(anchor.commit, place.path) for place in places if anchor.commit})
    return next(
        (each for each in places if each.symbol not in earlier.get((anchor.commit, each.path), ())), None
    )


def likely_renamed(code: Code, baseline: Baseline) -> Place | None:
    """For a symbol that is gone: a newcomer to its file with much the same code. A guess, for the user to confirm."""
    view, anchor, before = code.workspace.view, baseline.anchor, baseline.text
    if not (anchor.symbol and anchor.commit and before and anchor.path in view.files):
        return None
    new = _new_definitions(code, anchor, anchor.path)
    texts = {
        place: code.text(place).replace(each.name, anchor.name)
        for each in new[:_MOST_COMPARED]
        for place in [Place(anchor.path, each.qualified)]
    }
    return next(iter(most_alike(before, texts)), None)
