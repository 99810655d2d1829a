"""Runs that outlive the call that started them. Each has a supervisor process, which runs this module as a script.

Callers and the supervisor communicate only through state.db, so any process can wait for a run or cancel it.
"""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from cadre.base.errors import BusyError, CadreError
from cadre.base.reply import Reply
from cadre.base.text.calls import advice
from cadre.features.shell import run
from cadre.features.shell.clip import Clip
from cadre.features.shell.process import CANCELLED, start_detached_python
from cadre.features.shell.words import RefusedError
from cadre.store import outputs
from cadre.store.outputs import Output
from cadre.workspace.caller import Caller, server_stopping
from cadre.workspace.workspace import Workspace

_POLL_SECONDS = 0.1
_PROGRESS_SECONDS = 1.0


def start(workspace: Workspace, command: str, cwd: str | None, timeout: float | None) -> Reply:
    try:
        _, output = run.prepare(workspace, command, cwd)
    except RefusedError as error:
        return run.refusal(error)
    limit = run.time_limit(workspace, timeout)
    supervisor = start_detached_python("-m", __name__)
    assert supervisor.stdin
    try:
        running = output._replace(state="running", process=process_identity(supervisor.pid))
        output = run.store(workspace, running, "")
        ends_with_server = workspace.caller.via == "mcp"
        arguments = [str(workspace.caller.directory), command, cwd, limit, output.id, ends_with_server]
        supervisor.stdin.write(json.dumps(arguments).encode() + b"\n")
        supervisor.stdin.flush()
    except CadreError:
        supervisor.kill()
        raise
    finally:
        threading.Thread(target=_hold_pipe, args=(supervisor,), daemon=True).start()
    return still_running(output)


def still_running(output: Output) -> Reply:
    text = f"[running in the background; smart_output action=wait id={output.handle} gives the result]"
    return Reply.of(advice(text), run.reply_data(output) | {"state": "running"})


def wait(workspace: Workspace, output: Output, timeout: float | None = None) -> Output:
    """Wait until the run ends, the timeout passes or the call is cancelled, and return the run's latest record."""
    started = time.monotonic()
    while (output := refreshed(workspace, output)).is_running:
        waited = time.monotonic() - started
        is_cancelled = workspace.caller.cancelled.is_set() or server_stopping.is_set()
        if is_cancelled or (timeout is not None and waited >= timeout):
            break
        workspace.progress(f"Waiting for {output.handle}", int(waited), 0)
        time.sleep(_POLL_SECONDS)
    return output


def cancel(workspace: Workspace, output: Output) -> Output:
    outputs.change_running_state(workspace.state, output.id, "cancelling")
    return wait(workspace, output, timeout=30)


def refreshed(workspace: Workspace, output: Output) -> Output:
    """The run's current record. A run whose supervisor has died, as in a reboot, is marked as lost."""
    if not output.is_running:
        return output
    if process_identity(int(output.process.partition(" ")[0] or 0)) != output.process:
        outputs.change_running_state(workspace.state, output.id, "lost")
    return outputs.find(workspace.state, output.id) or output._replace(state="lost")


def process_identity(pid: int) -> str:
    """A process's id and start time, as ids are reused. The time counts from boot, so a clock change is harmless."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if process.status() != psutil.STATUS_ZOMBIE:
            return f"{pid} {process.create_time() - (psutil.boot_time() if psutil.LINUX else 0):.1f}"
    return "0 gone"


def _hold_pipe(supervisor: subprocess.Popen[bytes]) -> None:
    """Keep the supervisor's stdin open. The pipe closes however this process dies, which alerts the supervisor."""
    with supervisor:
        supervisor.wait()


def _cancel_at_end_of_input(cancelled: threading.Event) -> None:
    os.read(sys.stdin.fileno(), 1)
    cancelled.set()


def _supervise(
    directory: str, command: str, cwd: str | None, timeout: float, output_id: int, ends_with_server: bool
) -> None:
    caller = Caller(Path(directory))
    if ends_with_server:
        threading.Thread(target=_cancel_at_end_of_input, args=(caller.cancelled,), daemon=True).start()
    polled_at = saved_at = time.monotonic()
    saved_size = 0

    def watch(clip: Clip) -> None:
        nonlocal polled_at, saved_at, saved_size
        if time.monotonic() - polled_at < _POLL_SECONDS:
            return
        polled_at = time.monotonic()
        record = outputs.find(workspace.state, output_id)
        if record is None or record.state == "cancelling":
            caller.cancelled.set()
        elif polled_at - saved_at > _PROGRESS_SECONDS and clip.size > saved_size and not record.reader:
            with suppress(BusyError):
                recent_text = run.sanitize(workspace, clip.recent(), record)
                outputs.note_progress(workspace.state, output_id, recent_text)
                saved_at, saved_size = polled_at, clip.size

    with Workspace(caller) as workspace:
        try:
            plan, output = run.prepare(workspace, command, cwd)
            run.execute_and_store(workspace, plan, output._replace(id=output_id), timeout, watch)
        except CadreError as error:
            if record := outputs.find(workspace.state, output_id):
                run.store(workspace, record._replace(state="cancelled", exit_code=CANCELLED), f"{error}\n")


if __name__ == "__main__":
    _supervise(*json.loads(sys.stdin.readline()))
