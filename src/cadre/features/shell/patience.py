"""A run that would outlast the client's time limit goes on in the server, and its reply is stored for later."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait

from cadre.base.errors import CadreError
from cadre.base.reply import Reply
from cadre.base.secrets.file_kinds import TextKind
from cadre.base.secrets.masking import mask
from cadre.features.shell import background, run
from cadre.govern.governor import fit
from cadre.store import outputs
from cadre.store.outputs import REPLY_KIND, Output
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace

_POLL_SECONDS = 0.1
Work = Callable[[Workspace], Reply]


def _run_work(work: Work, workspace: Workspace, future: Future[Reply]) -> None:
    with workspace:
        try:
            future.set_result(work(workspace))
        except Exception as error:
            future.set_exception(error)


def _store_reply(worker: Workspace, future: Future[Reply], output: Output) -> None:
    with Workspace(worker.caller) as workspace:
        while not wait([future], _POLL_SECONDS).done:
            record = outputs.find(workspace.state, output.id)
            if record is None or record.state == "cancelling":
                worker.caller.cancelled.set()
        try:
            reply = future.result()
        except Exception as error:
            reply = Reply.of(f"The run failed: {error}", exit_code=1)
        text = (
            "".join(f"Warning: {warning}\n" for warning in worker.warnings) + fit(reply, worker.budget).text
        )
        text = mask(text, TextKind.REPLY, workspace.secrets)
        state = "cancelled" if worker.caller.cancelled.is_set() else "finished"
        ended = output._replace(state=state, exit_code=reply.exit_code, size=len(text.encode()), process="")
        run.store(workspace, ended, text)


def run_or_background(workspace: Workspace, title: str, work: Work) -> Reply:
    """The work's reply if it comes within the client's time limit, or else the id under which it will be stored."""
    caller = workspace.caller
    if caller.limits.seconds is None or caller.nested:
        return work(workspace)
    # The work may outlive this call, so it gets a separate caller and workspace.
    worker_caller = Caller(caller.directory, caller.via, restriction=caller.restriction)
    worker = Workspace(worker_caller, workspace.named_budget)
    future, started = Future[Reply](), time.monotonic()
    threading.Thread(target=_run_work, args=(work, worker, future), daemon=True).start()
    try:
        while not wait([future], _POLL_SECONDS).done and not caller.cancelled.is_set():
            if (waited := time.monotonic() - started) > caller.limits.seconds:
                return _move_to_background(workspace, title, worker, future)
            if waited > 1:
                caller.progress("Running", int(waited), 0)
    except CadreError:
        worker_caller.cancelled.set()
        raise
    if caller.cancelled.is_set():
        worker_caller.cancelled.set()
    reply = future.result()
    _ = workspace.index  # Once the index is open, known secrets are masked in the command and warnings too.
    for warning in worker.warnings:
        workspace.warn(warning)
    return reply


def _move_to_background(workspace: Workspace, title: str, worker: Workspace, future: Future[Reply]) -> Reply:
    output = Output(
        kind=REPLY_KIND,
        command=workspace.mask(title),
        worktree=workspace.worktree_key,
        state="running",
        process=background.process_identity(os.getpid()),
    )
    output = run.store(workspace, output, "")
    threading.Thread(target=_store_reply, args=(worker, future, output), daemon=True).start()
    return background.still_running(output)
