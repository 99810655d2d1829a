"""Finding which test files a runner ran. A `Reporter` makes one runner write a report, and reads that report."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from xml.etree import ElementTree

from cadre.base.model import Kind
from cadre.base.text import paths
from cadre.workspace.workspace import Workspace

_REPORTERS = Path(__file__).with_name("reporters")


class FinishedRun(NamedTuple):
    """A test command that has ended, and the report that it left."""

    workspace: Workspace
    folder: str
    tests: Collection[str]
    started: float
    report: bytes | None
    """The content of the `{report}` file, or the lines that `split_line` kept. None if the file was not written."""
    program_output: Callable[[Sequence[str]], str]
    """Runs the same program with other arguments, and gives its output."""

    @property
    def root(self) -> Path:
        return self.workspace.repo.root

    def relative(self, path: str) -> str:
        return path.removeprefix(self.folder).lstrip("/")


class Counts(NamedTuple):
    ran: Counter[str]
    """How many tests ran in each file. Skipped tests do not count."""
    without_tests: Collection[str] = ()
    """The files that hold no test which the runner would name. They are not reported as having been missed."""
    failures: int = 0
    """Failures that the report lists, for a runner that can be set to exit with 0 in spite of them."""


class Reporter(NamedTuple):
    arguments: tuple[str, ...]
    read: Callable[[FinishedRun], Counts | None]
    """Counts the tests in the report, or returns None if the run does not say which files it ran."""
    variables: Mapping[str, str] = {}
    """In a value, `{before}` stands for the variable's previous value."""
    split_line: Callable[[bytes], tuple[bytes, bytes]] | None = None
    """For a report that comes with the output: splits a line into what is shown and what is kept as the report."""


def _by_file(run: FinishedRun, files: Iterable[str]) -> Counts:
    """Count tests, given each one's file. A runner's paths are absolute, or count from its folder or one above."""
    counts: Counter[str] = Counter()
    start = run.root / paths.to_os(run.folder)
    for name, number in Counter(files).items():
        candidates = (Path(os.path.normpath(folder / name)) for folder in (start, *start.parents))
        inside = [
            paths.from_os(file.relative_to(run.root).as_posix())
            for file in candidates
            if file.is_relative_to(run.root)
        ]
        by_suffix = [test for test in run.tests if test.endswith(f"/{name}")]
        if test := next((path for path in inside + by_suffix if path in run.tests), None):
            counts[test] += number
    return Counts(counts)


def _junit_files(run: FinishedRun, element: ElementTree.Element, file: str = "") -> Iterator[str]:
    """The file of each test that ran. An inherited test names its base's file, so its suite and class name win."""
    file = file or element.get("file", "")
    if element.tag != "testcase":
        yield from (name for child in element for name in _junit_files(run, child, file))
    elif element.find("skipped") is None:
        dotted = f".{element.get('classname', '')}."
        modules = [test for test in run.tests if f".{PurePosixPath(test).stem}." in dotted]
        class_file = max(
            modules, key=lambda test: sum(f".{part}." in dotted for part in test.split("/")), default=""
        )
        is_inherited = class_file and PurePosixPath(class_file).name != Path(file).name
        yield str(run.root / class_file) if is_inherited else file


def _junit(run: FinishedRun) -> Counts:
    return _by_file(run, _junit_files(run, ElementTree.fromstring(run.report or b"")))


def _jest(run: FinishedRun) -> Counts:
    results = json.loads(run.report or b"")["testResults"]
    ran = [
        file_result["name"]
        for file_result in results
        for test in file_result["assertionResults"]
        if test["status"] in ("passed", "failed")
    ]
    return _by_file(run, ran)


def _rspec(run: FinishedRun) -> Counts:
    examples = json.loads(run.report or b"")["examples"]
    ran = (example for example in examples if example["status"] != "pending")
    return _by_file(run, (example["id"].rpartition("[")[0] for example in ran))


def _listed_files(run: FinishedRun) -> Counts:
    return _by_file(run, map(json.loads, (run.report or b"").splitlines()))


def _minitest(run: FinishedRun) -> Counts | None:
    """Count the tests in Minitest's report. There is no report if the tests use another framework."""
    return None if run.report is None else _by_file(run, map(os.fsdecode, run.report.splitlines()))


def has_plain_tests(workspace: Workspace, path: str) -> bool:
    """Whether a Python file has test functions or classes that only pytest would run."""
    text = workspace.source(path).text
    for definition in workspace.view.definitions(path):
        if definition.kind is Kind.CLASS:
            is_test = bool(re.fullmatch(r"class Test\w*(\((object)?\))?:?", definition.signature))
        else:
            is_test = definition.name.startswith("test") and definition.kind is not Kind.VARIABLE
        # A name that occurs again is a helper or a mixin.
        if is_test and not definition.parent and len(re.findall(rf"\b{definition.name}\b", text)) == 1:
            return True
    return False


def _unittest(run: FinishedRun) -> Counts:
    # A test that runs in a worker is noted there, and again in the process that gathers the results.
    tests = {tuple(json.loads(line)) for line in (run.report or b"").splitlines()}
    ran = _by_file(run, (file for file, _ in tests)).ran
    return Counts(Counter({file: ran[file] for file in ran if not has_plain_tests(run.workspace, file)}))


def _surefire_reports(run: FinishedRun) -> Iterator[Path]:
    modules = {
        folder
        for test in run.tests
        for folder in (run.root / paths.to_os(test)).parents
        if folder.is_relative_to(run.root) and (folder / "pom.xml").exists()
    }
    # The reports are usually in `target/surefire-reports`, but a project can move that folder.
    files = (
        file for module in modules for depth in (1, 2, 3) for file in module.glob("*/" * depth + "TEST-*.xml")
    )
    return (file for file in set(files) if file.stat().st_mtime >= run.started)


def _surefire(run: FinishedRun) -> Counts:
    """Count the tests in Maven's reports. A display name may replace the class name, so file names count too."""
    classes = {}
    for test in run.tests:
        package = re.search(r"^package +([\w.]+)", run.workspace.source(test).text, re.MULTILINE)
        classes[".".join(filter(None, (package and package[1], PurePosixPath(test).stem)))] = test
    ran, failures = Counter[str](), 0
    for file in _surefire_reports(run):
        for case in ElementTree.parse(file).iter("testcase"):
            names = (case.get("classname", ""), file.stem.removeprefix("TEST-"))
            outer_names = (name.partition("$")[0] for name in names)
            test = next((classes[name] for name in outer_names if name in classes), "")
            ran[test] += case.find("skipped") is None
            failures += case.find("failure") is not None or case.find("error") is not None
    del ran[""]
    return Counts(+ran, failures=failures)


def ava_prefix(path: str) -> tuple[str, ...]:
    """The parts of a path that ava puts before a title, when it runs several files."""
    *folders, name = (part for part in path.split("/") if part != "__tests__")
    return *folders, re.sub(r"^test-|\.(?:spec|test)$", "", name.rpartition(".")[0])


def _tap_verdict(line: bytes) -> tuple[bytes, bytes]:
    return line, line if re.match(rb"(?:not )?ok \d+ - (?!.* # (?:SKIP|TODO)\s*$)", line) else b""


def _ava(run: FinishedRun) -> Counts:
    """Count tests by the path before each title. ava omits the folders that all files share, and a lone file's path."""
    titles = [line.partition(" - ")[2] for line in (run.report or b"").decode(errors="replace").splitlines()]
    if len(run.tests) == 1:
        return Counts(+Counter(dict.fromkeys(run.tests, len(titles))))
    prefixes = {test: ava_prefix(test) for test in run.tests}
    levels = zip(*(prefix[:-1] for prefix in prefixes.values()), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    starts = {" › ".join((*prefix[shared:], "")): test for test, prefix in prefixes.items()}
    longest = (max(filter(title.startswith, starts), key=len, default="") for title in titles)
    return Counts(Counter(starts[start] for start in longest if start))


_REPORT_VARIABLE = {"CADRE_TEST_REPORT": "{report}"}
_NODE_REPORTER = (_REPORTERS / "node.mjs").as_uri()
PYTEST = Reporter(("--junitxml={report}", "-o", "junit_family=xunit1"), _junit)
PHPUNIT = Reporter(("--log-junit", "{report}"), _junit)
JEST = Reporter(("--json", "--outputFile={report}"), _jest)
VITEST = Reporter(("--reporter=default", "--reporter=json", "--outputFile.json={report}"), _jest)
RSPEC = Reporter(("--format", "progress", "--format", "json", "--out", "{report}"), _rspec)
NODE = Reporter(
    (
        *("--test-reporter=tap", "--test-reporter-destination=stdout"),
        *(f"--test-reporter={_NODE_REPORTER}", "--test-reporter-destination={report}"),
    ),
    _listed_files,
)
MOCHA = Reporter(("--reporter", str(_REPORTERS / "mocha.cjs")), _listed_files, _REPORT_VARIABLE)
AVA = Reporter(("--tap",), _ava, split_line=_tap_verdict)
MAVEN = Reporter(("-DdisableXmlReport=false",), _surefire)
UNITTEST = Reporter((), _unittest, _REPORT_VARIABLE | {"PYTHONPATH": f"{_REPORTERS}{os.pathsep}{{before}}"})
MINITEST = Reporter(
    (),
    _minitest,
    _REPORT_VARIABLE
    | {
        "RUBYLIB": f"{_REPORTERS}{os.pathsep}{{before}}",
        "RUBYOPT": "{before} -rcadre_minitest",
        "DISABLE_SPRING": "1",
    },
)


def count_tests(reporter: Reporter, run: FinishedRun) -> Counts | None:
    """Read a run's report. If the report is unreadable, no test counts as having run."""
    with suppress(ValueError, LookupError, TypeError, ElementTree.ParseError):
        return reporter.read(run)
    return Counts(Counter())
