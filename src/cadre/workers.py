"""Running a function in worker processes that may crash or hang without harm to us.

multiprocessing's pools cannot tell which item killed a worker, and they import from the current folder.
"""

import faulthandler
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import IO, Any, NamedTuple, TypeVar

from cadre.errors import CadreError

Item = TypeVar("Item")
Result = TypeVar("Result")

SECONDS_PER_ITEM = 30
_BATCH = 16


class Crash(NamedTuple):
    reason: str


class _Worker:
    """One child process, started again when it dies."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function
        self._process: subprocess.Popen[bytes] | None = None

    def _pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        if self._process is None:
            # -P keeps the user's own modules off the path.
            command = [sys.executable, "-P", "-c", "from cadre.workers import serve; serve()"]
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
        assert self._process.stdin
        assert self._process.stdout
        return self._process.stdin, self._process.stdout

    def run(self, batch: list[Any]) -> Iterator[tuple[Any, Any]]:
        left = deque(batch)
        while left:
            requests, replies = self._pipes()
            try:
                pickle.dump((self._function, list(left)), requests)
                requests.flush()
                while left:
                    result = pickle.load(replies)
                    yield left.popleft(), result
            except (EOFError, OSError, pickle.UnpicklingError):
                self.stop()
                yield left.popleft(), Crash(f"the parser crashed or took over {SECONDS_PER_ITEM} s")

    def stop(self) -> None:
        if self._process is not None:
            with suppress(OSError), self._process:
                self._process.kill()
            self._process = None


def each(
    function: Callable[[Item], Result], items: Sequence[Item], processes: int = 1
) -> Iterator[tuple[Item, Result | Crash]]:
    """Yield each item with its result, in no fixed order. The function and the items must be picklable."""
    waiting = deque(list(items[start : start + _BATCH]) for start in range(0, len(items), _BATCH))
    # Bounded, so that memory stays flat when the reader is the slow side.
    finished: queue.Queue[Any] = queue.Queue(maxsize=2 * processes)

    def feed() -> None:
        worker = _Worker(function)
        try:
            for batch in _taken(waiting):
                finished.put(list(worker.run(batch)))
        except Exception as error:
            finished.put(error)
        finally:
            worker.stop()
            finished.put(None)

    running = min(processes, len(waiting))
    for _ in range(running):
        threading.Thread(target=feed, daemon=True).start()
    try:
        while running:
            results = finished.get()
            if isinstance(results, Exception):
                raise results
            running -= results is None
            yield from results or ()
    finally:
        waiting.clear()
        while running:
            running -= finished.get() is None


def one(function: Callable[[Item], Result], item: Item) -> Result:
    """The result for one item; a crash becomes an error."""
    ((_, result),) = each(function, [item])
    if isinstance(result, Crash):
        raise CadreError(f"Could not analyse the file: {result.reason}.")
    return result


def _taken(waiting: deque[Item]) -> Iterable[Item]:
    with suppress(IndexError):
        while True:
            yield waiting.popleft()


def serve() -> None:
    """The worker's side. It ends when its parent does, because its input closes."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while True:
        function, batch = pickle.load(sys.stdin.buffer)
        for item in batch:
            # This watchdog works even while C code holds the interpreter.
            faulthandler.dump_traceback_later(SECONDS_PER_ITEM, exit=True)
            try:
                result = function(item)
            except Exception as error:
                result = Crash(f"{type(error).__name__}: {error}")
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(result, replies)
            replies.flush()
