"""Checks of what `cf init` set up: the git hooks and the clients."""

import shutil
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import psutil

from cadre.base.errors import CadreError
from cadre.base.text.quoting import counted, listed, one_line
from cadre.git.repo import Repo
from cadre.hooks import install as hooks
from cadre.hooks.dialects import SECONDS
from cadre.hooks.notes import notes_in
from cadre.hooks.scripts import PROGRAM
from cadre.setup.clients import inspection
from cadre.setup.clients.handshake import count_server_tools
from cadre.setup.clients.inspection import ClientStatus
from cadre.setup.clients.install import set_up
from cadre.setup.clients.parts import PORTABLE_COMMAND
from cadre.setup.clients.table import Client
from cadre.setup.doctor.finding import Finding, Level

_WEEK = 7 * 24 * 3600


def _reinstall_hooks(repo: Repo) -> str:
    hooks.install(repo)
    return "installed the git hooks again"


def check_hooks(repo: Repo) -> Iterator[Finding]:
    status = hooks.status(repo)
    repair = None
    if not status.installed:
        level = Level.HINT
        text = "not installed. Queries catch up by themselves; `cf init` saves them the wait."
    elif not status.program_exists:
        level, repair = Level.FAULT, partial(_reinstall_hooks, repo)
        text = f"they do not run: {status.interpreter or 'their script'} is gone. Run `cf doctor --repair`."
    elif status.advice:
        level, text = Level.WARNING, status.advice
    elif status.silent:
        level, repair = Level.FAULT, partial(_reinstall_hooks, repo)
        text = f"cf's hook does not run on {', '.join(status.silent)}. Run `cf doctor --repair`."
    elif not status.up_to_date:
        level, repair = Level.WARNING, partial(_reinstall_hooks, repo)
        text = f"written by another version or installation ({status.interpreter}). `cf init` renews them."
    else:
        level, text = Level.OK, "they run after commit, merge, checkout and rebase"
    facts = {"hooks": {"installed": status.installed, "runs": status.runs}}
    yield Finding("hooks", level, text, repair, facts)


def _set_up_again(repo: Repo, client: Client) -> str:
    if problems := set_up(repo, [client]).problems:
        raise CadreError(problems[0])
    return f"set up {client.name} again"


def _server_state(
    status: ClientStatus, count_tools: Callable[[tuple[str, ...]], int] | None
) -> tuple[Level, str]:
    if not status.command:
        advice = f"Run `cf init --client {status.client.name}`."
        return Level.WARNING, f"{status.file} no longer lists the server. {advice}"
    if status.turned_off:
        return Level.WARNING, f"the server is turned off in {status.file}."
    if list(status.command) == PORTABLE_COMMAND and status.has_standard_args:
        if shutil.which(PORTABLE_COMMAND[0]):
            return Level.OK, f"registered in {status.file}, for the whole team"
        return Level.WARNING, f"{status.file} starts `cf`, which is not on PATH."
    if status.command[0] != PROGRAM[0] or not status.has_standard_args:
        other = f"`{one_line(' '.join(status.command), 160)}`, which is not this installation's own command"
        return Level.WARNING, f"{status.file} starts {other}. It was not run."
    if count_tools is None:
        return Level.OK, f"registered in {status.file}; `cf doctor` starts it"
    try:
        tools = counted(count_tools(status.command), "tool")
    except CadreError as error:
        return Level.FAULT, f"the server in {status.file} {error}"
    text = f"the server in {status.file} starts and lists {tools}"
    return Level.OK, text + ("; its `env` was not applied" if status.has_env else "")


def check_clients(repo: Repo, handshake: bool) -> Iterator[Finding]:
    # Several clients have the same command, which is started only once.
    count_tools = cache(partial(count_server_tools, repo.root)) if handshake else None
    for status in inspection.client_statuses(repo):
        name = status.client.name
        advice = f"Run `cf init --client {name}`."
        # cf did not write a file that came with the clone, so a repair leaves that file alone.
        repair = partial(_set_up_again, repo, status.client) if status.set_up_here else None
        level = Level.FAULT if status.set_up_here else Level.WARNING
        if status.manual_problem:
            yield Finding(name, level, status.manual_problem)
        elif status.fixable_problem:
            yield Finding(name, level, f"{status.fixable_problem} {advice}", repair)
        else:
            yield Finding(name, *_server_state(status, count_tools))
        if status.outdated:
            text = f"outdated or missing rules or hooks: {listed(status.outdated, 1)}"
            yield Finding(name, Level.WARNING, f"{text}. {advice}", repair)


def check_agent_hooks(repo: Repo) -> Iterator[Finding]:
    """Report the last week's failed hooks. A hook that was killed logged nothing, but left a note in `running`."""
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
