"""Reading the events of `go test -json`."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from cadre.base.model import Definition, Kind
from cadre.base.text import paths
from cadre.features.shell.testing.reports import Counts, FinishedRun, Reporter

_TEST_NAME = re.compile(r"(?:Test|Example|Fuzz)(?![a-z])\w*")
_SKIPPED = re.compile(r"--- SKIP: (\S+)")


def _split_event(line: bytes) -> tuple[bytes, bytes]:
    """The text that `go test -v` would have printed, and the event if it says that a test ran or was skipped."""
    try:
        event = json.loads(line)
        action, output = event["Action"], event.get("Output", "")
    except (ValueError, LookupError, TypeError):
        return line, b""
    is_reported = action in ("run", "skip") or "--- SKIP: " in output
    return output.encode(errors="replace"), line if is_reported else b""


def _tests_by_package(run: FinishedRun) -> dict[str, set[str]]:
    """The tests that ran in each package. Before Go 1.20, a skip after an unfinished line is text, and no event."""
    started, skipped = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for event in map(json.loads, (run.report or b"").splitlines()):
        if event["Action"] == "output":
            skipped[event["Package"]].update(_SKIPPED.findall(event["Output"]))
        elif "Test" in event:
            (started if event["Action"] == "run" else skipped)[event["Package"]].add(event["Test"])
    return {package: tests - skipped[package] for package, tests in started.items()}


def _compiled_files(run: FinishedRun) -> Iterator[tuple[str, str]]:
    """Each test file that no build tag leaves out, with its package."""
    folders = sorted({f"./{run.relative(test).rpartition('/')[0]}" for test in run.tests})
    template = (
        "{{.ImportPath}}\t{{.Dir}}{{range .TestGoFiles}}\t{{.}}{{end}}{{range .XTestGoFiles}}\t{{.}}{{end}}"
    )
    for line in run.program_output(["list", "-e", "-f", template, *folders]).split("\n"):
        package, *rest = line.split("\t")
        for file in (Path(rest[0], name).resolve() for name in rest[1:]):
            if file.is_relative_to(run.root):
                yield paths.from_os(file.relative_to(run.root).as_posix()), package


def _suite_runners(run: FinishedRun, files: list[str], method: Definition) -> set[str]:
    """The test functions that name a method's suite, and so run it as a subtest."""
    suite = re.compile(rf"\b{re.escape(method.parent)}\b")
    return {
        function.name
        for file in files
        for function in run.workspace.view.definitions(file)
        if not function.parent and _TEST_NAME.fullmatch(function.name)
        if suite.search(run.workspace.source(file).excerpt(function.line, function.end))
    }


def _count_tests(run: FinishedRun) -> Counts:
    ran, packages = _tests_by_package(run), dict(_compiled_files(run))
    counts, without_tests = Counter[str](), set()
    for file in packages.keys() & set(run.tests):
        names = ran.get(packages[file], set())
        siblings = [other for other, package in packages.items() if package == packages[file]]
        tests = [
            definition
            for definition in run.workspace.view.definitions(file)
            if definition.kind in (Kind.FUNCTION, Kind.METHOD, Kind.TEST)
            and _TEST_NAME.fullmatch(definition.name)
        ]
        for test in tests:
            if not test.parent:
                counts[file] += test.name in names
            elif parents := {name.partition("/")[0] for name in names if name.endswith(f"/{test.name}")}:
                runners = _suite_runners(run, siblings, test)
                counts[file] += not runners or bool(parents & runners)
        # Helpers, benchmarks, examples without output and Ginkgo's specs are no tests that Go would name.
        if all(test.name == "TestMain" or test.name.startswith("Example") for test in tests):
            without_tests.add(file)
    return Counts(+counts, without_tests if any(ran.values()) else ())


GO = Reporter(("-json",), _count_tests, split_line=_split_event)
