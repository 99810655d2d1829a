"""How much condensing cuts from real runs, and whether it loses a failure: python benchmarks/condense.py FOLDER

FOLDER holds throwaway clones of the projects in CASES, able to run their commands; faults are written into them and
taken out again. Outputs are cached in FOLDER/outputs. `--gigabyte` measures memory instead.
"""

import json
import os
import re
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from cadre.govern.governor import fit, plain
from cadre.reply import DEFAULT_BUDGET
from cadre.shell.condense import condense
from cadre.shell.run import clean
from cadre.store.outputs import Output
from cadre.text import tokens

LEAST_TOKENS = 2000


# Each reader gives, for every failure in a program's own report, the texts that must survive. None uses a filter.


def junit(report):
    cases = ElementTree.fromstring(report[report.index("<?xml") : report.rindex("</testsuites>") + 13]).iter(
        "testcase"
    )
    found = [(case, fault) for case in cases for fault in case if fault.tag in ("failure", "error")]
    return [(case.get("name"), opening(fault.get("message", ""))) for case, fault in found]


def jest(report):
    files = json.JSONDecoder().raw_decode(report, report.index('{"num'))[0]["testResults"]
    tests = [test for file in files for test in file["assertionResults"] if test["status"] == "failed"]
    return [(test["title"], opening(test["failureMessages"][0])) for test in tests]


def go(report):
    events = [json.loads(line) for line in report.splitlines() if line.startswith("{")]
    failed = {event["Test"]: "" for event in events if event["Action"] == "fail" and "Test" in event}
    for event in reversed(events):
        if event.get("Test") in failed and (place := re.search(r"\w+_test\.go:\d+", event.get("Output", ""))):
            failed[event["Test"]] = place[0]
    return list(failed.items())


def opening(message):
    """The start of a message, without the prefixes that a report adds."""
    message = re.sub(r'^failed on \w+ with "|^[\w.]*Error: ', "", message.strip())
    return message.partition("\n")[0].rstrip('"')[:30]


def matches(pattern):
    return lambda report: [match.groups() for match in re.finditer(pattern, report, re.MULTILINE)]


class Program(NamedTuple):
    quiet: str
    report: str
    failures: object


PROGRAMS = {
    "pytest": Program("-q", "-q --tb=line --junitxml=REPORT", junit),
    "unittest": Program("-v0", "-v0", matches(r"^(?:FAIL|ERROR): (\S+ \(\S+\))")),
    "vitest": Program("--reporter=dot", "--reporter=junit --outputFile=REPORT", junit),
    "jest": Program("--silent", "--json --outputFile=REPORT", jest),
    "node": Program("--test-reporter=dot", "--test-reporter=junit --test-reporter-destination=REPORT", junit),
    "go": Program("", "-json", go),
    "cargo test": Program("-q", "", matches(r"^thread '(\S+)'.* panicked at (\S+:\d+)")),
    "cargo build": Program("-q", "--message-format=short", matches(r"^(\S+:\d+):\d+: error\S*: (.{10})")),
    "tsc": Program("", "--pretty", matches(r"^(\S+:\d+):\d+ - error (TS\d+: .{10})")),
    "eslint": Program("--quiet", "--quiet", matches(r"^ +(\d+:\d+) +error +(.{10})")),
    "ruff": Program(
        "-q --output-format=concise", "--output-format=concise", matches(r"^(\S+:\d+):\d+: (\w+)")
    ),
    "mypy": Program("--no-error-summary", "", matches(r"^(\S+:\d+): error: (.{20})")),
    "gcc": Program("-s", "-s", matches(r"^(\S+:\d+):\d+: error: (.{20})")),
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


FLASK_STATUS = ("src/flask/app.py", "rv.status_code = status", "rv.status_code = 200")
FLASK_URL = ("src/flask/helpers.py", "return current_app.url_for(", "return current_app.url_of(")
DJANGO = "python tests/runtests.py --parallel=1 {} utils_tests.test_text template_tests.filter_tests forms_tests.tests"
DJANGO_TEXT = ("django/utils/text.py", "return x[0].upper() + x[1:]", "return x")
HONO = "vitest run --coverage.enabled=false --project=main {} src/utils/url.test.ts src/hono.test.ts"
HONO_PATH = ("src/utils/url.ts", "if (charCode === 37) {", "if (charCode === 38) {")
CAMEL_CASE = ("lib/option.js", "word[0].toUpperCase()", "word[0]")
JEST = "jest --coverage=false {} tests/options"
MUX_PATTERN = ("regexp.go", 'defaultPattern = "[^.]+"', 'defaultPattern = "[^.]"')
STRSIM_COST = (
    "src/lib.rs",
    "let cost = usize::from(a_elem != b_elem);",
    "let cost = usize::from(a_elem == b_elem);",
)
CASES = [
    Case("flask", "pytest", "pytest {}", flags="-v"),
    Case("flask", "pytest", "pytest {}", FLASK_STATUS),
    Case("flask", "pytest", "pytest {}", FLASK_STATUS, "-v"),
    Case("flask", "pytest", "pytest {}", FLASK_URL),
    Case("django", "unittest", DJANGO, flags="-v2"),
    Case("django", "unittest", DJANGO, DJANGO_TEXT),
    Case("django", "unittest", DJANGO, DJANGO_TEXT, "-v2"),
    Case("hono", "vitest", HONO, flags="--reporter=verbose"),
    Case("hono", "vitest", HONO, HONO_PATH),
    Case("commander-jest", "jest", JEST, flags="--verbose"),
    Case("commander-jest", "jest", JEST, CAMEL_CASE),
    Case("commander.js", "node", "node --test {} tests/options.*"),
    Case("commander.js", "node", "node --test {} tests/options.*", CAMEL_CASE),
    Case("mux", "go", "go test -vet=off {} ./...", flags="-v"),
    Case("mux", "go", "go test -vet=off {} ./...", MUX_PATTERN),
    Case("mux", "go", "go test -vet=off {} ./...", MUX_PATTERN, "-v"),
    Case("strsim-rs", "cargo test", "cargo test --lib {}", STRSIM_COST),
    Case(
        "strsim-rs",
        "cargo build",
        "cargo test --lib {}",
        ("src/lib.rs", "pub fn jaro(a", "pub fn jaro(_: u8, a"),
    ),
    Case("cJSON", "gcc", "make -B {} cJSON.o", ("cJSON.h", "char *valuestring;", "char *text;")),
    Case(
        "hono",
        "tsc",
        "tsc -p tsconfig.build.json --noEmit {}",
        ("src/context.ts", "get req()", "get request()"),
    ),
    Case("commander.js", "eslint", "eslint --no-config-lookup --rule no-undef:2 {} lib examples"),
    Case("django", "ruff", "ruff check --isolated --select E4,E7,F {} django/db django/forms"),
    Case("requests", "mypy", "mypy --strict {} tests/test_utils.py"),
]


def printed(folder, case, flags):
    """The status and output of one run, followed by the report file if it wrote one."""
    name = re.sub(r"\W+", "-", f"{case.project} {case.program} {case.fault and case.fault[2][-20:]} {flags}")
    cache, root = folder / "outputs" / f"{name}.json", folder / case.project
    if not cache.exists():
        cache.parent.mkdir(exist_ok=True)
        report = cache.with_suffix(".report")
        if case.fault:
            file = root / case.fault[0]
            assert case.fault[1] in file.read_text(), case
            file.write_text(file.read_text().replace(*case.fault[1:], 1))
        try:
            command = case.command.format(flags.replace("REPORT", shlex.quote(str(report))))
            done = subprocess.run(
                command, shell=True, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
            )
        finally:
            subprocess.run(["git", "checkout", "-q", "."], cwd=root, check=True)
        text = report.read_text() if report.exists() else done.stdout.decode(errors="replace")
        cache.write_text(json.dumps([done.returncode, text]))
    exit_code, text = json.loads(cache.read_text())
    return exit_code, clean(text.encode(), Output())


def measure(folder, case):
    program = PROGRAMS[case.program]
    exit_code, text = printed(folder, case, case.flags)
    output = Output(1, worktree=str(folder / case.project), state="finished", exit_code=exit_code)
    reply = fit(condense(output, text, DEFAULT_BUDGET), DEFAULT_BUDGET, lambda chosen: plain(chosen, "more"))
    (folder / "outputs" / f"condensed-{CASES.index(case)}.txt").write_text(reply.text)
    failures = program.failures(printed(folder, case, program.report)[1]) if exit_code else []
    flat = " ".join(reply.text.split())
    lost = [texts for texts in failures if not all(" ".join(each.split()) in flat for each in texts)]
    for texts in lost[:3]:
        print("lost:", texts, file=sys.stderr)
    quiet = tokens.count(printed(folder, case, program.quiet)[1])
    return tokens.count(text), quiet, reply.tokens, len(failures), len(lost)


def compare(folder):
    print("| Project | Program | Failures | Lost | Tokens | Quiet | Condensed | Cut |\n|" + "---|" * 8)
    rows = []
    for case in CASES:
        if not (folder / case.project).is_dir():
            sys.exit(f"{folder / case.project} is missing.")
        raw, quiet, short, failures, lost = row = measure(folder, case)
        if raw > LEAST_TOKENS:
            rows.append(row)
            name = f"{case.program} {case.flags}".strip()
            numbers = " | ".join(f"{number:,}" for number in (failures, lost, raw, quiet, short))
            print(f"| {case.project} | {name} | {numbers} | {1 - short / raw:.1%} |", flush=True)
    print(f"\n{len(rows)} of {len(CASES)} runs printed over {LEAST_TOKENS} tokens.")
    for title, chosen in (("all", rows), ("failing", [row for row in rows if row[3]])):
        cut, by_flag, beyond = (
            statistics.median(1 - row[after] / max(row[before], 1) for row in chosen)
            for before, after in ((0, 2), (0, 1), (1, 2))
        )
        print(
            f"Median of {title} ({len(chosen)}): cut {cut:.1%}; by the quiet flag {by_flag:.1%}; beyond it {beyond:.1%}"
        )
    print(f"Failures: {sum(row[3] for row in rows)}, lost: {sum(row[4] for row in rows)}")


def gigabyte():
    """Peak memory of `cf run` for growing output, with one error in the middle."""
    script = (
        "import sys\nblock = b''.join(b'%08d compiled a unit and wrote its file to disk\\n' % n for n in range(20000))\n"
        "for n in range(int(sys.argv[1])):\n"
        "    sys.stdout.buffer.write(block + b'error: needle\\n' * (2 * n == int(sys.argv[1])))"
    )
    with tempfile.TemporaryDirectory() as root:
        subprocess.run(["git", "init", "-q", root], check=True)
        Path(root, "flood.py").write_text(script)
        for megabytes in (10, 100, 1000):
            before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
            command = [
                sys.executable,
                "-m",
                "cadre",
                "-C",
                root,
                "run",
                sys.executable,
                "flood.py",
                str(megabytes),
            ]
            environment = os.environ | {"CF_SHELL_ALLOW": shlex.quote(sys.executable)}
            done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
            print(
                f"{megabytes} MB: peak {after.ru_maxrss // 1024} MiB, {cpu:.1f} CPU s, "
                f"{time.monotonic() - started:.1f} s, error kept: {'needle' in done.stdout}"
            )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    gigabyte() if sys.argv[1] == "--gigabyte" else compare(Path(sys.argv[1]).resolve())
