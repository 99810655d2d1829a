"""The jedi process. jedi is not thread-safe and can take very long, so it runs apart from the server."""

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
    """`generation` differs once any Python file has changed. Trees are updated in place, so no older one may return."""
    return lru_cache(maxsize=8)(Inference)


def _occurrences(names: Names, name: str, member: bool) -> list[Any]:
    return list(names.occurrences(name, member))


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
        return [
            (
                getattr(error, "lineno", 0) or 1,
                "error",
                f"{getattr(error, 'msg', error)} (as {version} reads it)",
            )
        ]
    found = [
        (
            each.lineno,
            "error" if isinstance(each, _FAIL_AT_RUN_TIME) else "warning",
            each.message % each.message_args,
        )
        for each in checker.Checker(tree, path).messages
        if not _is_intended(each, path, names.lines[each.lineno - 1])
    ]
    return sorted(found + [(line, "error", message) for line, message in names.missing_imports()])


def _is_intended(message: Any, path: str, line: str) -> bool:
    passes_on = isinstance(message, messages.UnusedImport) and (
        path.endswith(("__init__.py", ".pyi"))
        or "{0} as {0}".format(message.message_args[0].split(".")[-1]) in line
    )
    return (
        passes_on
        or "# noqa" in line
        or (path.endswith(".pyi") and isinstance(message, messages.UndefinedName))
    )


_METHODS: dict[str, Any] = {"occurrences": _occurrences, "definitions": _definitions, "problems": _problems}


def _answer(method: str, file: dict[str, Any], **arguments: Any) -> Any:
    make = _inferences(file["generation"])
    inference = make(Path(file["root"]), tuple(file["sys_path"]), tuple(file["encodings"]))
    return _METHODS[method](Names(inference, Path(file["root"]), file["path"]), **arguments)


def serve() -> None:
    """It ends when its parent does, because its input closes."""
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
