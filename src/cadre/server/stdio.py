"""The MCP server. It uses the SDK's low-level server, so that schemas stay plain and unknown arguments are refused."""

import asyncio
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from cadre.base.errors import CadreError
from cadre.base.model import Progress
from cadre.govern.structured import fit_data
from cadre.server.limits import CLAUDE_CODE, CLAUDE_CODE_CHARACTERS, limits_of
from cadre.server.prompts import PROMPTS
from cadre.server.repositories import pop_repository, repositories_below, with_repo_argument
from cadre.server.worktrees import working_folder
from cadre.tools import gateway, usage
from cadre.tools.listing import INSTRUCTIONS, listing
from cadre.tools.registry import find_tool
from cadre.workspace.caller import Caller, server_stopping
from cadre.workspace.workspace import Workspace

Context = ServerRequestContext[Any]
_PROGRESS_EVERY_SECONDS = 0.5
_GRACE_SECONDS = 1.2
_ROOTS_KEY, _ROOTS_TIMEOUT_SECONDS = "roots", 5


def _progress_reporter(context: Context) -> Progress:
    loop = asyncio.get_running_loop()
    last_time, last_value = 0.0, 0

    def report(message: str, done: int, total: int) -> None:
        nonlocal last_time, last_value
        if server_stopping.is_set() or loop.is_closed():
            raise CadreError("The client has gone.")
        if time.monotonic() - last_time > _PROGRESS_EVERY_SECONDS:
            # MCP requires each progress value to be greater than the one before.
            last_time, last_value = time.monotonic(), max(done, last_value + 1)
            reported_total = max(total, last_value) if total else None
            notification = context.session.report_progress(last_value, reported_total, message)
            asyncio.run_coroutine_threadsafe(notification, loop)

    return report


async def _client_roots(context: Context, params: types.CallToolRequestParams) -> list[Path] | None:
    """Ask for the client's root folders, which can change unannounced. None if it must call again to send them."""
    session = context.session
    if not (session.client_capabilities and session.client_capabilities.roots):
        return []
    answer: object = (params.input_responses or {}).get(_ROOTS_KEY)
    if session.can_send_request:
        with anyio.move_on_after(_ROOTS_TIMEOUT_SECONDS), suppress(MCPError):
            answer = await session.send_request(types.ListRootsRequest(), types.ListRootsResult)
    elif params.input_responses is None:
        return None
    roots = answer.roots if isinstance(answer, types.ListRootsResult) else []
    return [Path(url2pathname(urlparse(str(root.uri)).path)) for root in roots]


def _client_name(context: Context) -> str:
    details = context.session.client_params
    return details.client_info.name if details else ""


def _call_gateway(name: str, arguments: dict[str, Any], caller: Caller) -> types.CallToolResult:
    outcome = gateway.call(name, arguments, caller)
    structured = None
    if not outcome.error and find_tool(name).structured:
        # Some clients show the model only the structured content, so it has to carry the warnings too.
        warnings = {"warnings": list(outcome.warnings)} if outcome.warnings else {}
        structured = fit_data(outcome.data | warnings, outcome.budget)
    content: list[types.ContentBlock] = [types.TextContent(text=outcome.text)]
    return types.CallToolResult(content=content, structured_content=structured, is_error=outcome.error)


def _edits_allowed(directory: Path) -> bool:
    try:
        with Workspace(Caller(directory)) as workspace:
            return workspace.settings.allow_edits
    except (CadreError, OSError):
        # The handshake has to work anywhere; each tool will explain what is wrong.
        return False


def build_server(directory: Path, choice: str | None) -> Server[Any]:
    repositories = repositories_below(directory)
    edits_allowed = any(map(_edits_allowed, repositories.values() or [directory]))
    entries = [with_repo_argument(entry, list(repositories)) for entry in listing(choice, edits_allowed)]

    async def list_tools(context: Context, params: object) -> types.ListToolsResult:
        usage.record_listing(directory, choice)
        is_claude_code = _client_name(context).startswith(CLAUDE_CODE)
        meta = {"_meta": {"anthropic/maxResultSizeChars": CLAUDE_CODE_CHARACTERS}} if is_claude_code else {}
        return types.ListToolsResult(tools=[types.Tool.model_validate(entry | meta) for entry in entries])

    async def call_tool(
        context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        roots = await _client_roots(context, params)
        if roots is None:
            return types.InputRequiredResult(input_requests={_ROOTS_KEY: types.ListRootsRequest()})
        arguments = dict(params.arguments or {})
        try:
            start = pop_repository(repositories, arguments) if repositories else directory
        except CadreError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        folder = await anyio.to_thread.run_sync(working_folder, start, roots)
        caller = Caller(folder, "mcp", _progress_reporter(context), limits=limits_of(_client_name(context)))
        try:
            return await anyio.to_thread.run_sync(
                _call_gateway, params.name, arguments, caller, abandon_on_cancel=True
            )
        except anyio.get_cancelled_exc_class():
            caller.cancelled.set()
            raise

    async def list_prompts(context: Context, params: object) -> types.ListPromptsResult:
        prompts = [
            types.Prompt(name=name, description=prompt.description) for name, prompt in PROMPTS.items()
        ]
        return types.ListPromptsResult(prompts=prompts)

    async def get_prompt(context: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        if (prompt := PROMPTS.get(params.name)) is None:
            raise MCPError(types.INVALID_PARAMS, f"There is no such prompt. Try {', '.join(PROMPTS)}.")
        message = types.PromptMessage(role="user", content=types.TextContent(text=prompt.text))
        return types.GetPromptResult(description=prompt.description, messages=[message])

    return Server(
        "cadre-fabric",
        version=version("cadre-fabric"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )


def _exit_soon() -> None:
    """End the process after a short grace. A capture in progress is atomic, so it is not worth waiting for."""
    time.sleep(_GRACE_SECONDS)
    sys.stderr.flush()
    os._exit(0)


def _stop() -> None:
    server_stopping.set()
    threading.Thread(target=_exit_soon, daemon=True).start()


def serve_stdio(directory: Path, choice: str | None) -> None:
    server = build_server(directory, choice)

    async def run() -> None:
        async with stdio_server() as (requests, replies):
            await server.run(requests, replies, server.create_initialization_options())

    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, frame: _stop())
    try:
        anyio.run(run)
    finally:
        _stop()
