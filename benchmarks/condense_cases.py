"""The runs that condense.py measures, and how to read each program's failures without any of our filters."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

# For each failure, a reader gives the texts that must survive. Of the texts in a list, one is enough.


def junit(report):
    cases = ElementTree.fromstring(report).iter("testcase")
    found = [(case, fault) for case in cases for fault in case if fault.tag in ("failure", "error")]
    return [
        (case.get("name"), opening(fault.get("message", "")), places(fault.text)) for case, fault in found
    ]


def jest(report):
    tests = [test for file in json.loads(report)["testResults"] for test in file["assertionResults"]]
    failed = [(test["title"], test["failureMessages"][0]) for test in tests if test["status"] == "failed"]
    return [(title, opening(message), places(message)) for title, message in failed]


def go(report):
    events = [json.loads(line) for line in report.splitlines() if line.startswith("{")]
    failed = {event["Test"]: "" for event in events if event["Action"] == "fail" and "Test" in event}
    for event in reversed(events):
        if event.get("Test") in failed and (
            place := re.search(r"\w+_test\.go:\d+: .{,15}", event.get("Output", ""))
        ):
            failed[event["Test"]] = place[0]
    return list(failed.items())


def unittest(report):
    pattern = r"^(?:FAIL|ERROR): (\S+ \(\S+\))(.*?)^[\w.]+(?:Error|Exception): ([^\n]{,30})"
    found = re.findall(pattern, report, re.MULTILINE | re.DOTALL)
    return [(name, message, places(frames.replace('", line ', ":"))) for name, frames, message in found]


def eslint(report):
    files = json.loads(report)
    found = [(Path(file["filePath"]).name, each) for file in files for each in file["messages"]]
    return [(f"{name}:{each['line']}", each["message"][:20]) for name, each in found if each["severity"] == 2]


def tsc(report):
    return matches(r"^(\S+:\d+),\d+\): error (TS\d+: .{10})")(re.sub(r"(?m)^(\S+?)\(", r"\1:", report))


def opening(message):
    """The start of a message, without the prefixes that a report adds."""
    message = re.sub(r'^failed on \w+ with "|^[\w.]*Error: ', "", message.strip())
    return message.partition("\n")[0].rstrip('"')[:30]


def places(trace):
    """The places in a stack trace that are the project's own."""
    own = [line for line in (trace or "").splitlines() if not re.search("node_modules|node:|-packages", line)]
    return re.findall(r"[\w.-]+\.(?:py|js|ts):\d+", "\n".join(own)) or [""]


def matches(pattern):
    return lambda report: [match.groups() for match in re.finditer(pattern, report, re.MULTILINE)]


class Program(NamedTuple):
    quiet: str
    """Its quietest flags that still name the failures."""
    report: str = ""
    failures: Callable = lambda report: []


PROGRAMS = {
    "pytest": Program("-q", "-q --tb=short --junitxml=REPORT", junit),
    "unittest": Program("-v0", "-v0", unittest),
    "vitest": Program("--reporter=dot", "--reporter=junit --outputFile=REPORT", junit),
    "jest": Program("--silent", "--json --outputFile=REPORT", jest),
    "node": Program("--test-reporter=dot", "--test-reporter=junit --test-reporter-destination=REPORT", junit),
    "go": Program("", "-json", go),
    "cargo test": Program("-q", "", matches(r"^thread '(\S+)'.* panicked at (\S+:\d+).*\n(.{,20})")),
    "cargo build": Program("-q", "--message-format=short", matches(r"^(\S+:\d+):\d+: error\S*: (.{10})")),
    "maven": Program("-q", "-q", matches(r"^\[ERROR\]   (?:\S+>)?\w+\.(\w+):(\d+)\S* (?:» \w+ )?(.{,15})")),
    "tsc": Program("", "", tsc),
    "eslint": Program("--quiet", "-f json -o REPORT", eslint),
    "ruff": Program(
        "-q --output-format=concise", "--output-format=concise", matches(r"^(\S+:\d+):\d+: (\w+)")
    ),
    "mypy": Program("", "", matches(r"^(\S+:\d+): error: (.{20})")),
    "gcc": Program("-s", "-s", matches(r"^(\S+:\d+):\d+: error: (.{20})")),
    "git log": Program("--oneline"),
    "git diff": Program("--stat"),
}


class Case(NamedTuple):
    project: str
    program: str
    command: str
    """`{}` marks the place for flags."""
    fault: tuple[str, str, str] | None = None
    """A file, a text in it, and what replaces that text."""
    flags: str = ""
    """Flags of the measured run that the quiet run leaves out."""


FLASK = "pytest {} tests/test_basic.py tests/test_blueprints.py tests/test_helpers.py"
FLASK_STATUS = ("src/flask/app.py", "rv.status_code = status", "rv.status_code = 200")
FLASK_URL = ("src/flask/helpers.py", "return current_app.url_for(", "return current_app.url_of(")
DJANGO = "python tests/runtests.py --parallel=1 {} utils_tests.test_text template_tests.filter_tests"
DJANGO_TEXT = ("django/utils/html.py", "return SafeString(html.escape(str(text)))", "return SafeString(text)")
HONO = "vitest run --coverage.enabled=false --project=main {} src/utils/url.test.ts src/hono.test.ts"
HONO_PATH = ("src/utils/url.ts", "if (charCode === 37) {", "if (charCode === 38) {")
TSC = "tsc --noEmit --strict --skipLibCheck --target es2022 --moduleResolution bundler {} src/middleware/*/index.ts"
CAMEL_CASE = ("lib/option.js", "word[0].toUpperCase()", "word[0]")
JEST = "jest --coverage=false --transform={{}} -i {} tests/options.[b-e]"
NODE = "node --test {} tests/options.[b-e]*"
MUX_PATTERN = ("regexp.go", 'defaultPattern := "[^/]+"', 'defaultPattern := "[^/]"')
STRSIM_COST = (
    "src/lib.rs",
    "let cost = usize::from(a_elem != b_elem);",
    "let cost = usize::from(a_elem == b_elem);",
)
MAVEN = "mvn -o -B {} test"
CLI_HYPHENS = ("src/main/java/org/apache/commons/cli/Util.java", "str.substring(2);", "str.substring(1);")
CASES = [
    Case("flask", "git log", "git log {} -100"),
    Case("flask", "git diff", "git diff {} HEAD~10"),
    Case("flask", "pytest", FLASK, flags="-v"),
    Case("flask", "pytest", FLASK, FLASK_STATUS),
    Case("flask", "pytest", FLASK, FLASK_STATUS, "-v"),
    Case("flask", "pytest", FLASK, FLASK_URL),
    Case("cJSON", "gcc", "make -B {} cJSON.o", ("cJSON.h", "char *valuestring;", "char *text;")),
    Case("django", "ruff", "ruff check --isolated --select E4,E7,F,B {} django/db django/forms"),
    Case("commander.js", "node", NODE),
    Case("commander.js", "node", NODE, CAMEL_CASE),
    Case("commander.js", "eslint", "eslint --no-config-lookup --rule no-undef:2 {} lib examples"),
    Case("strsim-rs", "cargo test", "cargo test --lib {}", STRSIM_COST),
    Case(
        "strsim-rs",
        "cargo build",
        "cargo test --lib {}",
        ("src/lib.rs", "pub fn jaro(a", "pub fn jaro(_: u8, a"),
    ),
    Case("django", "unittest", DJANGO, flags="-v2"),
    Case("django", "unittest", DJANGO, DJANGO_TEXT),
    Case("commander-jest", "jest", JEST, flags="--verbose"),
    Case("commander-jest", "jest", JEST, CAMEL_CASE),
    Case("hono", "vitest", HONO, flags="--reporter=verbose"),
    Case("hono", "vitest", HONO, HONO_PATH),
    Case("hono", "tsc", TSC, ("src/context.ts", "get req()", "get request()")),
    Case("requests", "mypy", "mypy --strict {} tests/test_utils.py"),
    Case("mux", "go", "go test -vet=off {} ./...", flags="-v"),
    Case("mux", "go", "go test -vet=off {} ./...", MUX_PATTERN),
    Case("mux", "go", "go test -vet=off {} ./...", MUX_PATTERN, "-v"),
    Case("commons-cli", "maven", MAVEN, CLI_HYPHENS),
]
