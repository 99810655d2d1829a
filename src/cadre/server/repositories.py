"""Choosing the repository for a call, when the server was started in a folder that holds several."""

from pathlib import Path
from typing import Any

from cadre.base.errors import CadreError, UsageError
from cadre.git.repo import Repo

_REPO_ARGUMENT = "repo"
_GIT_GLOBS = ("*/.git", "*/*/.git")


def repositories_below(directory: Path) -> dict[str, Path]:
    """Return the repositories up to two levels down, by relative path. Empty if `directory` is inside a repository."""
    try:
        Repo.discover(directory)
    except CadreError:
        roots = sorted(git_path.parent for pattern in _GIT_GLOBS for git_path in directory.glob(pattern))
        candidates = {root.relative_to(directory).as_posix(): root for root in roots}
        return {
            name: root
            for name, root in candidates.items()
            if root.resolve().is_relative_to(directory.resolve())
            if not name.startswith(".") and name.rpartition("/")[0] not in candidates
        }
    return {}


def with_repo_argument(entry: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """Add the argument that picks the repository to a tool's entry in the tool list, if there is a choice."""
    if len(names) < 2:
        return entry
    schema = entry["inputSchema"]
    properties = {_REPO_ARGUMENT: {"type": "string", "enum": names}} | schema["properties"]
    required = [_REPO_ARGUMENT, *schema.get("required", ())]
    return entry | {"inputSchema": schema | {"properties": properties, "required": required}}


def pop_repository(repositories: dict[str, Path], arguments: dict[str, Any]) -> Path:
    """Remove the `repo` argument from `arguments`, and return the root of the repository that it names."""
    name = arguments.pop(_REPO_ARGUMENT, None)
    if name is None and len(repositories) == 1:
        return next(iter(repositories.values()))
    if not isinstance(name, str) or name not in repositories:
        raise UsageError(
            f"This folder holds several repositories. Give {_REPO_ARGUMENT}: {', '.join(repositories)}."
        )
    return repositories[name]
