"""`cf diag`: the facts that a bug report needs. They include no source text and no decision."""

import platform
import sys
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from cadre.base import config
from cadre.base.errors import CadreError
from cadre.base.reply import Reply
from cadre.git import hooks
from cadre.setup.doctor.checkup import examine
from cadre.store.health import SQLITE_VERSION
from cadre.workspace.workspace import Workspace

_LIBRARIES = ("mcp", "pygit2", "tree-sitter", "tiktoken", "chardet", "click")


def diagnose(workspace: Workspace) -> Reply:
    """Report as much as can be found out, even outside a repository or with broken settings."""
    facts: dict[str, Any] = {
        "version": version("cadre-fabric"),
        "python": f"{platform.python_version()} at {sys.executable}",
        "system": f"{platform.platform()}, file names in {sys.getfilesystemencoding()}",
        "sqlite": SQLITE_VERSION,
        "libraries": ", ".join(f"{name} {version(name)}" for name in _LIBRARIES),
        "user_settings": str(config.user_file()),
    }
    checks: list[str] = []
    try:
        facts |= {"git": hooks.version(workspace.repo), "repository": str(workspace.repo.root)}
        facts["hooks_folder"] = str(hooks.live_folder(workspace.repo))
        checks = [finding.line() for finding in examine(workspace)]
        defaults = asdict(config.Settings())
        facts["settings"] = {
            name: value
            for name, value in asdict(workspace.settings).items()
            if value != defaults[name] and name != "hiding"
        }
        facts["index_folder"] = str(workspace.locations.worktree)
        facts["state_folder"] = str(workspace.locations.shared)
    except CadreError as error:
        checks = checks or [f"fault: {error}"]
    lines = [f"{name.replace('_', ' ')}: {value or 'defaults'}" for name, value in facts.items()]
    return Reply.of("\n".join(lines + checks), facts | {"checks": checks})
