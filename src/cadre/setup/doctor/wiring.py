"""Checks of what `cf init` set up: the git hooks and the clients."""

import shutil
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import psutil

from cadre.base.errors import CadreError
from cadre.base.text.quoting import counted, one_line
from cadre.git.repo import Repo
from cadre.hooks import install as hooks
from cadre.hooks.dialects import SECONDS
from cadre.hooks.notes import notes_in
from cadre.hooks.scripts import PROGRAM
from cadre.setup.clients import inspection
from cadre.setup.clients.handshake import shake_hands
from cadre.setup.clients.inspection import Configured
from cadre.setup.clients.install import set_up
from cadre.setup.clients.parts import SHARED_COMMAND
from cadre.setup.clients.table import Client
from cadre.setup.doctor.finding import Finding, Level

_WEEK = 7 * 24 * 3600


def _reinstall_hooks(repo: Repo) -> str:
    hooks.install(repo)
    return "installed the git hooks again"


def check_hooks(repo: Repo) -> Iterator[Finding]:
    status = hooks.status(repo)
    mend = None
    if not status.installed:
        level, text = (
            Level.HINT,
            "not installed. Queries catch up by themselves; `cf init` saves them the wait.",
        )
    elif not status.program_exists:
        level, mend = Level.FAULT, partial(_reinstall_hooks, repo)
        text = f"they do not run: {status.interpreter or 'their script'} is gone. Run `cf doctor --repair`."
    elif status.advice:
        level, text = Level.WARNING, status.advice
    elif status.silent:
        level, mend = Level.FAULT, partial(_reinstall_hooks, repo)
        text = f"ours does not run on {', '.join(status.silent)}. Run `cf doctor --repair`."
    elif not status.up_to_date:
        level, mend = Level.WARNING, partial(_reinstall_hooks, repo)
        text = f"written by another version or installation ({status.interpreter}). `cf init` renews them."
    else:
        level, text = Level.OK, "they run after commit, merge, checkout and rebase"
    yield Finding("hooks", level, text, mend, {"hooks": {"installed": status.installed, "runs": status.runs}})


def _set_up_again(repo: Repo, client: Client) -> str:
    if problems := set_up(repo, [client]).problems:
        raise CadreError(problems[0])
    return f"set up {client.name} again"


def _server_state(found: Configured, start: Callable[[tuple[str, ...]], int] | None) -> tuple[Level, str]:
    if not found.command:
        return (
            Level.WARNING,
            f"{found.file} no longer lists the server. Run `cf init --client {found.client.name}`.",
        )
    if found.turned_off:
        return Level.WARNING, f"the server is turned off in {found.file}."
    if list(found.command) == SHARED_COMMAND and found.plain:
        if shutil.which(SHARED_COMMAND[0]):
            return Level.OK, f"registered in {found.file}, for the whole team"
        return Level.WARNING, f"{found.file} starts `cf`, which is not on PATH."
    if found.command[0] != PROGRAM[0] or not found.plain:
        other = f"`{one_line(' '.join(found.command), 160)}`, which is not this installation's own command"
        return Level.WARNING, f"{found.file} starts {other}. It was not run."
    if start is None:
        return Level.OK, f"registered in {found.file}; `cf doctor` starts it"
    try:
        text = f"the server in {found.file} starts and lists {counted(start(found.command), 'tool')}"
    except CadreError as error:
        return Level.FAULT, f"the server in {found.file} {error}"
    return Level.OK, text + ("; its `env` was not applied" if found.has_env else "")


def check_clients(repo: Repo, handshake: bool) -> Iterator[Finding]:
    start = cache(partial(shake_hands, repo.root)) if handshake else None  # several have the same command
    for found in inspection.configured(repo):
        name = found.client.name
        advice = f"Run `cf init --client {name}`."
        # A file that came with the clone is not broken by our doing, and a repair does not touch it.
        mend = partial(_set_up_again, repo, found.client) if found.set_up_here else None
        grave = Level.FAULT if found.set_up_here else Level.WARNING
        if found.flaw:
            yield Finding(name, grave, found.flaw)
        elif found.problem:
            yield Finding(name, grave, f"{found.problem} {advice}", mend)
        else:
            yield Finding(name, *_server_state(found, start))
        if found.outdated:
            more = f" and {len(found.outdated) - 1} more" if found.outdated[1:] else ""
            yield Finding(
                name,
                Level.WARNING,
                f"outdated or missing rules or hooks: {found.outdated[0]}{more}. {advice}",
                mend,
            )


def check_agent_hooks(repo: Repo) -> Iterator[Finding]:
    """The failures of the last week. A hook that the client killed could record none, but has left its note."""
    notes = notes_in(repo.git_dir)
    running, now = notes.inside("running"), time.time()
    for name in running.names():
        moment, started = running.read(name), Path(running.path(name)).stat().st_mtime
        if now - started > SECONDS.get(moment, 0) or not psutil.pid_exists(int(name.partition(".")[0])):
            notes.log("failed", moment=moment, why="the client stopped it before it had finished")
            running.remove(name)
    if failures := [entry for entry in notes.logged(now - _WEEK) if entry["what"] == "failed"]:
        last = failures[-1]
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(last["at"]))
        text = f"{counted(len(failures), 'run')} did not finish this week. "
        text += f"The last, at the {last['moment']} on {when}: {last['why']}"
        yield Finding("agent hooks", Level.WARNING, text, facts={"agent_hook_failures": len(failures)})
