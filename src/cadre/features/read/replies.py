"""The reply to a read of one file, or of several that share the budget."""

from collections.abc import Sequence

from cadre.base.errors import CadreError, DamagedError, UsageError
from cadre.base.reply import Block, Reply
from cadre.base.text import paths, tokens
from cadre.base.text.calls import advice
from cadre.base.text.quoting import counted, one_line
from cadre.features.read.file import FileReply, read_file
from cadre.features.read.locations import located
from cadre.features.read.request import ReadRequest, split_names
from cadre.features.read.served import remember
from cadre.govern.governor import fit
from cadre.graph import symbols
from cadre.workspace.workspace import Workspace

MOST_FILES = 100
_MOST_SYMBOLS = 50
_FILES_FOR_A_SYMBOL = 5
_FRAME = 12
"""Tokens kept for the note on a shared budget."""
_LEAST_SHARE = 70
_MORE = "raise maxTokens, or ask for less"


def _room(workspace: Workspace) -> int:
    _ = workspace.index  # Catching up may add a warning.
    inline = workspace.warnings if workspace.caller.via == "mcp" else []
    warnings = sum(tokens.count(warning) + 3 for warning in inline)
    return workspace.budget - _FRAME - min(warnings, workspace.budget // 3)


def _check(request: ReadRequest) -> None:
    if sum(len(split_names(given)) for given in request.symbols) > _MOST_SYMBOLS:
        raise UsageError(f"Name at most {_MOST_SYMBOLS} symbols at a time, or read the whole file.")


def _record(workspace: Workspace, read: FileReply) -> None:
    if read.facts.get("hash"):
        remember(workspace, workspace.source(read.facts["path"]))


def read_all(workspace: Workspace, requests: Sequence[ReadRequest], as_batch: bool = False) -> Reply:
    wanted = [each for request in requests[: MOST_FILES + 1] for each in located(workspace, request)]
    if len(wanted) == 1 and not as_batch:
        return _read_one(workspace, wanted[0])
    return _read_many(workspace, wanted if len(requests) <= MOST_FILES else requests)


def _read_one(workspace: Workspace, request: ReadRequest) -> Reply:
    _check(request)
    if not request.path:
        return _read_symbols(workspace, request)
    read = read_file(workspace, request, _room(workspace))
    _record(workspace, read)
    return Reply(read.blocks, read.facts | {"files": [read.facts]}, _MORE)


def _read_symbols(workspace: Workspace, request: ReadRequest) -> Reply:
    """With no file named, each symbol is read wherever it is defined."""
    if not request.symbols:
        raise UsageError(advice("Give a filePath, a symbol, or both."))
    by_path: dict[str, list[str]] = {}
    notes = []
    for name in (name for given in request.symbols for name in split_names(given)):
        found = list(dict.fromkeys(each.path for each in symbols.everywhere(workspace.view, name)))
        for path in found[:_FILES_FOR_A_SYMBOL]:
            by_path.setdefault(path, []).append(name)
        if not found:
            notes.append(str(symbols.no_such_symbol(workspace, name, "", [])))
        elif len(found) > _FILES_FOR_A_SYMBOL:
            notes.append(
                f"{name} is defined in {len(found):,} files; {advice('smart_search mode=symbol')} lists them all."
            )
    if not by_path:
        raise CadreError(notes[0])
    # Absolute, so that a file of the same name in the caller's folder cannot stand in.
    requests = [
        request._replace(path=f"{paths.from_os(str(workspace.repo.root))}/{path}", symbols=tuple(names))
        for path, names in by_path.items()
    ]
    if left := requests[MOST_FILES:]:
        notes.append(f"{counted(len(left), 'more file')} left out; name fewer symbols")
    return _read_many(workspace, requests[:MOST_FILES], [Block((f"[{note}]",), priority=1) for note in notes])


def _attempt(workspace: Workspace, request: ReadRequest, room: int) -> tuple[FileReply, int]:
    """One file as a single text within `room`, and its cost. A failure takes the place of the file."""
    name = paths.shown(request.path.removeprefix(f"{workspace.repo.root}/"))
    try:
        _check(request)
        heading = [Block((f"{name}: raw",), priority=2)] if request.mode == "raw" else []
        read = read_file(workspace, request, room)
        read = read._replace(blocks=heading + read.blocks)
    except DamagedError:
        raise
    except (CadreError, OSError) as error:
        why = str(error) if isinstance(error, CadreError) else f"{name} cannot be read: {error.strerror}."
        read = FileReply(list(Reply.of(f"Error: {why}").blocks), {"path": request.path, "error": why})
    fitted = fit(Reply(read.blocks, more=_MORE), room)
    block = Block((f"{fitted.text}\n", f"[{one_line(name, 100)} left out]"), reserved=True)
    return read._replace(blocks=[block]), fitted.tokens + 1


def _read_many(workspace: Workspace, requests: Sequence[ReadRequest], notes: Sequence[Block] = ()) -> Reply:
    """Each file gets an equal share of the budget, and what a small one leaves goes to the larger ones."""
    if not 0 < len(requests) <= MOST_FILES:
        raise UsageError(f"Name from 1 to {MOST_FILES} files, not {len(requests):,}.")
    room = _room(workspace) - sum(tokens.count(note.renderings[0]) + 1 for note in notes)
    attempts = [_attempt(workspace, request, max(room, _LEAST_SHARE)) for request in requests]
    for done, position in enumerate(sorted(range(len(requests)), key=lambda position: attempts[position][1])):
        share = max(room // (len(requests) - done), _LEAST_SHARE)
        if attempts[position][1] > share:
            attempts[position] = _attempt(workspace, requests[position], share - 1)
        room -= attempts[position][1]
    reads = [read for read, _ in attempts]
    for read in reads:
        _record(workspace, read)
    return Reply(
        [*notes, *(block for read in reads for block in read.blocks)],
        {"files": [read.facts for read in reads]},
        "read fewer files, or raise maxTokens",
        exit_code=int(any("error" in read.facts for read in reads)),
    )
