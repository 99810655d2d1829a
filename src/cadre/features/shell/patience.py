"""A run that would outlast the client's time limit goes on in the server, and its reply is stored for later."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait

from cadre.base.errors import CadreError
from cadre.base.reply import Reply
from cadre.base.secrets.files import Context
from cadre.base.secrets.masking import mask
from cadre.features.shell import background, run
from cadre.govern.governor import fit
from cadre.store import outputs
from cadre.store.outputs import REPLY_KIND, Output
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace

_POLL_SECONDS = 0.1
Work = Callable[[Workspace], Reply]


def _carry_out(work: Work, workspace: Workspace, done: Future[Reply]) -> None:
    with workspace:
        try:
            done.set_result(work(workspace))
        except Exception as error:
            done.set_exception(error)


def _store_reply(theirs: Workspace, done: Future[Reply], output: Output) -> None:
    with Workspace(theirs.caller) as workspace:
        while not wait([done], _POLL_SECONDS).done:
            record = outputs.find(workspace.state, output.id)
            if record is None or record.state == "cancelling":
                theirs.caller.cancelled.set()
        try:
            reply = done.result()
        except Exception as error:
            reply = Reply.of(f"The run failed: {error}", exit_code=1)
        text = "".join(f"Warning: {each}\n" for each in theirs.warnings) + fit(reply, theirs.budget).text
        text = mask(text, Context.REPLY, workspace.secrets)
        state = "cancelled" if theirs.caller.cancelled.is_set() else "finished"
        ended = output._replace(state=state, exit_code=reply.exit_code, size=len(text.encode()), process="")
        run.store(workspace, ended, text)


def within_patience(workspace: Workspace, title: str, work: Work) -> Reply:
    """The work's reply if it comes in time; otherwise the id under which it will be stored."""
    caller = workspace.caller
    if caller.limits.seconds is None or caller.nested:
        return work(workspace)
    # The work outlives this call, so it has surroundings of its own.
    theirs = Workspace(
        Caller(caller.directory, caller.via, restriction=caller.restriction), workspace.named_budget
    )
    done, started = Future[Reply](), time.monotonic()
    threading.Thread(target=_carry_out, args=(work, theirs, done), daemon=True).start()
    try:
        while not wait([done], _POLL_SECONDS).done and not caller.cancelled.is_set():
            if (waited := time.monotonic() - started) > caller.limits.seconds:
                return _handed_over(workspace, title, theirs, done)
            if waited > 1:
                caller.progress("Running", int(waited), 0)
    except CadreError:
        theirs.caller.cancelled.set()
        raise
    if caller.cancelled.is_set():
        theirs.caller.cancelled.set()
    reply = done.result()
    _ = workspace.index  # With it, the known secrets are masked in the command line and the warnings too.
    for warning in theirs.warnings:
        workspace.warn(warning)
    return reply


def _handed_over(workspace: Workspace, title: str, theirs: Workspace, done: Future[Reply]) -> Reply:
    process = background.identity(os.getpid())
    output = Output(
        kind=REPLY_KIND,
        command=workspace.mask(title),
        worktree=workspace.worktree_key,
        state="running",
        process=process,
    )
    output = run.store(workspace, output, "")
    threading.Thread(target=_store_reply, args=(theirs, done, output), daemon=True).start()
    return background.still_running(output)
