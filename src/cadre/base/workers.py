"""Running a function in worker processes that may crash or hang without harm to us.

multiprocessing's pools cannot tell which item killed a worker, and they import from the current folder.
"""

import atexit
import faulthandler
import gc
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from typing import IO, Any, NamedTuple, TypeVar

from cadre.base.errors import CadreError

Item = TypeVar("Item")
Result = TypeVar("Result")

SECONDS_PER_ITEM = 30
_BATCH = 16
_IDLE_SECONDS = 120
_SMALL_JOB = 100
_DIED = (EOFError, OSError, pickle.UnpicklingError)


class Crash(NamedTuple):
    reason: str


def _broken(cause: str) -> CadreError:
    return CadreError(f"A worker process could not start ({cause}). Install cadre-fabric again.")


class _Worker:
    """One child process, started again when it dies."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def _send(self, function: bytes, batch: list[Any]) -> IO[bytes]:
        """Returns where the results will come, once the worker has taken the work."""
        if fresh := self._process is None:
            # -P keeps the user's own modules off the path.
            command = [sys.executable, "-P", "-c", "from cadre.base.workers import serve; serve()"]
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
        assert self._process
        assert self._process.stdin
        assert self._process.stdout
        try:
            pickle.dump((function, batch, SECONDS_PER_ITEM), self._process.stdin)
            self._process.stdin.flush()
            refusal = pickle.load(self._process.stdout)
        except _DIED:
            self.stop()
            if not fresh:
                return self._send(function, batch)
            refusal = f"{sys.executable} ended at once"
        if refusal:
            raise _broken(refusal)
        return self._process.stdout

    def run(self, function: bytes, batch: list[Any]) -> Iterator[tuple[Any, Any]]:
        left = deque(batch)
        while left:
            replies = self._send(function, list(left))
            try:
                while left:
                    if isinstance(result := pickle.load(replies), CadreError):
                        raise result
                    yield left.popleft(), result
            except _DIED:
                self.stop()
                yield left.popleft(), Crash(f"the parser crashed or took over {SECONDS_PER_ITEM} s")

    def forget(self) -> None:
        """Have it drop the function, and with that whatever the function keeps open."""
        if self._process is not None:
            self._send(pickle.dumps(None), [])

    def stop(self) -> None:
        if self._process is not None:
            with suppress(OSError), self._process:
                self._process.kill()
            self._process = None


# Starting a worker costs far more than parsing an edited file, so one waits a while for the next small job.
_spare: queue.Queue[_Worker] = queue.Queue(maxsize=1)


_starting = threading.Lock()


def start_ahead(*modules: str) -> None:
    """Has the spare worker start and import these modules, while this process does other work."""

    def start() -> None:
        worker = _Worker()
        # If it cannot start, the job that needs it will say why.
        try:
            with suppress(CadreError, OSError):
                list(worker.run(pickle.dumps(_import), list(modules)))
            _dismiss(worker, keep=True)
        finally:
            _starting.release()

    if _spare.empty() and _starting.acquire(blocking=False):
        threading.Thread(target=start, daemon=True).start()


def _import(module: str) -> None:
    import_module(module)


def _hire() -> _Worker:
    try:
        with _starting:
            return _spare.get_nowait()
    except queue.Empty:
        return _Worker()


def _dismiss(worker: _Worker, keep: bool) -> None:
    if keep:
        with suppress(queue.Full, CadreError):
            worker.forget()
            _spare.put_nowait(worker)
            return
    worker.stop()


atexit.register(lambda: _hire().stop())


def each(
    function: Callable[[Item], Result], items: Sequence[Item], processes: int = 1
) -> Iterator[tuple[Item, Result | Crash]]:
    """Yield each item with its result, in no fixed order. The function and the items must be picklable."""
    waiting = deque(list(items[start : start + _BATCH]) for start in range(0, len(items), _BATCH))
    # Bounded, so that memory stays flat when the reader is the slow side.
    finished: queue.Queue[Any] = queue.Queue(maxsize=2 * processes)

    pickled = pickle.dumps(function)

    def feed() -> None:
        worker, keep = _hire(), False
        try:
            for batch in _taken(waiting):
                finished.put(list(worker.run(pickled, batch)))
            keep = len(items) <= _SMALL_JOB
        except Exception as error:
            finished.put(error)
        finally:
            _dismiss(worker, keep)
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
    gc.set_threshold(100_000)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def reply(value: object) -> None:
        pickle.dump(value, replies)
        replies.flush()

    # The same function object serves a whole job, so that it can keep a repository open.
    load = lru_cache(maxsize=1)(pickle.loads)
    while True:
        # This watchdog works even while C code holds the interpreter.
        faulthandler.dump_traceback_later(_IDLE_SECONDS, exit=True)
        try:
            pickled, batch, seconds = pickle.load(sys.stdin.buffer)
            function = load(pickled)
        except Exception as error:
            reply(f"{type(error).__name__}: {error}")
            return
        faulthandler.dump_traceback_later(seconds, exit=True)
        armed = time.monotonic()
        reply(None)
        for item in batch:
            # Each setting of the watchdog starts a thread, which costs more than a small file.
            if time.monotonic() - armed > seconds / 100:
                faulthandler.dump_traceback_later(seconds, exit=True)
                armed = time.monotonic()
            try:
                result = function(item)
            except ImportError as error:
                # The installation is broken, which is no fault of the item.
                result = _broken(f"{type(error).__name__}: {error}")
            except Exception as error:
                result = Crash(f"{type(error).__name__}: {error}")
            reply(result)
