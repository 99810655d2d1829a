from typing import Annotated, NotRequired, TypedDict

from cadre.base.reply import Reply
from cadre.features.read.modes import Mode
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace


class FileToRead(TypedDict):
    path: str
    mode: NotRequired[Mode]
    symbol: NotRequired[str | list[str]]
    startLine: NotRequired[int]
    endLine: NotRequired[int]
    context: NotRequired[bool]
    knownHash: NotRequired[str]


@tool()
def smart_read_batch(
    workspace: Workspace, files: Annotated[list[FileToRead | str], "Up to 100, each as for smart_read"]
) -> Reply:
    """Read several files in one call. They share the budget evenly, and one that fails does not stop the others."""
    from cadre.features.read.replies import read_all
    from cadre.features.read.request import ReadRequest, names_in

    requests = [
        ReadRequest(
            file["path"],
            file.get("mode"),
            names_in(file.get("symbol", "")),
            file.get("startLine"),
            file.get("endLine"),
            file.get("context", False),
            file.get("knownHash", ""),
        )
        for file in (FileToRead(path=given) if isinstance(given, str) else given for given in files)
    ]
    return read_all(workspace, requests, True)
