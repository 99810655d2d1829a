"""Failures that a user can act on. The message is one line: the cause, then the fix."""


class CadreError(Exception):
    """The call was understood and could not be done."""

    exit_code = 1


class UsageError(CadreError):
    """The arguments were wrong."""

    exit_code = 2


class DamagedError(CadreError):
    """A database file cannot be read as one."""


class BusyError(CadreError):
    """Another process held a lock for longer than we wait."""


class ReadOnlyError(CadreError):
    """The state folder cannot be written."""
