"""The places that hold a marker such as TODO or `console.log`, for other tools to show."""

from cadre.features.search.exact import Matches
from cadre.features.search.listing import Finding
from cadre.features.search.matchers import Literal
from cadre.features.search.request import Search
from cadre.workspace.workspace import Workspace


def places(workspace: Workspace, marker: str, most_files: int) -> tuple[list[Finding], int]:
    """The best files that hold the marker as a whole word, and how many files do. `listing.file_block` shows one."""
    matches = Matches(workspace, Search(marker), Literal(marker, fold_case=False))
    holding = [path for path in matches.ranked() if matches.by_path[path].whole]
    return matches.findings(holding[:most_files]), len(holding)
