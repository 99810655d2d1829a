"""Starting the server as a client would."""

import os
import tempfile
from pathlib import Path
from typing import TextIO, cast

from cadre.base.errors import CadreError
from cadre.base.text.quoting import one_line
from cadre.store.usage import CHECKING_VARIABLE

_SECONDS = 30  # what clients allow a server to start


async def _count_tools(root: Path, command: tuple[str, ...], log: TextIO) -> int:
    import anyio
    from mcp import Client, StdioServerParameters
    from mcp.client.stdio import stdio_client

    server = StdioServerParameters(
        command=command[0], args=list(command[1:]), cwd=root, env={"PATH": os.defpath, CHECKING_VARIABLE: "1"}
    )
    with anyio.fail_after(_SECONDS):
        async with Client(stdio_client(server, errlog=log)) as client:
            return len((await client.list_tools()).tools)


def count_server_tools(root: Path, command: tuple[str, ...]) -> int:
    """Start the server with a bare PATH and few other variables, and return the number of tools that it lists."""
    import anyio

    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        try:
            return anyio.run(_count_tools, root, command, cast("TextIO", log))
        except Exception as error:  # The SDK wraps every kind of failure in exception groups.
            log.seek(0)
            last_line = log.read().strip().rpartition("\n")[2] or f"no answer ({type(error).__name__})"
            raise CadreError(f"does not start: {one_line(last_line, 300)}") from error
