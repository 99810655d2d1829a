"""A progress bar on a terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from cadre.base.model import Progress

_QUIET_SECONDS = 0.3
_DRAW_EVERY_SECONDS = 0.1
_LOG_EVERY_SECONDS = 10
_BAR_WIDTH = 30
_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def progress_display() -> Iterator[Progress]:
    """Yields a progress callback. Quick work shows nothing, and without a terminal long work logs occasional lines."""
    on_terminal = sys.stderr.isatty()
    due = time.monotonic() + (_QUIET_SECONDS if on_terminal else _LOG_EVERY_SECONDS)
    is_drawn = False

    def report(message: str, done: int, total: int) -> None:
        nonlocal due, is_drawn
        if time.monotonic() < due:
            return
        text = f"{message}: {done}/{total}" if total else message
        if on_terminal:
            bar = f" [{'#' * (_BAR_WIDTH * done // total):{_BAR_WIDTH}}]" if total else ""
            click.echo(f"{_CLEAR_LINE}{text}{bar}", nl=False, err=True)
            is_drawn = True
        else:
            click.echo(text, err=True)
        due = time.monotonic() + (_DRAW_EVERY_SECONDS if on_terminal else _LOG_EVERY_SECONDS)

    try:
        yield report
    finally:
        if is_drawn:
            click.echo(_CLEAR_LINE, nl=False, err=True)
