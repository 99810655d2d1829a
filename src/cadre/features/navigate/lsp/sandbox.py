"""Starting a program that can read only given folders, by Linux's Landlock.

Run as `python -I sandbox.py RULES PROGRAM ARGUMENT…`, where RULES is JSON: the paths to `read`, `run` and `write`.
"""

import ctypes
import json
import os
import struct
import sys
from pathlib import Path

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_NO_NEW_PRIVILEGES = 38
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_FOLDER = 1, 2, 4, 8
_EVERYTHING = (1 << 13) - 1
_RIGHTS = {
    "read": _READ_FILE | _READ_FOLDER,
    "run": _READ_FILE | _READ_FOLDER | _EXECUTE,
    "write": _EVERYTHING & ~_EXECUTE,
}
_FIRST_VERSION_WITH_TCP, _TCP = 4, 3


def _call_libc(name: str, *arguments: int | bytes | None) -> int:
    function = getattr(ctypes.CDLL(None, use_errno=True), name)
    values = (ctypes.c_long(value) if isinstance(value, int) else value for value in arguments)
    if (result := int(function(*values))) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def version() -> int:
    """The version of Landlock's interface, or 0 where the system has no Landlock."""
    try:
        return _call_libc("syscall", _CREATE_RULESET, None, 0, 1) if sys.platform == "linux" else 0
    except OSError:
        return 0


def _confine(rules: dict[str, list[str]]) -> None:
    can_block_tcp = version() >= _FIRST_VERSION_WITH_TCP
    handled = struct.pack("QQ", _EVERYTHING, _TCP) if can_block_tcp else struct.pack("Q", _EVERYTHING)
    ruleset = _call_libc("syscall", _CREATE_RULESET, handled, len(handled), 0)
    for kind, places in rules.items():
        for place in filter(Path.exists, map(Path, places)):
            rights = _RIGHTS[kind] & (_EVERYTHING if place.is_dir() else _EXECUTE | _WRITE_FILE | _READ_FILE)
            rule = struct.pack("=Qi", rights, os.open(place, getattr(os, "O_PATH", 0)))
            _call_libc("syscall", _ADD_RULE, ruleset, 1, rule, 0)
    _call_libc("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    _call_libc("syscall", _RESTRICT_SELF, ruleset, 0)


if __name__ == "__main__":
    _confine(json.loads(sys.argv[1]))
    os.execv(sys.argv[2], sys.argv[2:])
