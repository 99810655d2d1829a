"""Running a command under the policy, storing its output, and replying with a condensed form of that output."""

import re
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from cadre.base.errors import CadreError, UsageError
from cadre.base.reply import Block, Reply
from cadre.base.secrets.masking import mask, mask_parts
from cadre.base.text import paths, tokens
from cadre.base.text.quoting import counted, listed, one_line
from cadre.features.shell import git_guard, overwriting, policy, withhold
from cadre.features.shell.clip import Clip, is_failure, numbered
from cadre.features.shell.condense import condense, status, verdict
from cadre.features.shell.policy import Plan
from cadre.features.shell.process import execute
from cadre.features.shell.words import RefusedError
from cadre.store import outputs
from cadre.store.outputs import Output
from cadre.workspace.caller import server_stopping
from cadre.workspace.workspace import Workspace

# Condensing sees this much output, even if the user's settings store less.
_LEAST_HELD_BYTES = 5 << 20
# Agents' own shell tools show about this much, so no saving is claimed beyond it.
_CLIENT_SHOWS_CHARS = 30_000
_WIDE_TEXT = re.compile(rb"(?:[\t\n\r -~]\0){4,}")
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|[()][A-Z0-9])")


def run_command(
    workspace: Workspace,
    command: str,
    cwd: str | None = None,
    timeout: float | None = None,
    raw: bool = False,
) -> Reply:
    """Run a command line and condense its output. `cwd` defaults to the caller's folder; "" is the root.

    The reply's `data` has `exit_code`, `blocked` and `output_id`. A refusal is a reply too, with status 126.
    """
    try:
        plan, output = prepare(workspace, command, cwd)
        output, text = execute_and_store(workspace, plan, output, time_limit(workspace, timeout))
    except RefusedError as error:
        return refusal(error)
    return reply_for(workspace, output, text, raw)


def refusal(error: RefusedError) -> Reply:
    data = {"exit_code": error.exit_code, "blocked": True, "output_id": None}
    return Reply.of(f"[exit 126; blocked] {error}", data, error.exit_code)


def age(output: Output) -> str:
    seconds = max(0, time.time() - output.stored_at)
    for unit_seconds, unit in ((86400, "d"), (3600, "h"), (60, "min")):
        if seconds >= unit_seconds:
            return f"{seconds // unit_seconds:.0f} {unit}"
    return f"{int(seconds)} s"


def time_limit(workspace: Workspace, timeout: float | None) -> float:
    longest = workspace.settings.shell_timeout
    if timeout is not None and not timeout > 0:
        raise UsageError("timeout is a number of seconds above 0.")
    if timeout and timeout > longest:
        workspace.warn(f"The timeout is {longest} s, the most that the shell_timeout setting allows.")
    return min(timeout or longest, longest)


def prepare(workspace: Workspace, command: str, cwd: str | None) -> tuple[Plan, Output]:
    """The plan for a command, and the record under which its output will be stored. Raises RefusedError."""
    workspace.require_unrestricted()
    settings, root = workspace.settings, workspace.repo.root
    if settings.shell_disabled:
        raise RefusedError(
            "Running commands is disabled by the shell_disabled setting. Ask the user to run it."
        )
    if cwd is None:
        folder = workspace.caller.directory.resolve()
    else:
        folder = root / paths.to_os(workspace.resolve(cwd)) if cwd else root
    if not folder.is_dir():
        raise UsageError(f"cwd {one_line(cwd or '')} is not a folder. Name one in the repository.")
    if not folder.is_relative_to(root):
        raise RefusedError(
            f"git's work tree is {root}, which does not hold this folder. Check core.worktree."
        )
    plan = policy.plan(command, folder, root, settings.shell_allow, settings.shell_deny)
    withhold.refuse_bare_blobs(plan, workspace.repo)
    withhold.refuse_withheld(plan, workspace)
    if not settings.allow_edits:
        overwriting.refuse_overwrites(plan, workspace.repo)
    return plan, Output(
        kind=plan.kind,
        command=workspace.mask(command.strip()),
        reader=plan.name if plan.reader else "",
        worktree=workspace.worktree_key,
        folder=paths.from_os(folder.relative_to(root).as_posix()),
    )


def execute_and_store(
    workspace: Workspace,
    plan: Plan,
    output: Output,
    timeout: float,
    watch: Callable[[Clip], None] | None = None,
    report_folder: str = "",
    translate: Callable[[bytes], bytes] = bytes,
) -> tuple[Output, str]:
    """Run the plan to its end, and return the stored record and text. `watch` is polled often, and may cancel.

    Lines that name `report_folder` are about a test report that cf asked for, and are dropped. `translate` gets each
    chunk of the output and finally an empty one, and returns the bytes to keep.
    """
    clip = Clip(max(workspace.settings.output_max_bytes, _LEAST_HELD_BYTES))
    caller, repo, started = workspace.caller, workspace.repo, time.monotonic()

    def write(chunk: bytes) -> None:
        clip.write(translate(chunk))

    def is_cancelled() -> bool:
        if watch:
            watch(clip)
        elif caller.via == "mcp" and (seconds := int(time.monotonic() - started)) > 1:
            caller.progress(f"Running {plan.name}", seconds, 0)
        return caller.cancelled.is_set() or server_stopping.is_set()

    with _cancel_on_signals(caller.cancelled), git_guard.guarded(plan, repo, workspace.warn) as plan:
        argv = withhold.safe_argv(plan, workspace, timeout, is_cancelled)
        if watch:  # Nobody reads a background run's warnings, unless they are part of its output.
            clip.write("".join(f"Warning: {warning}\n" for warning in workspace.warnings).encode())
        withhold.learn_secrets(workspace, plan, plan.arguments.paths)
        before = {} if plan.reader else overwriting.tracked_state(repo)
        ending = execute(argv, plan.cwd, plan.environment, write, timeout, is_cancelled)
        write(b"")
    if not plan.reader and (changed := overwriting.changed_since(repo, before)):
        workspace.warn(f"The run changed {counted(len(changed), 'tracked file')}: {listed(changed, 20)}.")
        if watch:
            clip.write(f"Warning: {workspace.warnings[-1]}\n".encode())
    text = sanitize(workspace, clip.finish(), output)
    if report_folder and report_folder in text:
        text = "\n".join(line for line in text.split("\n") if report_folder not in line or is_failure(line))
    output = output._replace(
        state=ending.state,
        exit_code=ending.exit_code,
        seconds=time.monotonic() - started,
        size=clip.size,
        clipped=clip.is_clipped,
    )
    if output.exit_code and not output.reader:
        output = output._replace(verdict=verdict(output, text))
    try:
        return store(workspace, output, text), text
    except CadreError as error:
        workspace.warn(f"The output was not stored: {error}")
        return output, text


def readable(printed: bytes) -> str:
    """Decode output, without colour codes and UTF-16's zero bytes, which would keep a secret from being masked."""
    narrow = _WIDE_TEXT.sub(lambda run: run[0].replace(b"\0", b""), printed) if b"\0" in printed else printed
    return _ESCAPES.sub("", narrow.decode(errors="replace")).replace("\0", "␀")


def sanitize(workspace: Workspace, printed: bytes, output: Output) -> str:
    """The output as text that may be stored: withheld files are taken out, and secrets are masked."""
    text = readable(printed)
    if output.reader.startswith("git "):
        text = withhold.without_withheld_diffs(text, workspace, output.folder)
        text = withhold.without_former_files(text, workspace, output)
    elif not output.reader:
        text = withhold.without_hidden_lines(text, workspace, output.folder)
    secrets = workspace.printable_secrets
    return mask_parts(mask(text, known=secrets), secrets)


def store(workspace: Workspace, output: Output, text: str) -> Output:
    settings = workspace.settings
    clip = Clip(settings.output_max_bytes)
    clip.write(text.encode())
    output = output._replace(clipped=output.clipped or clip.is_clipped)
    with workspace.state.writing():
        output = outputs.save(workspace.state, output, clip.finish().decode(errors="ignore"))
        outputs.prune(workspace.state, settings.output_retention_days, settings.output_max_per_kind)
    return output


def reply_for(workspace: Workspace, output: Output, text: str, raw: bool = False, budget: int = 0) -> Reply:
    # On the command line, cf exits with the command's status, so the reply need not state it.
    with_status = workspace.caller.via != "cli"
    if raw:
        blocks = _raw_blocks(output, text, with_status)
    else:
        warning_tokens = sum(tokens.count(warning) + 3 for warning in workspace.warnings if with_status)
        changed = workspace.status.paths if output.exit_code and not output.reader else ()
        blocks = condense(output, text, (budget or workspace.budget) - warning_tokens, with_status, changed)
    baseline = tokens.count(text[:_CLIENT_SHOWS_CHARS])
    more = f"smart_output id={output.handle}"
    return Reply(blocks, reply_data(output), more, exit_code=output.exit_code or 0, baseline=baseline)


def _raw_blocks(output: Output, text: str, with_status: bool) -> list[Block]:
    def rest(kept: int) -> str:
        line = next((number for position, (number, _) in enumerate(numbered(text)) if position == kept), kept)
        return f"[cut; smart_output action=excerpt id={output.handle} startLine={line}]"

    blocks = [Block((text.removesuffix("\n"),), rest=rest)] if text else []
    if with_status or output.exit_code:
        blocks.append(Block((f"[{status(output)}]",), 1, True))
    return blocks


def reply_data(output: Output) -> dict[str, object]:
    handle = output.handle if output.id else None
    return {"exit_code": output.exit_code, "blocked": False, "output_id": handle, "state": output.state}


@contextmanager
def _cancel_on_signals(cancelled: threading.Event) -> Iterator[None]:
    """Set `cancelled` on Ctrl-C or a kill. The child has a session of its own, so such signals do not reach it."""
    with ExitStack() as cleanup:
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if hasattr(signal, name) and threading.current_thread() is threading.main_thread():
                previous = signal.signal(getattr(signal, name), lambda *_: cancelled.set())
                cleanup.callback(signal.signal, getattr(signal, name), previous)
        yield
