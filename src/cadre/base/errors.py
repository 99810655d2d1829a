"""Failures that a user can act on. The message is one line: the cause, then the fix."""

from pathlib import Path


class CadreError(Exception):
    """The call was valid, but could not be carried out."""

    exit_code = 1


class UsageError(CadreError):
    """The arguments were wrong."""

    exit_code = 2


class DamagedError(CadreError):
    """A database file is corrupt."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path} is corrupt ({cause}). Run `cf doctor --repair`.")
        self.path = path


class BusyError(CadreError):
    """Another process held a lock until the wait for it timed out."""


class ReadOnlyError(CadreError):
    """The state folder cannot be written."""


def require_positive(**arguments: int | None) -> None:
    """Raises `UsageError` for a number below 1. Use the tool's argument names as keywords; None means not given."""
    for name, number in arguments.items():
        if number is not None and number < 1:
            raise UsageError(f"{name} must be 1 or more, not {number}.")
