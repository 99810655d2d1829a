"""Replacing a file in one step, so that a full disk or a crash leaves the old one."""

import os
import shutil
from pathlib import Path


def write_atomically(path: Path, data: bytes, mode: int | None = None) -> None:
    """Without `mode`, a file that is there keeps its own."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("xb") as stream:
            if mode is not None:
                draft.chmod(mode)
            elif path.exists():
                shutil.copymode(path, draft)
            stream.write(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
