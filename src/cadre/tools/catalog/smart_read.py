from typing import Annotated

from cadre.base.reply import Reply
from cadre.features.read.request import Mode, ReadRequest, names_in
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace


@tool(listed=True)
def smart_read(
    workspace: Workspace,
    file_path: str = "",
    mode: Mode | None = None,
    symbol: Annotated[str | list[str], "Such as Class.method; commas separate several"] = "",
    start_line: int | None = None,
    end_line: int | None = None,
    context: Annotated[bool, "Add callers and tests"] = False,
    known_hash: Annotated[str, "From your last read: answers unchanged, or bases diff"] = "",
) -> Reply:
    """Read a file, or symbols by name. With no mode, a small file comes whole and a large one as an outline.
    explain: doc, callers, callees. map: imports, exports. anchored: for smart_edit."""
    from cadre.features.read.replies import read_one

    return read_one(
        workspace, ReadRequest(file_path, mode, names_in(symbol), start_line, end_line, context, known_hash)
    )
