"""The child process that runs jedi, which is not thread-safe and can take very long."""

import ast
import gc
import os
import sys
import warnings
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from pyflakes import checker, messages

from cadre.features.navigate import framing
from cadre.features.navigate.python.inference import Inference, confine
from cadre.features.navigate.python.names import Names

_RECURSION_LIMIT = 3_000
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_FAIL_AT_RUN_TIME = (messages.UndefinedName, messages.UndefinedLocal, messages.UndefinedExport)


@lru_cache(maxsize=1)
def _inferences(generation: int) -> Callable[..., Inference]:
    """A cache of inferences, dropped when any Python file changes, since jedi updates its trees in place."""
    return lru_cache(maxsize=8)(Inference)


def _occurrences(names: Names, name: str, is_member: bool) -> list[Any]:
    return list(names.occurrences(name, is_member))


def _definitions(names: Names, line: int, column: int) -> list[Any]:
    return [
        (names.path_of(name), *(name.start_pos or (1, 0)), name.string_name)
        for name in names.origins(line, column)
    ]


def _problems(names: Names, path: str) -> list[tuple[int, str, str]]:
    try:
        tree = ast.parse(names.tree.get_code())
    except (SyntaxError, ValueError) as error:
        version = "Python {}.{}".format(*sys.version_info)
        line = getattr(error, "lineno", 0) or 1
        return [(line, "error", f"{getattr(error, 'msg', error)} (as {version} reads it)")]
    problems = [(line, "error", message) for line, message in names.missing_imports()]
    for flake in checker.Checker(tree, path).messages:
        if not _is_intended(flake, path, names.lines[flake.lineno - 1]):
            severity = "error" if isinstance(flake, _FAIL_AT_RUN_TIME) else "warning"
            problems.append((flake.lineno, severity, flake.message % flake.message_args))
    return sorted(problems)


def _is_intended(message: Any, path: str, line: str) -> bool:
    """Whether pyflakes objects to something deliberate: a `noqa` line, a re-export, or a name in a stub."""
    if "# noqa" in line:
        return True
    if isinstance(message, messages.UnusedImport):
        name = message.message_args[0].split(".")[-1]
        return path.endswith(("__init__.py", ".pyi")) or f"{name} as {name}" in line
    return path.endswith(".pyi") and isinstance(message, messages.UndefinedName)


_METHODS: dict[str, Any] = {"occurrences": _occurrences, "definitions": _definitions, "problems": _problems}


def _answer(method: str, file: dict[str, Any], **arguments: Any) -> Any:
    inference_for = _inferences(file["generation"])
    inference = inference_for(Path(file["root"]), tuple(file["sys_path"]), tuple(file["encodings"]))
    return _METHODS[method](Names(inference, Path(file["root"]), file["path"]), **arguments)


def serve() -> None:
    """Answers requests until the input closes, which happens when the parent process ends."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(_RECURSION_LIMIT)
    # Syntax trees are many small objects that all stay alive, so frequent collections only walk them again.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    confine(sys.argv[1:])
    while request := framing.receive(sys.stdin.buffer):
        try:
            reply = {"result": _answer(request["method"], **request["params"])}
        except Exception as error:
            reply = {"error": {"message": f"{type(error).__name__}: {error}"}}
        framing.send(replies, {"id": request["id"]} | reply)
