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
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

TIMED_OUT, CANCELLED, NOT_FOUND = 124, 130, 127

_CHUNK_BYTES = 1 << 20
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 0.5
_WATCHDOG = f"import sys; sys.stdin.read(); from {__name__} import kill_tree; kill_tree(int(sys.argv[1]))"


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
    """Run a program to its end, passing stdout and stderr to `write` in the order in which they were printed."""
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

    output = _OutputPipe(child, write)
    # If this process is killed, the watchdog's stdin closes, and the watchdog then kills the child.
    watchdog = start_detached_python("-c", _WATCHDOG, str(child.pid))
    deadline = time.monotonic() + timeout
    stopped = None
    try:
        while not stopped and child.poll() is None:
            output.forward()
            if is_cancelled():
                stopped = Ending(CANCELLED, "cancelled")
            elif time.monotonic() > deadline:
                stopped = Ending(TIMED_OUT, "timed out")
        if not stopped:
            output.drain()
    finally:
        if child.poll() is None or output.is_open:
            _terminate(child, output)
        _signal_group(child.pid, signal.SIGTERM)
        with watchdog:
            watchdog.kill()
    code = child.wait()
    return stopped or Ending(code if code >= 0 else 128 - code)


def start_detached_python(*arguments: str) -> subprocess.Popen[bytes]:
    """Start Python in a session of its own, with a pipe for stdin that closes however this process dies."""
    return subprocess.Popen(
        [sys.executable, "-P", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        env=os.environ,
    )


def kill_tree(pid: int) -> None:
    _kill(pid, _process_tree(pid))


def _process_tree(pid: int) -> list["psutil.Process"]:
    import psutil

    with contextlib.suppress(psutil.Error):
        leader = psutil.Process(pid)
        return [leader, *leader.children(recursive=True)]
    return []


def _kill(group_id: int, processes: list["psutil.Process"]) -> None:
    """Kill a process group and the given processes, which may have left the group. Windows has no groups."""
    import psutil

    _signal_group(group_id, getattr(signal, "SIGKILL", signal.SIGTERM))
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()


class _OutputPipe:
    """Forwards a child's output. A thread reads the pipe, since Windows cannot wait on a pipe with a timeout."""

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

    def forward(self) -> None:
        """Forward the next chunk if one comes soon. Once the pipe has closed, wait briefly for the child instead."""
        with contextlib.suppress(queue.Empty, subprocess.TimeoutExpired):
            if not self.is_open:
                self._child.wait(_POLL_SECONDS)
            elif chunk := self._chunks.get(timeout=_POLL_SECONDS):
                self._write(chunk)
            else:
                self.is_open = False

    def drain(self) -> None:
        """Forward the remaining output, but not for long: a descendant of the child may hold the pipe open for ever."""
        for _ in range(self._chunks.qsize()):
            self.forward()
        deadline = time.monotonic() + _GRACE_SECONDS
        while self.is_open and time.monotonic() < deadline:
            self.forward()


def _terminate(child: subprocess.Popen[bytes], output: _OutputPipe) -> None:
    """Ask the child's process group to end, collect its last output, and then kill whatever is left."""
    processes = _process_tree(child.pid) if child.poll() is None else []
    try:
        _signal_group(child.pid, signal.SIGTERM)
        output.drain()
    finally:
        _kill(child.pid, processes)


def _signal_group(group_id: int, number: int) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(group_id, number)
