"""Language servers: child processes that start on demand, stay running between calls, and end with this process."""

import atexit
import itertools
import queue
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from cadre.base.errors import CadreError
from cadre.base.secrets.masking import mask
from cadre.base.text.quoting import one_line
from cadre.features.navigate import framing
from cadre.workspace.caller import Caller, server_stopping
from cadre.workspace.workspace import Workspace

PATIENCE = {"mcp": 40, "cli": 600}
"""The time limit in seconds for a search and for a single request. MCP clients give up after a minute."""
_IDLE_SECONDS = 600
_STDERR_LINES_KEPT, _LONGEST_STDERR_LINE = 40, 1_000
_POLL_SECONDS = 0.2
# With these error codes a server drops a request because a file has changed meanwhile.
_RETRY_CODES, _TRIES = (-32801, -32802), 5


class ServerError(CadreError):
    """A language server could not answer."""


class DeclinedError(ServerError):
    """A language server is running, but has answered with an error."""


class Server:
    def __init__(
        self,
        name: str,
        command: Sequence[str],
        environment: Mapping[str, str] | None = None,
        configuration: Mapping[str, Any] | None = None,
        clean_up: Callable[[], None] = lambda: None,
    ) -> None:
        self.name = name
        self._clean_up = clean_up
        self.memory: dict[str, Any] = {}
        """Here the LSP session records what this server has been sent, for later calls."""
        self.last_used = time.monotonic()
        self._configuration = configuration
        self._ids = itertools.count(1)
        self._inbox: queue.Queue[framing.Message | None] = queue.Queue()
        try:
            # Started outside the repository, so that no relative name can find a program there.
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=Path(sys.base_prefix),
                env=environment,
            )
        except OSError as error:
            raise ServerError(f"{name} did not start: {error.strerror}.") from error
        self._stderr_lines: deque[bytes] = deque(maxlen=_STDERR_LINES_KEPT)
        self._stderr_reader = threading.Thread(target=self._read_stderr, daemon=True)
        self._stderr_reader.start()
        threading.Thread(target=self._read_stdout, daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def _read_stderr(self) -> None:
        assert self._process.stderr
        with self._process.stderr as pipe, suppress(OSError, ValueError):
            self._stderr_lines.extend(iter(partial(pipe.readline, _LONGEST_STDERR_LINE), b""))

    def _why_stopped(self) -> str:
        """The server's exit status and error output, in which rustup's launcher, for one, names what is missing."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_POLL_SECONDS)
        self.stop()
        self._stderr_reader.join(1)
        lines = [line for raw in list(self._stderr_lines) if (line := raw.decode(errors="replace").strip())]
        cause = next((line for line in lines if "error" in line.lower()), "".join(lines[-1:]))
        detail = f": {one_line(mask(cause)).rstrip('.')}" if cause else ""
        return f"{self.name} stopped with exit status {self._process.returncode}{detail}."

    def _read_stdout(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe, suppress(OSError, ValueError):
            while (message := framing.receive(pipe)) is not None:
                if "id" in message or message.get("method", "").startswith("experimental/"):
                    self._inbox.put(message)
        self._inbox.put(None)

    def _send(self, message: framing.Message) -> None:
        assert self._process.stdin
        # If the server has gone, the next request finds that out.
        with suppress(OSError, ValueError):
            framing.send(self._process.stdin, message)

    def notify(self, method: str, params: Mapping[str, Any]) -> None:
        self._send({"method": method, "params": params})

    def request(self, method: str, params: Mapping[str, Any], caller: Caller) -> Any:
        for _ in range(_TRIES):
            number = next(self._ids)
            self._send({"id": number, "method": method, "params": params})
            answer = next(message for message in self._messages(caller) if message.get("id") == number)
            if "error" not in answer:
                return answer.get("result")
            if answer["error"].get("code") not in _RETRY_CODES:
                break
        raise DeclinedError(f"{self.name} failed: {one_line(answer['error']['message'])}")

    def wait_for(self, method: str, is_wanted: Callable[[Any], bool], caller: Caller) -> Any:
        """The parameters of the first notification of that method which `is_wanted` accepts."""
        notifications = (message for message in self._messages(caller) if message.get("method") == method)
        return next(message["params"] for message in notifications if is_wanted(message["params"]))

    def _messages(self, caller: Caller) -> Iterator[framing.Message]:
        """Yields the server's responses and notifications, and answers its requests on the way."""
        deadline = time.monotonic() + PATIENCE[caller.via]
        while not caller.cancelled.is_set():
            self.last_used = time.monotonic()
            if self.last_used > deadline:
                self.stop()
                raise ServerError(f"{self.name} gave no answer in {PATIENCE[caller.via]} s.")
            with suppress(queue.Empty):
                if (message := self._inbox.get(timeout=_POLL_SECONDS)) is None:
                    raise ServerError(self._why_stopped())
                if "method" in message and "id" in message:
                    self._answer(message)
                else:
                    yield message
        raise CadreError("The call was cancelled.")

    def _answer(self, request: framing.Message) -> None:
        wants_settings = request["method"] == "workspace/configuration"
        result = [self._configuration for _ in request["params"]["items"]] if wants_settings else None
        self._send({"id": request["id"], "result": result})

    def stop(self) -> None:
        """Kills the server and the processes that it started. A server holds nothing worth saving."""
        with suppress(psutil.Error):
            children = psutil.Process(self._process.pid).children(recursive=True) if self.alive else []
            for child in children:
                with suppress(psutil.Error):
                    child.kill()
        self._process.kill()
        self._process.wait()
        self._clean_up()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()


# Servers answer one call at a time. They share one lock, so that a call which needs two cannot deadlock.
_lock = threading.RLock()
_running: dict[tuple[Path, str], Server] = {}
_watching = threading.Event()


def server_for(
    workspace: Workspace, language: str, start: Callable[[], Server], fits: Callable[[Server], bool]
) -> Server:
    """The repository's server for a language, locked until the call ends. One that `fits` rejects is replaced."""
    workspace.enter_context(_lock)
    key = (workspace.repo.root, language)
    if (server := _running.get(key)) and server.alive and fits(server):
        return server
    if server:
        server.stop()
    if not _watching.is_set():
        _watching.set()
        atexit.register(stop_all)
        threading.Thread(target=_stop_idle_servers, daemon=True).start()
    server = _running[key] = start()
    return server


def stop_all() -> None:
    for server in list(_running.values()):
        server.stop()


def _stop_idle_servers() -> None:
    while not server_stopping.wait(_IDLE_SECONDS / 10):
        if _lock.acquire(blocking=False):
            for server in _running.values():
                if time.monotonic() - server.last_used > _IDLE_SECONDS:
                    server.stop()
            _lock.release()
    stop_all()
