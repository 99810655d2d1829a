"""The commands that a project gives its developers: in docs, rule files, task runners and manifests."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cadre.base.model import Definition

RUNNER_FILE = re.compile(
    r"(?i)(^|/)((gnu)?makefile|justfile|taskfile\.ya?ml|package\.json|composer\.json|deno\.json|tox\.ini|pyproject\.toml"
    r"|procfile[.\w]*|mise\.toml|\.gitlab-ci\.yml)$|^\.github/workflows/"
)
GUIDE_FILE = re.compile(
    r"(?i)(^|/)(readme|contributing|agents|claude|gemini|develop\w*|hacking|testing|install)\b[^/]*$"
)
_PROGRAMS = """
    npm npx pnpm yarn bun deno node make just task go cargo python python3 pip pipx uv poetry hatch pdm tox
    nox pytest ruff mypy bundle rails rake rspec php composer docker docker-compose podman kubectl helm gradle
    mvn dotnet swift mix flutter dart cmake git cd sh bash buf alembic flask django-admin pre-commit mkdocs
    curl sudo brew apt apt-get terraform
"""
_COMMAND = re.compile(
    rf"(?:[A-Z_]+=\S+ )*(?:(?:{'|'.join(_PROGRAMS.split())})(?: |$)|\.?/?(?:vendor/)?(?:bin|scripts?)/\w|\./\w)"
)
_PROMPT = re.compile(r"^\s*(?:(?:\([\w.]+\) )?[$>] )?")
_TARGET = re.compile(r"([\w%./-]+)(?: [\w*+ ='\"]+)?:(?!=)")
_TASK = re.compile(r"  ([\w:-]+):\s*$")
_ENTRY = re.compile(r"""\s*"([^"]+)":\s*["\[]""")
_RUN = re.compile(r"\s*(?:- )?(?:run|commands|cmd|script|[\w-]+)\s*[:=]\s*[\"']?(.*)|\s+(?:- )?(.*)")
_MOST_LINES = 8


class Command(NamedTuple):
    start: int
    end: int
    """The range of lines includes those that explain the command."""
    text: str
    about: str
    """The words around the command, by which it is matched to a question."""
    invocation: str = ""
    """How a named task is run, such as `make test`."""


def _introducing_line(lines: Sequence[str], number: int) -> int | None:
    """The number of the line of prose just above a command, unless another command comes between."""
    for above in reversed(range(max(number - 4, 1), number)):
        if re.search(r"[a-z]{2} \w", lines[above - 1]):
            return None if _COMMAND.match(_PROMPT.sub("", lines[above - 1])) else above
    return None


def _in_prose(lines: Sequence[str], headings: Sequence[Definition]) -> Iterator[Command]:
    for number, line in enumerate(lines, 1):
        bare = _PROMPT.sub("", line)
        is_quoted = any(map(_COMMAND.match, re.findall(r"`([^`]+)`", line)))
        if is_quoted or (_COMMAND.match(bare) and not bare.endswith((".", ","))):
            titles = [heading.name for heading in headings if heading.start <= number <= heading.end]
            about = " ".join(titles[-2:])
            following = enumerate(lines[number - 1 : number + _MOST_LINES], number)
            end = next((last for last, text in following if not text.endswith("\\")), number)
            start = None if is_quoted else _introducing_line(lines, number)
            yield Command(start or number, end, line, f"{about} {lines[start - 1]}" if start else about)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _named_tasks(lines: Sequence[str], heading: re.Pattern[str], runner: str) -> Iterator[Command]:
    """The tasks of a Makefile or the like. Each runs down to the next line that is indented no further."""
    for number, line in enumerate(lines, 1):
        if (task := heading.match(line)) and not line.startswith("."):
            start = end = number
            while end < len(lines) and lines[end].strip() and _indent(lines[end]) > _indent(line):
                end += 1
            while start > 1 and lines[start - 2].lstrip().startswith("#"):
                start -= 1
            about = " ".join(lines[start - 1 : min(end, number + 3 * _MOST_LINES)])
            start, end = max(start, number - 2), min(end, number + _MOST_LINES)
            yield Command(start, end, task[1], about, f"{runner} {task[1]}")


def _scripts(lines: Sequence[str], runner: str) -> Iterator[Command]:
    inside = False
    for number, line in enumerate(lines, 1):
        if inside and (script := _ENTRY.match(line)):
            yield Command(number, number, script[1], line, f"{runner} {script[1]}")
        opens = bool(re.match(r"""\s*"(scripts|tasks)":""", line))
        inside = opens or (inside and not line.lstrip().startswith("}"))


def commands_in(path: str, lines: Sequence[str], definitions: Sequence[Definition]) -> Iterator[Command]:
    name = path.rpartition("/")[2].lower()
    if not RUNNER_FILE.search(path):
        yield from _in_prose(lines, definitions)
    elif name.endswith(".json"):
        runner = {"package.json": "npm run", "deno.json": "deno task"}.get(name, "composer")
        yield from _scripts(lines, runner)
    elif name.startswith("taskfile"):
        yield from _named_tasks(lines, _TASK, "task")
    elif name.endswith("file") and name != "procfile":
        yield from _named_tasks(lines, _TARGET, "just" if name == "justfile" else "make")
    else:
        for number, line in enumerate(lines, 1):
            if (step := _RUN.match(line)) and _COMMAND.match(step[1] or step[2] or ""):
                yield Command(number, number, line, " ".join(lines[max(number - 3, 0) : number - 1]))
