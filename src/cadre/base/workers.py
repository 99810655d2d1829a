"""Running a function in worker processes that may crash or hang without harming the calling process.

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
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import IO, Any, NamedTuple, TypeVar

from cadre.base.errors import CadreError

Item = TypeVar("Item")
Result = TypeVar("Result")

SECONDS_PER_ITEM = 30
_BATCH_SIZE = 16
_IDLE_SECONDS = 120
_SMALL_JOB = 100
_WORKER_DIED = (EOFError, OSError, pickle.UnpicklingError)


class Crash(NamedTuple):
    reason: str


def _start_error(cause: str) -> CadreError:
    return CadreError(f"A worker process could not start ({cause}). Install cadre-fabric again.")


class _Worker:
    """One child process, started again when it dies."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def _send(self, function: bytes, batch: list[Any]) -> IO[bytes]:
        """Sends a batch, starting the process if need be. Returns the stream on which the results will arrive."""
        if is_new := self._process is None:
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
            failure = pickle.load(self._process.stdout)
        except _WORKER_DIED:
            self.stop()
            if not is_new:
                return self._send(function, batch)
            failure = f"{sys.executable} ended at once"
        if failure:
            raise _start_error(failure)
        return self._process.stdout

    def run(self, function: bytes, batch: list[Any]) -> Iterator[tuple[Any, Any]]:
        remaining = deque(batch)
        while remaining:
            replies = self._send(function, list(remaining))
            try:
                while remaining:
                    if isinstance(result := pickle.load(replies), CadreError):
                        raise result
                    yield remaining.popleft(), result
            except _WORKER_DIED:
                self.stop()
                yield remaining.popleft(), Crash(f"the parser crashed or took over {SECONDS_PER_ITEM} s")

    def forget(self) -> None:
        """Makes the worker drop its cached function, which closes whatever that function keeps open."""
        if self._process is not None:
            self._send(pickle.dumps(None), [])

    def stop(self) -> None:
        if self._process is not None:
            with suppress(OSError), self._process:
                self._process.kill()
            self._process = None


# Starting a worker costs far more than parsing an edited file, so one waits a while for the next small job.
_idle_worker: queue.Queue[_Worker] = queue.Queue(maxsize=1)
_starting = threading.Lock()


def start_ahead(prepare: Callable[[None], None]) -> None:
    """Starts an idle worker in the background and has it run `prepare`, so that the next job starts sooner."""

    def start() -> None:
        worker = _Worker()
        # If the worker cannot start, the job that needs it will report the error.
        try:
            with suppress(CadreError, OSError):
                list(worker.run(pickle.dumps(prepare), [None]))
            _release_worker(worker, keep=True)
        finally:
            _starting.release()

    if _idle_worker.empty() and _starting.acquire(blocking=False):
        threading.Thread(target=start, daemon=True).start()


def _acquire_worker() -> _Worker:
    try:
        with _starting:
            return _idle_worker.get_nowait()
    except queue.Empty:
        return _Worker()


def _release_worker(worker: _Worker, keep: bool) -> None:
    if keep:
        with suppress(queue.Full, CadreError):
            worker.forget()
            _idle_worker.put_nowait(worker)
            return
    worker.stop()


atexit.register(lambda: _acquire_worker().stop())


def map_unordered(
    function: Callable[[Item], Result], items: Sequence[Item], processes: int = 1
) -> Iterator[tuple[Item, Result | Crash]]:
    """Yield each item with its result, in no fixed order. The function and the items must be picklable."""
    waiting = deque(list(items[start : start + _BATCH_SIZE]) for start in range(0, len(items), _BATCH_SIZE))
    # Bounded, so that memory stays flat when the reader is the slow side.
    finished: queue.Queue[Any] = queue.Queue(maxsize=2 * processes)

    pickled = pickle.dumps(function)

    def feed() -> None:
        worker, keep = _acquire_worker(), False
        try:
            for batch in _drain(waiting):
                finished.put(list(worker.run(pickled, batch)))
            keep = len(items) <= _SMALL_JOB
        except Exception as error:
            finished.put(error)
        finally:
            _release_worker(worker, keep)
            finished.put(None)

    running = min(processes, len(waiting))
    for _ in range(running):
        threading.Thread(target=feed, daemon=True).start()
    try:
        while running:
            results = finished.get()
            if isinstance(results, Exception):
                raise results
            if results is None:  # One of the feeding threads has ended.
                running -= 1
            else:
                yield from results
    finally:
        waiting.clear()
        while running:
            running -= finished.get() is None


def run_one(function: Callable[[Item], Result], item: Item) -> Result:
    """Runs the function on one item in a worker. A crash raises `CadreError`."""
    ((_, result),) = map_unordered(function, [item])
    if isinstance(result, Crash):
        raise CadreError(f"Could not analyse the file: {result.reason}.")
    return result


def _drain(waiting: deque[Item]) -> Iterator[Item]:
    with suppress(IndexError):
        while True:
            yield waiting.popleft()


def serve() -> None:
    """Runs the worker's main loop. It ends when the parent process does, because stdin then closes."""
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
            # Resetting the watchdog starts a thread, which costs more than parsing a small file.
            if time.monotonic() - armed > seconds / 100:
                faulthandler.dump_traceback_later(seconds, exit=True)
                armed = time.monotonic()
            try:
                result = function(item)
            except ImportError as error:
                # The installation is broken, which is no fault of the item.
                result = _start_error(f"{type(error).__name__}: {error}")
            except Exception as error:
                result = Crash(f"{type(error).__name__}: {error}")
            reply(result)
