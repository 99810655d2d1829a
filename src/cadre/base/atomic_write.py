"""Replacing a file in one step, so that a full disk or a crash leaves the old one."""

import os
import shutil
from pathlib import Path


def write_atomically(path: Path, data: bytes, mode: int | None = None) -> None:
    """Replaces or creates a file. Without `mode`, an existing file keeps its permissions."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with temporary.open("xb") as stream:
            if mode is not None:
                temporary.chmod(mode)
            elif path.exists():
                shutil.copymode(path, temporary)
            stream.write(data)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
