"""Which test files a runner says that it ran. Each `Witness` knows how to make one runner tell."""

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


class Run(NamedTuple):
    """What one command left behind."""

    workspace: Workspace
    folder: str
    tests: Collection[str]
    started: float
    report: bytes | None
    """What the runner wrote to the file that `{report}` named, or what `split_line` set aside. None if nothing."""
    ask: Callable[[Sequence[str]], str]
    """Runs the same program with other arguments, and gives its output."""

    @property
    def root(self) -> Path:
        return self.workspace.repo.root

    def relative(self, path: str) -> str:
        return path.removeprefix(self.folder).lstrip("/")


class Counts(NamedTuple):
    ran: Counter[str]
    """How many tests ran in each file. A skipped one did not."""
    without_tests: Collection[str] = ()
    """The files that hold no test which the runner would name, so that none is missed."""
    failures: int = 0
    """Failures that the report lists, for a runner that can be set to exit with 0 in spite of them."""


class Witness(NamedTuple):
    arguments: tuple[str, ...]
    read: Callable[[Run], Counts | None]
    """It gives None if the run turned out not to say which files it ran."""
    variables: Mapping[str, str] = {}
    """In a value, `{before}` stands for what the variable held."""
    split_line: Callable[[bytes], tuple[bytes, bytes]] | None = None
    """For a report that comes with the output: splits a line into what is shown and what is kept as the report."""


def _by_file(run: Run, files: Iterable[str]) -> Counts:
    """A runner names files in full, from its folder, or from the folder of its settings."""
    counts: Counter[str] = Counter()
    start = run.root / paths.to_os(run.folder)
    for name, number in Counter(files).items():
        forms = (Path(os.path.normpath(folder / name)) for folder in (start, *start.parents))
        inside = [
            paths.from_os(form.relative_to(run.root).as_posix())
            for form in forms
            if form.is_relative_to(run.root)
        ]
        ending = [test for test in run.tests if test.endswith(f"/{name}")]
        if test := next((path for path in inside + ending if path in run.tests), None):
            counts[test] += number
    return Counts(counts)


def _junit_files(run: Run, element: ElementTree.Element, file: str = "") -> Iterator[str]:
    """An inherited test names the file of its base class, so the suite around it and its class name go first."""
    file = file or element.get("file", "")
    if element.tag != "testcase":
        yield from (name for child in element for name in _junit_files(run, child, file))
    elif element.find("skipped") is None:
        dotted = f".{element.get('classname', '')}."
        modules = [test for test in run.tests if f".{PurePosixPath(test).stem}." in dotted]
        own = max(
            modules, key=lambda test: sum(f".{part}." in dotted for part in test.split("/")), default=""
        )
        yield str(run.root / own) if own and PurePosixPath(own).name != Path(file).name else file


def _junit(run: Run) -> Counts:
    return _by_file(run, _junit_files(run, ElementTree.fromstring(run.report or b"")))


def _jest(run: Run) -> Counts:
    results = json.loads(run.report or b"")["testResults"]
    ran = [
        each["name"]
        for each in results
        for test in each["assertionResults"]
        if test["status"] in ("passed", "failed")
    ]
    return _by_file(run, ran)


def _rspec(run: Run) -> Counts:
    examples = json.loads(run.report or b"")["examples"]
    return _by_file(run, (each["id"].rpartition("[")[0] for each in examples if each["status"] != "pending"))


def _listed_files(run: Run) -> Counts:
    return _by_file(run, map(json.loads, (run.report or b"").splitlines()))


def _minitest(run: Run) -> Counts | None:
    """There is no report if the tests use another framework."""
    return None if run.report is None else _by_file(run, map(os.fsdecode, run.report.splitlines()))


def has_plain_tests(workspace: Workspace, path: str) -> bool:
    """Whether a Python file has test functions or classes that only pytest would run."""
    text = workspace.source(path).text
    return any(
        len(re.findall(rf"\b{each.name}\b", text)) == 1
        for each in workspace.view.definitions(path)
        if not each.parent
        if each.name.startswith("test" if each.kind is not Kind.CLASS else "Test")
        and each.kind is not Kind.VARIABLE
        if each.kind is not Kind.CLASS or re.fullmatch(r"class \w+(\((object)?\))?:?", each.signature)
    )


def _unittest(run: Run) -> Counts:
    # A test that runs in a worker is noted there, and again in the process that gathers the results.
    tests = {tuple(json.loads(line)) for line in (run.report or b"").splitlines()}
    ran = _by_file(run, (file for file, _ in tests)).ran
    return Counts(Counter({file: ran[file] for file in ran if not has_plain_tests(run.workspace, file)}))


def _surefire_reports(run: Run) -> Iterator[Path]:
    modules = {
        folder
        for test in run.tests
        for folder in (run.root / paths.to_os(test)).parents
        if folder.is_relative_to(run.root) and (folder / "pom.xml").exists()
    }
    # Usually `target/surefire-reports`, but a project can move it.
    files = (
        file for module in modules for depth in (1, 2, 3) for file in module.glob("*/" * depth + "TEST-*.xml")
    )
    return (file for file in set(files) if file.stat().st_mtime >= run.started)


def _surefire(run: Run) -> Counts:
    """A report's file is named after the class. Inside it, a display name may stand in the name's place."""
    classes = {}
    for test in run.tests:
        package = re.search(r"^package +([\w.]+)", run.workspace.source(test).text, re.MULTILINE)
        classes[".".join(filter(None, (package and package[1], PurePosixPath(test).stem)))] = test
    ran, failures = Counter[str](), 0
    for file in _surefire_reports(run):
        for case in ElementTree.parse(file).iter("testcase"):
            names = (
                name.partition("$")[0]
                for name in (case.get("classname", ""), file.stem.removeprefix("TEST-"))
            )
            test = next((classes[name] for name in names if name in classes), "")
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


def _ava(run: Run) -> Counts:
    """ava leaves the folders that all its files share out of each title, and gives a single file no prefix."""
    titles = [line.partition(" - ")[2] for line in (run.report or b"").decode(errors="replace").splitlines()]
    if len(run.tests) == 1:
        return Counts(+Counter(dict.fromkeys(run.tests, len(titles))))
    prefixes = {test: ava_prefix(test) for test in run.tests}
    levels = zip(*(prefix[:-1] for prefix in prefixes.values()), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    starts = {" › ".join((*prefix[shared:], "")): test for test, prefix in prefixes.items()}
    longest = (max(filter(title.startswith, starts), key=len, default="") for title in titles)
    return Counts(Counter(starts[start] for start in longest if start))


_NOTED = {"CADRE_TEST_REPORT": "{report}"}
_NODE_REPORTER = (_REPORTERS / "node.mjs").as_uri()
PYTEST = Witness(("--junitxml={report}", "-o", "junit_family=xunit1"), _junit)
PHPUNIT = Witness(("--log-junit", "{report}"), _junit)
JEST = Witness(("--json", "--outputFile={report}"), _jest)
VITEST = Witness(("--reporter=default", "--reporter=json", "--outputFile.json={report}"), _jest)
RSPEC = Witness(("--format", "progress", "--format", "json", "--out", "{report}"), _rspec)
NODE = Witness(
    (
        *("--test-reporter=tap", "--test-reporter-destination=stdout"),
        *(f"--test-reporter={_NODE_REPORTER}", "--test-reporter-destination={report}"),
    ),
    _listed_files,
)
MOCHA = Witness(("--reporter", str(_REPORTERS / "mocha.cjs")), _listed_files, _NOTED)
AVA = Witness(("--tap",), _ava, split_line=_tap_verdict)
MAVEN = Witness(("-DdisableXmlReport=false",), _surefire)
UNITTEST = Witness((), _unittest, _NOTED | {"PYTHONPATH": f"{_REPORTERS}{os.pathsep}{{before}}"})
MINITEST = Witness(
    (),
    _minitest,
    _NOTED
    | {
        "RUBYLIB": f"{_REPORTERS}{os.pathsep}{{before}}",
        "RUBYOPT": "{before} -rcadre_minitest",
        "DISABLE_SPRING": "1",
    },
)


def tests_run(witness: Witness, run: Run) -> Counts | None:
    """A runner whose report cannot be read ran nothing that we can vouch for."""
    with suppress(ValueError, LookupError, TypeError, ElementTree.ParseError):
        return witness.read(run)
    return Counts(Counter())
