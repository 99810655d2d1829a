"""The clients that `cf init --client` knows. A client has one row for each file in which it lists servers."""

import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import platformdirs

from cadre.base.config import VARIABLES


class Client(NamedTuple):
    name: str
    config: str
    """The JSON or TOML file that lists its MCP servers, in the project or in `user_folder`."""
    key: str = "mcpServers"
    user_folder: Callable[[], Path] | None = None
    """Set if the client has one list for all projects. The folder exists where the client is installed."""
    entry: Mapping[str, object] = {}
    """The fields of a server's entry besides `command` and `args`. Without `alwaysLoad` or `alwaysLoadTools`, the model
    sees only the tools' names, and has to search for one before it can call it."""
    refuses: tuple[str, ...] = ()
    """The syntax that makes the client ignore all of `config`, although cf can still edit the file."""
    starts_in_project: bool = True
    """The client starts servers in the project, so the entry names no folder and is right in every worktree."""
    rule: str = ""
    """The file for the always-on rule."""
    rule_instead: Mapping[str, str] = {}
    """Maps a path to the rule file to use if that path exists, because `rule` would shadow it or not be read."""
    rule_header: str = ""
    rule_setting: tuple[str, ...] = ()
    """Where in `config` the user may have named another rule file."""
    skills: str = ""
    """The folder of instructions that the client loads on demand."""
    hooks: str = ""
    """The name of the client's hook dialect in `DIALECTS`."""
    next_step: str = "restart it"


def claude_desktop_folder(system: str = sys.platform) -> Path:
    if system == "darwin":  # On macOS the app ignores XDG_CONFIG_HOME, which platformdirs would obey.
        return Path.home() / "Library/Application Support/Claude"
    # The Windows installer gives the app a private copy of the roaming folder.
    packages = Path(os.environ.get("LOCALAPPDATA", os.devnull), "Packages")
    installed = sorted(packages.glob("Claude_*/LocalCache/Roaming/Claude")) if system == "win32" else []
    return installed[0] if installed else platformdirs.user_config_path("Claude", False, roaming=True)


COMMENTS, TRAILING_COMMA, BOM = "comments", "a trailing comma", "a byte order mark"
_STDIO = {"type": "stdio"}
CLIENTS = (
    Client(
        "claude",
        ".mcp.json",
        entry={**_STDIO, "alwaysLoad": True},
        refuses=(COMMENTS, TRAILING_COMMA),
        rule="CLAUDE.md",
        rule_instead={
            "CLAUDE.md": "CLAUDE.md",
            ".claude/CLAUDE.md": ".claude/CLAUDE.md",
            "AGENTS.md": ".claude/rules/cadre.md",
        },
        skills=".claude/skills",
        hooks="claude",
        next_step="start it here and approve the server",
    ),
    Client(
        "claude-desktop",
        "claude_desktop_config.json",
        user_folder=claude_desktop_folder,
        starts_in_project=False,
    ),
    Client(
        "cursor",
        ".cursor/mcp.json",
        entry=_STDIO,
        starts_in_project=False,
        rule=".cursor/rules/cadre.mdc",
        rule_header="---\ndescription: When to use the cadre tools\nalwaysApply: true\n---\n",
        skills=".agents/skills",
        hooks="cursor",
        next_step="enable the server in its MCP settings",
    ),
    Client(
        "vscode",
        ".vscode/mcp.json",
        key="servers",
        entry=_STDIO,
        rule=".github/copilot-instructions.md",
        skills=".github/skills",
        hooks="copilot",
        next_step="trust the server when it asks",
    ),
    Client(
        "copilot",
        ".mcp.json",
        entry={**_STDIO, "alwaysLoad": True},
        rule=".github/copilot-instructions.md",
        skills=".github/skills",
        hooks="copilot",
        next_step="start it here and trust the folder",
    ),
    Client(
        "windsurf",
        ".devin/mcp_config.json",
        starts_in_project=False,
        rule=".windsurf/rules/cadre.md",
        rule_instead={".devin/rules": ".devin/rules/cadre.md"},
        rule_header="---\ntrigger: always_on_rule\n---\n",
        skills=".agents/skills",
    ),
    Client(  # Windsurf's older agent, Cascade, reads only this list.
        "windsurf",
        "mcp_config.json",
        user_folder=lambda: Path.home() / ".codeium" / "windsurf",
        starts_in_project=False,
    ),
    Client(
        "codex",
        ".codex/config.toml",
        key="mcp_servers",
        # The timeout is longer than a command may run by default. Codex passes on only the variables named here.
        entry={"tool_timeout_sec": 660, "env_vars": list(VARIABLES)},
        rule="AGENTS.md",
        rule_instead={"AGENTS.override.md": "AGENTS.override.md"},
        skills=".agents/skills",
        hooks="codex",
        next_step="start it here, trust the project and approve the hooks in /hooks; "
        "add any variable that your tests need to env_vars",
    ),
    Client(
        "gemini",
        ".gemini/settings.json",
        refuses=(TRAILING_COMMA, BOM),
        rule="GEMINI.md",
        rule_setting=("context", "fileName"),
        skills=".agents/skills",
        hooks="gemini",
        next_step="start it here and trust the folder",
    ),
    Client(
        "qwen",
        ".qwen/settings.json",
        entry={"alwaysLoadTools": True},
        refuses=(TRAILING_COMMA,),
        rule="AGENTS.md",
        rule_instead={"QWEN.md": "QWEN.md"},
        rule_setting=("context", "fileName"),
        skills=".qwen/skills",
        hooks="qwen",
        next_step="start it here and approve the server",
    ),
)
NAMES = tuple(dict.fromkeys(client.name for client in CLIENTS))
