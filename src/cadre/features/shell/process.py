"""Running one program with no shell and no stdin, and leaving none of its processes behind."""

import contextlib
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

TIMED_OUT, CANCELLED, NOT_FOUND = 124, 130, 127

_CHUNK_BYTES = 1 << 20
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 0.5
_GUARD = f"import sys; sys.stdin.read(); from {__name__} import kill_tree; kill_tree(int(sys.argv[1]))"


@dataclass(frozen=True)
class Ending:
    exit_code: int  # As a shell reports it: 128 + N after signal N.
    state: str = "finished"  # Or "timed out" or "cancelled".


def execute(
    argv: list[str],
    cwd: Path,
    environment: Mapping[str, str],
    write: Callable[[bytes], None],
    timeout: float,
    is_cancelled: Callable[[], bool],
) -> Ending:
    """Run to the end, passing stdout and stderr to `write` in the order in which they were printed."""
    try:
        child = subprocess.Popen(
            argv,
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )
    except OSError as error:
        missing = isinstance(error, FileNotFoundError | NotADirectoryError) and cwd.is_dir()
        reason = "not found in the project or on PATH. Install it" if missing else error.strerror
        write(f"Cannot start {Path(argv[0]).name}: {reason}.\n".encode(errors="replace"))
        return Ending(NOT_FOUND)

    output, guard = _Output(child, write), _guard(child)
    deadline = time.monotonic() + timeout
    stopped = None
    try:
        while not stopped and child.poll() is None:
            output.pass_on()
            if is_cancelled():
                stopped = Ending(CANCELLED, "cancelled")
            elif time.monotonic() > deadline:
                stopped = Ending(TIMED_OUT, "timed out")
        if not stopped:
            output.drain()
    finally:
        if child.poll() is None or output.is_open:
            _end_all(child, output)
        _signal_group(child, signal.SIGTERM)
        with guard:
            guard.kill()
    code = child.wait()
    return stopped or Ending(code if code >= 0 else 128 - code)


def _guard(child: subprocess.Popen[bytes]) -> subprocess.Popen[bytes]:
    """A process that ends the child if we are killed: its input closes however we die."""
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _GUARD, str(child.pid)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def kill_tree(pid: int) -> None:
    import psutil

    with contextlib.suppress(psutil.Error):
        leader = psutil.Process(pid)
        for process in (*leader.children(recursive=True), leader):
            with contextlib.suppress(psutil.Error):
                process.kill()
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


class _Output:
    """A child's pipe. A thread reads it, since Windows cannot wait on a pipe with a timeout."""

    def __init__(self, child: subprocess.Popen[bytes], write: Callable[[bytes], None]) -> None:
        self.is_open = True
        self._child = child
        self._write = write
        self._chunks: queue.Queue[bytes] = queue.Queue(maxsize=8)
        threading.Thread(target=self._read, args=(child.stdout,), daemon=True).start()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(_CHUNK_BYTES):
                self._chunks.put(chunk)
        self._chunks.put(b"")

    def pass_on(self) -> None:
        """Wait a moment for the next chunk, or for the child once the pipe has closed."""
        with contextlib.suppress(queue.Empty, subprocess.TimeoutExpired):
            if not self.is_open:
                self._child.wait(_POLL_SECONDS)
            elif chunk := self._chunks.get(timeout=_POLL_SECONDS):
                self._write(chunk)
            else:
                self.is_open = False

    def drain(self) -> None:
        """Pass on what is left. A process that outlives the child may hold the pipe open for ever."""
        for _ in range(self._chunks.qsize()):
            self.pass_on()
        deadline = time.monotonic() + _GRACE_SECONDS
        while self.is_open and time.monotonic() < deadline:
            self.pass_on()


def _end_all(child: subprocess.Popen[bytes], output: _Output) -> None:
    import psutil

    # Descendants may have left the group, and on Windows there is none.
    processes = []
    if child.poll() is None:
        with contextlib.suppress(psutil.Error):
            leader = psutil.Process(child.pid)
            processes = [leader, *leader.children(recursive=True)]
    try:
        _signal_group(child, signal.SIGTERM)
        output.drain()
    finally:
        _signal_group(child, getattr(signal, "SIGKILL", signal.SIGTERM))
        for process in processes:
            with contextlib.suppress(psutil.Error):
                process.kill()


def _signal_group(child: subprocess.Popen[bytes], number: int) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, number)
