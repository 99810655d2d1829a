"""Running a command under the policy, storing what it printed and replying with the short of it."""

import re
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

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

# Condensing sees this much even where the user stores less.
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
        output, text = carry_out(workspace, plan, output, time_limit(workspace, timeout))
    except RefusedError as error:
        return refusal(error)
    return reply_for(workspace, output, text, raw)


def last_failure(workspace: Workspace) -> Reply | None:
    """This worktree's latest failed test run, and those that failed with it, each under its command and age."""
    runs = outputs.last_failures(workspace.state, workspace.worktree_key)
    if not runs:
        return None
    blocks, failures = [], []
    for output, has_passed in runs:
        title = f"`{one_line(output.command)}` failed {age(output)} ago"
        title += ", and has passed since" if has_passed else ""
        share = workspace.budget // len(runs) - tokens.count(title) - 2
        own = condense(output, withhold.stored_text(workspace, output), share)
        blocks += [Block((title,), 10, True), *own]
        failures += [block.renderings[0] for block in own if not block.reserved]
    latest, has_passed = runs[0]
    data = _data(latest) | {"command": latest.command, "passed_since": has_passed}
    # Without the command line, which names passing tests too, this can be the task of a briefing.
    data["failures"] = tokens.prefix("\n".join(failures), workspace.budget)
    return Reply(blocks, data)


def refusal(error: RefusedError) -> Reply:
    data = {"exit_code": error.exit_code, "blocked": True, "output_id": None}
    return Reply.of(f"[exit 126; blocked] {error}", data, error.exit_code)


def age(output: Output) -> str:
    seconds = max(0, time.time() - output.stored_at)
    size, unit = next(
        pair for pair in ((86400, "d"), (3600, "h"), (60, "min"), (1, "s")) if max(seconds, 1) >= pair[0]
    )
    return f"{seconds // size:.0f} {unit}"


def time_limit(workspace: Workspace, timeout: float | None) -> float:
    longest = workspace.settings.shell_timeout
    if timeout is not None and not timeout > 0:
        raise UsageError("timeout is a number of seconds above 0.")
    if timeout and timeout > longest:
        workspace.warn(f"The timeout is {longest} s, the most that the shell_timeout setting allows.")
    return min(timeout or longest, longest)


def prepare(workspace: Workspace, command: str, cwd: str | None) -> tuple[Plan, Output]:
    """What to start, and its record so far. Raises RefusedError."""
    workspace.require_unrestricted()
    settings, root = workspace.settings, workspace.repo.root
    if settings.shell_disabled:
        raise RefusedError(
            "Running commands is disabled by the shell_disabled setting. Ask the user to run it."
        )
    folder = (
        workspace.caller.directory.resolve()
        if cwd is None
        else root / paths.to_os(cwd and workspace.resolve(cwd))
    )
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


def carry_out(
    workspace: Workspace,
    plan: Plan,
    output: Output,
    timeout: float,
    watch: Callable[[Clip], None] | None = None,
    hide: str = "",
    translate: Callable[[bytes], bytes] = bytes,
) -> tuple[Output, str]:
    """Run to the end and store the result. `watch` is called many times a second, and may cancel.

    Lines that name the folder `hide` are about a report that we asked for, and are dropped. `translate` gets each
    piece of the output and then an empty one, and gives what is kept of it.
    """
    clip = Clip(max(workspace.settings.output_max_bytes, _LEAST_HELD_BYTES))
    caller, started = workspace.caller, time.monotonic()

    def is_cancelled() -> bool:
        if watch:
            watch(clip)
        elif caller.via == "mcp" and (seconds := int(time.monotonic() - started)) > 1:
            caller.progress(f"Running {plan.name}", seconds, 0)
        return caller.cancelled.is_set() or server_stopping.is_set()

    with _signals_setting(caller.cancelled), git_guard.guarded(plan, workspace.repo, workspace.warn) as plan:
        argv = withhold.narrowed(plan, workspace, timeout, is_cancelled)
        if watch:  # Nobody reads a background run's warnings, unless they are part of its output.
            clip.write("".join(f"Warning: {warning}\n" for warning in workspace.warnings).encode())
        withhold.learn_secrets(workspace, plan, plan.arguments.paths)
        before = {} if plan.reader else overwriting.tracked_state(workspace.repo)
        ending = execute(
            argv,
            plan.cwd,
            plan.environment,
            lambda piece: clip.write(translate(piece)),
            timeout,
            is_cancelled,
        )
        clip.write(translate(b""))
    if not plan.reader and (changed := overwriting.changed_since(workspace.repo, before)):
        workspace.warn(f"The run changed {counted(len(changed), 'tracked file')}: {listed(changed, 20)}.")
        if watch:
            clip.write(f"Warning: {workspace.warnings[-1]}\n".encode())
    text = clean(workspace, clip.finish(), output)
    if hide and hide in text:
        text = "\n".join(line for line in text.split("\n") if hide not in line or is_failure(line))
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
    """Without colours and UTF-16's zero bytes, which would hide a key from the mask."""
    narrow = _WIDE_TEXT.sub(lambda run: run[0].replace(b"\0", b""), printed) if b"\0" in printed else printed
    return _ESCAPES.sub("", narrow.decode(errors="replace")).replace("\0", "␀")


def clean(workspace: Workspace, printed: bytes, output: Output) -> str:
    """Text that may be stored."""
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
    # On the command line the exit status speaks for itself.
    with_status = workspace.caller.via != "cli"
    if raw:
        blocks = _raw_blocks(output, text, with_status)
    else:
        added = sum(tokens.count(warning) + 3 for warning in workspace.warnings) if with_status else 0
        changed = workspace.status.paths if output.exit_code and not output.reader else ()
        blocks = condense(output, text, (budget or workspace.budget) - added, with_status, changed)
    baseline = tokens.count(text[:_CLIENT_SHOWS_CHARS])
    more = f"smart_output id={output.handle}"
    return Reply(blocks, _data(output), more, exit_code=output.exit_code or 0, baseline=baseline)


def _raw_blocks(output: Output, text: str, with_status: bool) -> list[Block]:
    def rest(kept: int) -> str:
        line = next((number for position, (number, _) in enumerate(numbered(text)) if position == kept), kept)
        return f"[cut; smart_output action=excerpt id={output.handle} startLine={line}]"

    blocks = [Block((text.removesuffix("\n"),), rest=rest)] if text else []
    return blocks + (
        [Block((f"[{status(output)}]",), 1, True)] if with_status or bool(output.exit_code) else []
    )


def _data(output: Output) -> dict[str, object]:
    handle = output.handle if output.id else None
    return {"exit_code": output.exit_code, "blocked": False, "output_id": handle, "state": output.state}


@contextmanager
def _signals_setting(cancelled: threading.Event) -> Iterator[None]:
    """The child has a session of its own, so Ctrl-C or a kill reaches only us."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    names = ("SIGINT", "SIGTERM", "SIGHUP") if in_main_thread else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    before = {number: signal.signal(number, lambda *_: cancelled.set()) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
