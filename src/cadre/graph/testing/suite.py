"""Which files hold tests, and which file each is named after."""

import re
from pathlib import PurePosixPath

from cadre.base.model import Kind, Role
from cadre.store.view import View

_TEST_AFFIX = re.compile(
    r"^(?:tests?|unittest)(?:[_.-]|$)|^Test(?=[A-Z])|[_.-](?:tests?|spec|unittest)$|(?<=\w)(?:Tests?|Spec|IT|TestCase)$"
)
_NAMED_BY_FOLDER = ("", "__init__", "index", "mod", "lib", "main")
# Runners of these languages find tests by their file name. Other files beside them are helpers and fixtures.
_FOUND_BY_NAME = ("python", "go", "java", "kotlin", "csharp", "ruby", "php", "swift")
_FIXTURES = re.compile(r"(^|/)(test[_-]?data|_*fixtures?_*|__mocks__|__snapshots__)/")


def _holds_tests(view: View, path: str) -> bool:
    info = view.files[path]
    if info.language == "go":
        return path.endswith("_test.go")
    if _TEST_AFFIX.search((file := PurePosixPath(path)).stem):
        return True
    if info.language in ("javascript", "typescript", "tsx"):
        is_test_script = file.parent.name in ("test", "__tests__") and "test" in file.name
        return is_test_script or any(definition.kind is Kind.TEST for definition in view.definitions(path))
    return info.language not in _FOUND_BY_NAME


def suite_of(view: View) -> set[str]:
    """The files that a runner would run; in Rust, also source files with a `tests` module."""
    return view.remember("suite", lambda: _find_suite(view))


def _find_suite(view: View) -> set[str]:
    files = {
        path
        for path, info in view.files.items()
        if info.role is Role.TEST and not _FIXTURES.search(path) and _holds_tests(view, path)
    }
    named = view.named(["tests", "test"])
    return files | {path for path, module in named if path.endswith(".rs") and module.kind is Kind.MODULE}


def subject(path: str) -> str:
    """What a source file and its tests have in common: `json` for `json/__init__.py` and `JsonTest.java`."""
    file = PurePosixPath(path)
    stem = _TEST_AFFIX.sub("", file.stem)
    name = file.parent.name if stem in _NAMED_BY_FOLDER else stem
    return re.sub(r"[\W_]+", "", name.lower()).removesuffix("s")
