"""The reply to a read of one file, or of several that share the budget."""

from collections.abc import Sequence

from cadre.base.errors import CadreError, DamagedError, UsageError
from cadre.base.reply import Block, Reply
from cadre.base.text import paths, tokens
from cadre.base.text.calls import advice
from cadre.base.text.quoting import counted, one_line
from cadre.features.read.locations import expand_locations
from cadre.features.read.one_file import FileReply, read_file
from cadre.features.read.request import ReadRequest, split_names
from cadre.features.read.served import remember
from cadre.govern.governor import fit
from cadre.graph import symbols
from cadre.workspace.workspace import Workspace

MOST_FILES = 100
_MOST_SYMBOLS = 50
_FILES_FOR_A_SYMBOL = 5
_BUDGET_NOTE_TOKENS = 12
"""Set aside for the note that says how much of a shared budget is left."""
_LEAST_TOKENS_PER_FILE = 70
_OVER_BUDGET_HINT = "raise maxTokens, or ask for less"


def _available_tokens(workspace: Workspace) -> int:
    _ = workspace.index  # Opening the index may add a warning, which has to be counted.
    inline = workspace.warnings if workspace.caller.via == "mcp" else []
    warnings = sum(tokens.count(warning) + 3 for warning in inline)
    return workspace.budget - _BUDGET_NOTE_TOKENS - min(warnings, workspace.budget // 3)


def _check_symbol_count(request: ReadRequest) -> None:
    if sum(len(split_names(given)) for given in request.symbols) > _MOST_SYMBOLS:
        raise UsageError(f"Name at most {_MOST_SYMBOLS} symbols at a time, or read the whole file.")


def _remember_version(workspace: Workspace, read: FileReply) -> None:
    if read.facts.get("hash"):
        remember(workspace, workspace.source(read.facts["path"]))


def read_all(workspace: Workspace, requests: Sequence[ReadRequest], as_batch: bool = False) -> Reply:
    parts = [part for request in requests[: MOST_FILES + 1] for part in expand_locations(workspace, request)]
    if len(parts) != 1 or as_batch:
        return _read_many(workspace, parts if len(requests) <= MOST_FILES else requests)
    (request,) = parts
    _check_symbol_count(request)
    if not request.path:
        return _read_symbols(workspace, request)
    read = read_file(workspace, request, _available_tokens(workspace))
    _remember_version(workspace, read)
    return Reply(read.blocks, read.facts | {"files": [read.facts]}, _OVER_BUDGET_HINT)


def _read_symbols(workspace: Workspace, request: ReadRequest) -> Reply:
    """With no file named, each symbol is read wherever it is defined."""
    if not request.symbols:
        raise UsageError(advice("Give a filePath, a symbol, or both."))
    by_path: dict[str, list[str]] = {}
    notes = []
    for name in (name for given in request.symbols for name in split_names(given)):
        files = list(dict.fromkeys(symbol.path for symbol in symbols.everywhere(workspace.view, name)))
        for path in files[:_FILES_FOR_A_SYMBOL]:
            by_path.setdefault(path, []).append(name)
        if not files:
            notes.append(str(symbols.no_such_symbol(workspace, name, "", [])))
        elif len(files) > _FILES_FOR_A_SYMBOL:
            search = advice("smart_search mode=symbol")
            notes.append(f"{name} is defined in {len(files):,} files; {search} lists them all.")
    if not by_path:
        raise CadreError(notes[0])
    # The paths are absolute, so that a file of the same name in the caller's folder is not read instead.
    requests = [
        request._replace(path=f"{paths.from_os(str(workspace.repo.root))}/{path}", symbols=tuple(names))
        for path, names in by_path.items()
    ]
    if omitted := requests[MOST_FILES:]:
        notes.append(f"{counted(len(omitted), 'more file')} left out; name fewer symbols")
    return _read_many(workspace, requests[:MOST_FILES], [Block((f"[{note}]",), priority=1) for note in notes])


def _read_fitted(workspace: Workspace, request: ReadRequest, room: int) -> tuple[FileReply, int]:
    """Reads a file into one block of at most `room` tokens, with its cost. A failure becomes the block's text."""
    name = paths.shown(request.path.removeprefix(f"{workspace.repo.root}/"))
    try:
        _check_symbol_count(request)
        heading = [Block((f"{name}: raw",), priority=2)] if request.mode == "raw" else []
        read = read_file(workspace, request, room)
        read = read._replace(blocks=heading + read.blocks)
    except DamagedError:
        raise
    except (CadreError, OSError) as error:
        why = str(error) if isinstance(error, CadreError) else f"{name} cannot be read: {error.strerror}."
        read = FileReply(list(Reply.of(f"Error: {why}").blocks), {"path": request.path, "error": why})
    fitted = fit(Reply(read.blocks, more=_OVER_BUDGET_HINT), room)
    block = Block((f"{fitted.text}\n", f"[{one_line(name, 100)} left out]"), reserved=True)
    return read._replace(blocks=[block]), fitted.tokens + 1


def _read_many(workspace: Workspace, requests: Sequence[ReadRequest], notes: Sequence[Block] = ()) -> Reply:
    """Each file gets an equal share of the budget, and what a small file leaves goes to the larger ones."""
    if not 0 < len(requests) <= MOST_FILES:
        raise UsageError(f"Name from 1 to {MOST_FILES} files, not {len(requests):,}.")
    room = _available_tokens(workspace) - sum(tokens.count(note.renderings[0]) + 1 for note in notes)
    attempts = [_read_fitted(workspace, request, max(room, _LEAST_TOKENS_PER_FILE)) for request in requests]
    reads, costs = [read for read, _ in attempts], [cost for _, cost in attempts]
    for done, position in enumerate(sorted(range(len(requests)), key=costs.__getitem__)):
        share = max(room // (len(requests) - done), _LEAST_TOKENS_PER_FILE)
        if costs[position] > share:
            reads[position], costs[position] = _read_fitted(workspace, requests[position], share - 1)
        room -= costs[position]
    for read in reads:
        _remember_version(workspace, read)
    return Reply(
        [*notes, *(block for read in reads for block in read.blocks)],
        {"files": [read.facts for read in reads]},
        "read fewer files, or raise maxTokens",
        exit_code=int(any("error" in read.facts for read in reads)),
    )
