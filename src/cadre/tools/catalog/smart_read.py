from typing import Annotated

from cadre.base.reply import Reply
from cadre.features.read.modes import Mode
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace


@tool(listed=True, advanced=("start_line", "end_line", "context", "known_hash"))
def smart_read(
    workspace: Workspace,
    file_path: Annotated[
        str | list[str], "One or many: a.py, a.py:10-40, a.py:88 (its function), b.ts::name"
    ] = "",
    mode: Mode | None = None,
    symbol: Annotated[str | list[str], "Such as Class.method, wherever it is defined"] = "",
    start_line: int | None = None,
    end_line: int | None = None,
    context: Annotated[bool, "Add callers and tests"] = False,
    known_hash: Annotated[str, "From your last read: answers unchanged, or bases diff"] = "",
) -> Reply:
    """Read many places in one call. With no mode, a large file comes as an outline. explain: callers and callees."""
    from cadre.features.read.replies import read_all
    from cadre.features.read.request import ReadRequest, names_in

    paths = [file_path] if isinstance(file_path, str) else file_path or [""]
    requests = [
        ReadRequest(path, mode, names_in(symbol), start_line, end_line, context, known_hash) for path in paths
    ]
    return read_all(workspace, requests)
