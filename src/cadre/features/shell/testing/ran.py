"""Which test files a runner says that it ran. Each `Witness` knows how to make one runner tell."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from xml.etree import ElementTree

from cadre.base.model import Kind
from cadre.base.text import paths
from cadre.store.view import View


class Run(NamedTuple):
    """What one command left behind."""

    view: View
    root: Path
    folder: str
    tests: Collection[str]
    printed: str
    report: bytes
    """What it wrote to the file that `{report}` named."""


class Witness(NamedTuple):
    arguments: tuple[str, ...]
    read: Callable[[Run], Counter[str]]
    """The tests that ran in each file. A skipped one did not."""


def _by_file(run: Run, files: Iterable[str]) -> Counter[str]:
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
    return counts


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


def _junit(run: Run) -> Counter[str]:
    return _by_file(run, _junit_files(run, ElementTree.fromstring(run.report)))


def _jest(run: Run) -> Counter[str]:
    results = json.loads(run.report)["testResults"]
    ran = [
        each["name"]
        for each in results
        for test in each["assertionResults"]
        if test["status"] in ("passed", "failed")
    ]
    return _by_file(run, ran)


def _rspec(run: Run) -> Counter[str]:
    examples = json.loads(run.report)["examples"]
    return _by_file(run, (each["id"].rpartition("[")[0] for each in examples if each["status"] != "pending"))


def _node(run: Run) -> Counter[str]:
    return _by_file(run, map(json.loads, run.report.splitlines()))


def _names(run: Run, test: str) -> set[str]:
    return {
        each.name
        for each in run.view.definitions(test)
        if each.kind in (Kind.FUNCTION, Kind.METHOD, Kind.TEST)
    }


def _go(run: Run) -> Counter[str]:
    """Each package's verdicts end with a line that names it."""
    counts: Counter[str] = Counter()
    parts = re.split(r"^(?:ok  |FAIL)\t(\S+)", run.printed, flags=re.MULTILINE)
    for verdicts, package in zip(parts[::2], parts[1::2], strict=False):
        ran = set(re.findall(r"^--- (?:PASS|FAIL): (\w+)", verdicts, re.MULTILINE))
        folders = {test: test.removeprefix(run.folder).rpartition("/")[0].strip("/") for test in run.tests}
        own = max(
            (folder for folder in folders.values() if f"/{package}".endswith(f"/{folder}")),
            key=len,
            default="",
        )
        counts.update(
            {test: len(ran & _names(run, test)) for test, folder in folders.items() if folder == own}
        )
    return +counts


def _unittest(run: Run) -> Counter[str]:
    ran = re.findall(r"^\w+ \(([\w.]+)\)(?!(?:\n.*)? \.\.\. skipped)", run.printed, re.MULTILINE)
    modules = {
        test: ".".join(test.removeprefix(run.folder).lstrip("/").removesuffix(".py").split("/"))
        for test in run.tests
    }
    return +Counter(
        {test: sum(name.startswith(f"{module}.") for name in ran) for test, module in modules.items()}
    )


def _cargo(run: Run) -> Counter[str]:
    ran = Counter(
        re.findall(
            r"^test (?:\S+::)?(\w+)(?: - should panic)? \.\.\. (?:ok|FAILED)", run.printed, re.MULTILINE
        )
    )
    return +Counter({test: sum(map(ran.__getitem__, _names(run, test))) for test in run.tests})


def _surefire(run: Run) -> Counter[str]:
    counts: Counter[str] = Counter()
    for total, skipped, name in re.findall(r"Tests run: (\d+),.*Skipped: (\d+).* in ([\w.]+)", run.printed):
        for test in run.tests:
            counts[test] += (int(total) - int(skipped)) * test.rpartition(".")[0].endswith(
                name.replace(".", "/")
            )
    return +counts


def _titles(run: Run) -> Counter[str]:
    """For runners that print each test's title or name, and no file."""
    lines = [
        line.strip()
        for line in run.printed.split("\n")
        if not re.match(r"\s*- |.* = S$|.*(?:# SKIP|\[skip\])", line)
    ]
    shown = "\n".join(lines)
    titles = {test: {name.removeprefix("test_") for name in _names(run, test)} for test in run.tests}
    return +Counter(
        {
            test: sum(name in shown or name.replace(" ", "_") in shown for name in names)
            for test, names in titles.items()
        }
    )


_NODE_REPORTER = Path(__file__).with_name("node_reporter.mjs").as_uri()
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
    _node,
)
GO = Witness(("-v",), _go)
UNITTEST = Witness(("-v",), _unittest)
DJANGO = Witness(("-v", "2"), _unittest)
CARGO = Witness((), _cargo)
MAVEN = Witness((), _surefire)
MOCHA = Witness(("--reporter", "spec"), _titles)
AVA = Witness((), _titles)
MINITEST = Witness(("-v",), _titles)


def tests_run(witness: Witness, run: Run) -> Counter[str]:
    """A runner that left no readable report ran nothing that we can vouch for."""
    with suppress(ValueError, LookupError, TypeError, ElementTree.ParseError):
        return witness.read(run)
    return Counter()
