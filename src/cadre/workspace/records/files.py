"""Which files of a checkout hold decisions."""

import re

from cadre.base.model import Role
from cadre.workspace.workspace import Workspace

DEFAULT_FOLDER = "docs/decisions"
NOT_A_RECORD = re.compile(r"(readme|_?index|toc)\.md$|(adr[-_])?template|[\d-]*template\.md$", re.IGNORECASE)


def record_files(workspace: Workspace) -> list[str]:
    files = workspace.view.files
    found = (
        path for path, info in files.items() if info.role == Role.ADR or path.startswith(f"{DEFAULT_FOLDER}/")
    )
    names = (
        path for path in found if path.endswith(".md") and not NOT_A_RECORD.match(path.rpartition("/")[2])
    )
    return sorted(path for path in names if not files[path].skip and files[path].role is not Role.VENDORED)
