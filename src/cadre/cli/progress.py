"""A progress bar on a terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from cadre.base.model import Progress

if TYPE_CHECKING:
    import rich.progress

_QUIET_SECONDS = 0.3
_LOG_EVERY_SECONDS = 10


@contextmanager
def progress_display() -> Iterator[Progress]:
    """Quick work shows nothing. Without a terminal, long work logs a line now and then."""
    started = logged = time.monotonic()
    on_terminal = sys.stderr.isatty()
    with ExitStack() as stack:

        @cache
        def bar() -> tuple["rich.progress.Progress", "rich.progress.TaskID"]:
            from rich.console import Console
            from rich.progress import MofNCompleteColumn
            from rich.progress import Progress as Bar

            display = Bar(
                *Bar.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True), transient=True
            )
            return stack.enter_context(display), display.add_task("")

        def report(message: str, done: int, total: int) -> None:
            nonlocal logged
            now = time.monotonic()
            if on_terminal and now - started > _QUIET_SECONDS:
                display, task = bar()
                display.update(task, description=message, completed=done, total=total or None)
            elif now - logged > _LOG_EVERY_SECONDS:
                logged = now
                sys.stderr.write(f"{message}: {done}/{total}\n" if total else f"{message}\n")

        yield report
