"""The allowlist, as read from the TOML files in `allowlist/`."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

Words = tuple[str, ...]


@dataclass(frozen=True)
class Search:
    """How to keep a recursive search out of files that hold secrets."""

    pattern_flags: Words  # With none of these flags, the first operand is the pattern.
    scope_flags: Words  # The flags that decide which files are read.
    list_files: list[str]  # Arguments that make the program list those files, separated by NUL.
    exclude: str  # The argument that leaves out files called {name}.


@dataclass(frozen=True)
class Reader:
    """A read-only command."""

    flags: dict[str, str]  # Each flag and its marker ("", "=", "<", "?" or "+"), as utilities.toml explains.
    style: str = "getopt"  # Or "git" or "find", whose arguments must stay in order.
    # "files": paths whose content is shown. "names": paths of which only names and sizes are shown.
    # "objects": git's revisions, paths and REV:PATH. Anything else is a pattern that each operand must match.
    operands: str = "files"
    operands_need: Words = ()  # Operands are allowed only together with one of these flags.
    most_operands: int | None = None  # A further operand would be a value to write.
    recursive_flags: Words = ()  # With one of these flags, an operand may be a folder.
    default_operand: str = ""
    script: str = ""  # The first operand is a script that must match this pattern.
    force: Words = ()  # Flags that are always added.
    search: Search | None = None
    advice: str = ""


@dataclass(frozen=True)
class Runner:
    """A command that may run the project's own code."""

    kind: str  # The kind under which its output is stored.
    deny: Words = ()
    needs: Words = ()  # One of these flags must be given.
    values: Words = ()  # Flags whose value is the next word.
    tasks: str = ""  # Which operands name a script or a target: the "first", or "all".
    words: str = ""  # A pattern that operands must match. With `tasks`, one that does not is a task.


@dataclass(frozen=True)
class Rules:
    readers: dict[Words, Reader]
    runners: dict[Words, Runner]
    wrappers: list[Words]
    wrapper_flags: Words
    variables: Words
    task_words: Words
    unsafe_task_words: Words


@cache
def rules() -> Rules:
    git = _read_table("git")
    flag_sets = git.pop("sets")
    tables = _read_table("utilities") | {name: table | {"style": "git"} for name, table in git.items()}
    readers = {}
    for name, table in tables.items():
        for alias in (name, *table.pop("aliases", ())):
            readers[_split(alias)] = _reader(table, flag_sets)

    project = _read_table("project")
    runners: dict[Words, Runner] = {}
    for table in project["runners"]:
        commands = table.pop("commands")
        table["deny"] = f"{project['deny']} {table.get('deny', '')}"
        runner = Runner(**_with_split_values(table, "deny", "needs", "values"))
        runners |= {_split(command): runner for command in commands}

    lists = {
        key: _split(project[key]) for key in ("wrapper_flags", "variables", "task_words", "unsafe_task_words")
    }
    return Rules(readers, runners, [_split(wrapper) for wrapper in project["wrappers"]], **lists)


def _reader(table: dict[str, Any], flag_sets: dict[str, str]) -> Reader:
    specs = [spec for word in table.get("flags", "").split() for spec in _expand_set(word, flag_sets)]
    fields = _with_split_values(table, "operands_need", "recursive_flags")
    fields["force"] = tuple(table.get("force", ()))
    fields["flags"] = {spec.rstrip("=<?+"): spec[-1] if spec[-1] in "=<?+" else "" for spec in specs}
    if "search" in table:
        fields["search"] = Search(**_with_split_values(table["search"], "pattern_flags", "scope_flags"))
    return Reader(**fields)


def _expand_set(word: str, flag_sets: dict[str, str]) -> list[str]:
    return flag_sets[word[1:]].split() if word.startswith("@") else [word]


def _with_split_values(table: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: _split(value) if key in keys else value for key, value in table.items()}


def _split(text: str) -> Words:
    return tuple(text.split())


def _read_table(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "allowlist" / f"{name}.toml").read_text(encoding="utf-8"))
