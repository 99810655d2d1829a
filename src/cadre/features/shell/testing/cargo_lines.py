"""Finding which tests `cargo test` ran. Stable Rust has no machine-readable report, so its output is parsed."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from cadre.base.model import Kind
from cadre.features.shell.testing.reports import Counts, FinishedRun, Reporter
from cadre.store.view import View

_REPORT_LINE = re.compile(rb"^(?: +Running | +Doc-tests |running \d|test .* \.\.\. )")
_COLOUR = re.compile(rb"\x1b[\[(][\d;]*[mB]")
_TARGET = re.compile(r" +(?:Running (?:unittests )?(.+) \(.*\)|Doc-tests .*)$")
_VERDICT = re.compile(r"test (.+?)(?: - should panic)? \.\.\. (?!ignored)")


def _split_line(line: bytes) -> tuple[bytes, bytes]:
    plain = _COLOUR.sub(b"", line)
    return line, plain if _REPORT_LINE.match(plain) else b""


def _targets(run: FinishedRun) -> Iterator[tuple[str, list[str] | None]]:
    """Each target's root file ("" for doc tests) and the tests that ran in it (None if it has a custom harness)."""
    root, names, has_harness = None, list[str](), False
    # The added heading closes the last real target.
    for line in (*(run.report or b"").decode(errors="replace").splitlines(), " Doc-tests end"):
        if target := _TARGET.match(line):
            if root is not None:
                yield root, names if has_harness else None
            root = f"{run.folder}/{target[1]}".replace("\\", "/").lstrip("/") if target[1] else ""
            names, has_harness = [], False
        elif verdict := _VERDICT.match(line):
            names.append(verdict[1])
        has_harness = has_harness or line.startswith("running ")


def _file_of(run: FinishedRun, root: str, name: str) -> str:
    """The file that holds a test. The test's name is a path of modules, each of which is inline or a file."""
    workspace, file, folder = run.workspace, root, PurePosixPath(root).parent
    if root not in workspace.view.files:
        return ""
    for module in name.split("::")[:-1]:
        text = workspace.source(file).text
        path_attribute = re.search(
            rf'#\[path\s*=\s*"([^"]+)"\](?:\s*#\[.*\])*\s*(?:pub\S* )?mod {re.escape(module)};', text
        )
        if path_attribute:
            choices = [re.sub(r"[^/]+/\.\./", "", str(PurePosixPath(file).parent / path_attribute[1]))]
        elif _has_inline_module(workspace.view, file, module):
            choices = []
        else:
            choices = [f"{folder / module}.rs", f"{folder / module}/mod.rs"]
        module_file = next((choice for choice in choices if choice in workspace.view.files), None)
        file = module_file or file
        folder = PurePosixPath(file).parent if module_file and path_attribute else folder / module
    return file


def _has_inline_module(view: View, file: str, *names: str) -> bool:
    modules = (definition for definition in view.definitions(file) if definition.kind is Kind.MODULE)
    return any(module.name in names for module in modules)


def _count_tests(run: FinishedRun) -> Counts:
    counts, view = Counter[str](), run.workspace.view
    # A source file without a module of tests was chosen for the examples in its docs, which need not be tests.
    for_docs = {
        file
        for file in run.tests
        if run.relative(file).startswith("src/") and "#[test]" not in run.workspace.source(file).text
        if not _has_inline_module(view, file, "tests", "test")
    }
    for root, names in _targets(run):
        if not root:
            documented = (name.partition(" - ")[0].replace("\\", "/") for name in names or ())
            counts.update(file for name in documented for file in for_docs if f"/{file}".endswith(f"/{name}"))
        else:
            counts.update([root] if names is None else (_file_of(run, root, name) for name in names))
    return Counts(Counter({file: counts[file] for file in run.tests if counts[file]}), for_docs)


CARGO = Reporter((), _count_tests, {"CARGO_TERM_QUIET": "false", "CARGO_TERM_VERBOSE": "false"}, _split_line)
