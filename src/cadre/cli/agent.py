"""Handing a prompt to the agent command that the user typed. The agent gets the terminal."""

import errno
import os
import signal
import subprocess
from pathlib import Path

import click

_NOT_RUN, _NOT_FOUND, _SIGNALLED = 126, 127, 128


def run(command: list[str], prompt: str, on_stdin: bool, directory: Path) -> int:
    """Runs the agent with the prompt, and returns its exit status as a shell would report it."""
    data = prompt.replace("\0", "␀").encode()
    try:
        child = subprocess.Popen(
            command if on_stdin else [*command, data],
            cwd=directory,
            env=os.environ,
            stdin=subprocess.PIPE if on_stdin else None,
        )
    except OSError as error:
        advice = " Pass the prompt with --stdin." if error.errno == errno.E2BIG else ""
        click.echo(f"cf: {command[0]} could not be started: {error.strerror}.{advice}", err=True)
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_RUN
    # Ctrl-C reaches the agent from the terminal, and many agents go on after it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda number, frame: child.terminate())
    child.communicate(data if on_stdin else None)
    return child.returncode if child.returncode >= 0 else _SIGNALLED - child.returncode
