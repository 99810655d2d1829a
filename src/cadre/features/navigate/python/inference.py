"""jedi, set up so that it reads the project and runs none of it. Only the child process imports this.

jedi's public interface starts from nothing for each file and searches at most 30 of them, so this goes one level
below it. pyproject.toml pins the minor version for that reason.
"""

import errno
import os
import re
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import BuiltinImporter, FrozenImporter, PathFinder
from pathlib import Path
from typing import Any

import jedi
from jedi.file_io import FileIO
from jedi.inference import InferenceState, imports
from jedi.inference.compiled.subprocess import functions
from jedi.plugins import pytest as fixtures

import cadre
from cadre.base.text.decoding import decode, unix_newlines

_FILE_EVENTS = ("open", "os.listdir", "os.scandir")
_find_module = functions.get_module_info
_load_compiled = functions.load_module


def _find_without_sys_path(state: Any, sys_path: list[str] | None = None, **wanted: Any) -> Any:
    # jedi would put the project's folders on this process's sys.path for the search, where any import could reach them.
    return _find_module(state, **({"path": sys_path} | wanted))


def _load_only_builtin(state: Any, dotted_name: str, sys_path: list[str]) -> Any:
    # jedi imports a compiled module to inspect it, which would run the module's code.
    is_builtin = dotted_name in sys.builtin_module_names
    return _load_compiled(state, dotted_name=dotted_name, sys_path=[]) if is_builtin else None


def _is_fixture(filter_: Any, context: Any, name: Any) -> bool:
    decorators = name.parent.get_decorators() if name.parent.type == "funcdef" else ()
    return any(re.match(r"\s*@(?:\w+\.)?fixture\b", decorator.get_code(False)) for decorator in decorators)


def _with_conftests(module: Any, skip_own_module: bool = False) -> Iterator[Any]:
    state, file = module.inference_state, module.py__file__()
    if not skip_own_module:
        yield module
    for folder in Path(file).parents if file else ():
        conftest = folder / "conftest.py"
        if conftest != file and folder.is_relative_to(state.project.path) and conftest.is_file():
            yield state.context(conftest)


def _read_only_within(folders: Sequence[str]) -> None:
    """Blocks reads outside these folders. Symlinks and edits of `sys.path` could otherwise lead jedi anywhere."""
    allowed = tuple(f"{os.path.realpath(folder).rstrip(os.sep)}{os.sep}" for folder in folders)

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _FILE_EVENTS and isinstance(place := arguments[0], str | bytes | os.PathLike):
            real = os.path.realpath(os.fsdecode(place))
            if not f"{real}{os.sep}".startswith(allowed):
                raise FileNotFoundError(errno.ENOENT, "outside the repository", real)

    sys.addaudithook(audit)


def confine(folders: Sequence[str]) -> None:
    """From here on, this process reads only these folders and its own modules."""
    _read_only_within([*folders, *filter(None, sys.path), str(Path(cadre.__file__).parent)])
    functions.get_module_info = _find_without_sys_path
    functions.load_module = _load_only_builtin
    # An editable install's finder would answer for a module of the project's with one from elsewhere.
    sys.meta_path[:] = [BuiltinImporter, FrozenImporter, PathFinder]
    jedi.settings.auto_import_modules = []
    # Guessing a parameter's type from the calls that happen to be near would hide the other types that it takes.
    jedi.settings.dynamic_params = False
    # jedi knows a fixture only where pytest is installed, and caches an exhausted generator of conftest files.
    fixtures.FixtureFilter._is_fixture = _is_fixture
    fixtures._iter_pytest_modules = _with_conftests


class _Environment(jedi.InterpreterEnvironment):  # type: ignore[misc]
    """Offers jedi none of Cadre's own packages. jedi's stubs describe the standard library."""

    def get_sys_path(self) -> list[str]:
        return []


class Inference(InferenceState):  # type: ignore[misc]
    """All that jedi has inferred for the files that share one `sys.path`."""

    def __init__(self, root: Path, sys_path: Sequence[str], encodings: Sequence[str]) -> None:
        super().__init__(jedi.Project(root, sys_path=sys_path, smart_sys_path=False), _Environment())
        self.grammar = self.latest_grammar
        self._encodings = encodings
        self._contexts: dict[Path, Any] = {}

    def parse_and_get_code(
        self,
        code: Any = None,
        path: Any = None,
        use_latest_grammar: bool = False,
        file_io: Any = None,
        **options: Any,
    ) -> Any:
        # parso's cache would copy the project's text to the home folder, and trusts modification times.
        # Without it, a tree stays in memory for as long as the text is the same.
        options |= {"cache": False, "diff_cache": True}
        if code is None:
            data = (file_io or FileIO(path)).read()
            decoded = decode(data, self._encodings) if isinstance(data, bytes) else None
            code = unix_newlines(decoded.text) if decoded else data
        return super().parse_and_get_code(code, path, True, file_io, **options)

    def context(self, file: Path) -> Any:
        if file not in self._contexts:
            self._contexts[file] = imports.load_module_from_path(self, FileIO(file)).as_context()
        return self._contexts[file]

    def reset_limits(self) -> None:
        """Resets jedi's limits on work, which are meant for one question and not for a whole search."""
        self.reset_recursion_limitations()
        self.inferred_element_counts.clear()
