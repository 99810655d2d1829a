"""Finding other programs, and building the command that starts cf."""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path

OUR_MODULE = ("-P", "-m", "cadre")
"""Python's arguments for running cf. `-P` keeps a folder of the project from shadowing a package."""


def find_program(name: str, folders: Iterable[str]) -> str | None:
    """Returns a program's full path. On Windows, `shutil.which` would try the current folder, or miss `npm.cmd`."""
    endings = os.environ.get("PATHEXT", "").lower().split(os.pathsep) if sys.platform == "win32" else [""]
    names = [name] if name.lower().endswith(tuple(endings)) else [name + ending for ending in endings]
    candidates = (os.path.abspath(os.path.join(folder, file)) for folder in folders for file in names)  # noqa: PTH100, PTH118
    return next((path for path in candidates if os.path.isfile(path) and os.access(path, os.X_OK)), None)  # noqa: PTH113


def _installed_from() -> str:
    """Returns the requirement that installs cadre-fabric from where this copy came."""
    from importlib.metadata import distribution

    package = distribution("cadre-fabric")
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    if not (vcs := origin.get("vcs_info")):
        return str(origin.get("url", package.name))
    revision = f"@{vcs['requested_revision']}" if "requested_revision" in vcs else ""
    return f"{vcs['vcs']}+{origin['url']}{revision}"


def our_command() -> tuple[str, ...]:
    """Returns the command that starts cf. It uses an absolute path, because hooks and clients get a bare PATH.

    `uvx` keeps its environment in a cache that may be cleared, so under `uvx` the command goes through uv each time.
    """
    is_in_a_cache = any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents)
    if is_in_a_cache and (uv := os.environ.get("UV")):
        uvx = (Path(uv).as_posix(), "tool", "run", "--quiet", "--from", _installed_from())
        return (*uvx, "python", *OUR_MODULE)
    return (Path(sys.executable).as_posix(), *OUR_MODULE)
