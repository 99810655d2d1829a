"""What the clients' files say about us now."""

import os
import re
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

from cadre.base.errors import CadreError
from cadre.git.repo import Repo
from cadre.hooks.dialects import DIALECTS
from cadre.setup.clients import files, placement, table
from cadre.setup.clients.parts import is_ours, serve_options
from cadre.setup.clients.placement import Placed
from cadre.setup.clients.receipt import Receipt
from cadre.setup.clients.table import CLIENTS, Client
from cadre.syntax import jsonc


class Configured(NamedTuple):
    client: Client
    file: str
    set_up_here: bool
    """By `cf init` in this worktree, rather than by hand or by a commit."""
    problem: str = ""
    """One that `cf init` mends."""
    flaw: str = ""
    """One that only the user can, with its fix."""
    command: tuple[str, ...] = ()
    """Empty if the entry is gone."""
    plain: bool = False
    """The arguments are what `cf init` writes, but for a choice of tools."""
    has_env: bool = False
    turned_off: bool = False
    outdated: tuple[str, ...] = ()


def flaw(client: Client, config: Placed, root: Path) -> str:
    """Why the client would ignore its list of servers, which we can read. Empty if it would not."""
    with files.untouched_on_error(Path(config.name)):
        contents = files.read(config.path(root))
    if not contents.encoding.startswith("utf-8"):
        return f"{client.name} cannot read {config.name}, which is {contents.encoding.upper()}. Save it as UTF-8."
    present = {
        table.COMMENTS: jsonc.has_comments(contents.text),
        table.TRAILING_COMMA: jsonc.has_trailing_comma(contents.text),
        table.BOM: contents.encoding == "utf-8-sig",
    }
    found = " and ".join(what for what in client.refuses if present[what])
    return found and f"{client.name} cannot read {config.name} while it holds {found}. Correct that by hand."


def _is_current(placed: Placed, root: Path) -> bool:
    try:
        text = files.read(placed.path(root)).text
        return reduce(lambda edited, part: part.add(edited), placed.parts, text) == text
    except (CadreError, OSError, ValueError, RecursionError):
        return False


def _described(found: Configured, entry: Any, repo: Repo) -> Configured:
    fields = entry if isinstance(entry, dict) else {}
    args = fields["args"] if isinstance(fields.get("args"), list) else []
    command = tuple(map(str, [fields.get("command", fields.get("url", "")), *args]))
    turned_off = fields.get("disabled") is True or fields.get("enabled") is False
    found = found._replace(command=command, has_env=bool(fields.get("env")), turned_off=turned_off)
    if not is_ours(entry):
        return found
    options = serve_options(list(command))
    if placement.server(found.client, repo).is_shared:
        return found._replace(problem=f"{found.file} is tracked by git, but names the Python of one machine.")
    if not os.access(command[0].replace("\0", ""), os.X_OK) and Path(command[0]).is_absolute():
        return found._replace(problem=f"{found.file} starts {command[0]!r}, which does not exist.")
    if args != placement.server(found.client, repo).args + options:
        return found._replace(problem=f"{found.file} starts the server for another folder.")
    guidance = (*placement.guidance(found.client, repo), *placement.hooks(found.client, repo))
    outdated = tuple(placed.name for placed in guidance if not _is_current(placed, repo.root))
    plain = bool(re.fullmatch(r"(--tools[ =][\w,]+)?", " ".join(options)))
    return found._replace(plain=plain, outdated=outdated)


def _is_in_use(client: Client, root: Path) -> bool:
    """Clients that share a list of servers are told apart by their files of hooks."""
    sharing = [other for other in CLIENTS if other.config == client.config]
    with_hooks = [other for other in sharing if other.hooks and (root / DIALECTS[other.hooks].file).exists()]
    return client in (with_hooks or sharing)[:1]


def configured(repo: Repo) -> Iterator[Configured]:
    """The clients that have our server, or had it."""
    set_up = Receipt.load(repo).configs
    for client in (client for client in CLIENTS if _is_in_use(client, repo.root)):
        config = placement.config(client, repo)
        found = Configured(client, config.name, client.config in set_up)
        try:
            with files.untouched_on_error(Path(config.name)):
                entry = placement.server(client, repo).read(files.read(config.path(repo.root)).text)
        except CadreError as error:
            if found.set_up_here:
                cause = (
                    files.cause(error.__cause__) if error.__cause__ else "a symlink leads out of the project"
                )
                yield found._replace(flaw=f"{config.name} cannot be read: {cause}. Correct that by hand.")
            continue
        if entry is not None:
            yield _described(found._replace(flaw=flaw(client, config, repo.root)), entry, repo)
        elif found.set_up_here:
            yield found
