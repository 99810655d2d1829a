"""Reading the clients' files to see whether cf is set up in them, and what is wrong."""

import os
import re
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

from cadre.base.errors import CadreError
from cadre.git.repo import Repo
from cadre.hooks.dialects import DIALECTS
from cadre.setup.clients import jsonc, placement, table, user_files
from cadre.setup.clients.parts import is_cf_entry, serve_options
from cadre.setup.clients.placement import TargetFile
from cadre.setup.clients.receipt import Receipt
from cadre.setup.clients.table import CLIENTS, Client


class ClientStatus(NamedTuple):
    client: Client
    file: str
    set_up_here: bool
    """The client was set up by `cf init` in this worktree, rather than by hand or by a commit."""
    fixable_problem: str = ""
    """A problem that `cf init` can fix."""
    manual_problem: str = ""
    """A problem that only the user can fix, with advice on how."""
    command: tuple[str, ...] = ()
    """The command that starts the server. Empty if the server's entry is gone."""
    has_standard_args: bool = False
    """The arguments are what `cf init` writes, apart from any `--tools` option."""
    has_env: bool = False
    turned_off: bool = False
    outdated: tuple[str, ...] = ()


def why_client_cannot_read(client: Client, config: TargetFile, root: Path) -> str:
    """Why the client would ignore its list of servers, even though cf can read the file. Empty if it would not."""
    with user_files.untouched_on_error(Path(config.name)):
        contents = user_files.read(config.path(root))
    if not contents.encoding.startswith("utf-8"):
        return f"{client.name} cannot read {config.name}, which is {contents.encoding.upper()}. Save it as UTF-8."
    present = {
        table.COMMENTS: jsonc.has_comments(contents.text),
        table.TRAILING_COMMA: jsonc.has_trailing_comma(contents.text),
        table.BOM: contents.encoding == "utf-8-sig",
    }
    if refused := " and ".join(feature for feature in client.refuses if present[feature]):
        return f"{client.name} cannot read {config.name} while it holds {refused}. Correct that by hand."
    return ""


def _is_current(target: TargetFile, root: Path) -> bool:
    try:
        text = user_files.read(target.path(root)).text
        return reduce(lambda edited, part: part.add(edited), target.parts, text) == text
    except (CadreError, OSError, ValueError, RecursionError):
        return False


def _with_entry_details(status: ClientStatus, entry: Any, repo: Repo) -> ClientStatus:
    fields = entry if isinstance(entry, dict) else {}
    args = fields["args"] if isinstance(fields.get("args"), list) else []
    command = tuple(map(str, [fields.get("command", fields.get("url", "")), *args]))
    turned_off = fields.get("disabled") is True or fields.get("enabled") is False
    status = status._replace(command=command, has_env=bool(fields.get("env")), turned_off=turned_off)
    if not is_cf_entry(entry):
        return status
    client, options = status.client, serve_options(list(command))
    expected = placement.server_entry(client, repo)
    if expected.is_tracked:
        problem = "is tracked by git, but names the Python of one machine"
    elif not os.access(command[0].replace("\0", ""), os.X_OK) and Path(command[0]).is_absolute():
        problem = f"starts {command[0]!r}, which does not exist"
    elif args != expected.args + options:
        problem = "starts the server for another folder"
    else:
        targets = (*placement.guidance_files(client, repo), *placement.hook_files(client, repo))
        outdated = tuple(target.name for target in targets if not _is_current(target, repo.root))
        is_standard = bool(re.fullmatch(r"(--tools[ =][\w,]+)?", " ".join(options)))
        return status._replace(has_standard_args=is_standard, outdated=outdated)
    return status._replace(fixable_problem=f"{status.file} {problem}.")


def _is_in_use(client: Client, root: Path) -> bool:
    """Of the clients that share a list of servers, only one counts as in use: the first that has a file of hooks."""
    sharing = [other for other in CLIENTS if other.config == client.config]
    with_hooks = [other for other in sharing if other.hooks and (root / DIALECTS[other.hooks].file).exists()]
    return client in (with_hooks or sharing)[:1]


def client_statuses(repo: Repo) -> Iterator[ClientStatus]:
    """The status of each client that lists cf's server, or that `cf init` has set up."""
    set_up = Receipt.load(repo).configs
    for client in (client for client in CLIENTS if _is_in_use(client, repo.root)):
        config = placement.config_file(client, repo)
        status = ClientStatus(client, config.name, client.config in set_up)
        try:
            entry = placement.server_entry(client, repo).read(user_files.read(config.path(repo.root)).text)
        except (CadreError, OSError, ValueError, RecursionError) as error:
            if status.set_up_here:
                is_symlink = isinstance(error, CadreError)
                why = "a symlink leads out of the project" if is_symlink else user_files.describe_error(error)
                problem = f"{config.name} cannot be read: {why}. Correct that by hand."
                yield status._replace(manual_problem=problem)
            continue
        if entry is not None:
            status = status._replace(manual_problem=why_client_cannot_read(client, config, repo.root))
            yield _with_entry_details(status, entry, repo)
        elif status.set_up_here:
            yield status
