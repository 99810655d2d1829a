"""What the clients' files say about us now."""

import os
import re
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

from cadre.clients import files, placement
from cadre.clients.parts import is_ours, serve_options
from cadre.clients.placement import Placed
from cadre.clients.receipt import Receipt
from cadre.clients.table import CLIENTS, Client
from cadre.errors import CadreError
from cadre.git.repo import Repo


class Configured(NamedTuple):
    client: Client
    file: str
    set_up_here: bool
    """By `cf init` in this worktree, rather than by hand or by a commit."""
    problem: str = ""
    command: tuple[str, ...] = ()
    plain: bool = False
    """The arguments are what `cf init` writes, but for a choice of tools."""
    has_env: bool = False
    outdated: tuple[str, ...] = ()


def _is_current(placed: Placed, root: Path) -> bool:
    try:
        text = files.read(placed.path(root)).text
        return reduce(lambda edited, part: part.add(edited), placed.parts, text) == text
    except (CadreError, OSError, ValueError, RecursionError):
        return False


def _described(found: Configured, entry: Any, root: Path) -> Configured:
    fields = entry if isinstance(entry, dict) else {}
    args = fields["args"] if isinstance(fields.get("args"), list) else []
    command = tuple(map(str, [fields.get("command", fields.get("url", "")), *args]))
    found = found._replace(command=command, has_env=bool(fields.get("env")))
    if not is_ours(entry):
        return found
    options = serve_options(list(command))
    if not os.access(command[0].replace("\0", ""), os.X_OK) and Path(command[0]).is_absolute():
        return found._replace(problem=f"{found.file} starts {command[0]!r}, which does not exist.")
    if args != placement.server(found.client, root).args + options:
        return found._replace(problem=f"{found.file} starts the server for another folder.")
    outdated = (
        placed.name for placed in placement.guidance(found.client, root) if not _is_current(placed, root)
    )
    plain = bool(re.fullmatch(r"(--tools[ =][\w,]+)?", " ".join(options)))
    return found._replace(plain=plain, outdated=tuple(outdated))


def configured(repo: Repo) -> Iterator[Configured]:
    """The clients that have our server, or had it."""
    set_up = Receipt.load(repo).clients
    for client in CLIENTS.values():
        config = placement.config(client, repo.root)
        found = Configured(client, config.name, client.name in set_up)
        try:
            with files.untouched_on_error(Path(config.name)):
                entry = placement.server(client, repo.root).read(files.read(config.path(repo.root)).text)
        except CadreError as error:
            if found.set_up_here:
                yield found._replace(
                    problem=f"{config.name} cannot be read: {error.__cause__ or 'a bad symlink'}."
                )
            continue
        if entry is not None:
            yield _described(found, entry, repo.root)
