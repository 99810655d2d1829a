"""Checking a read-only command: every flag is known, and every path is inside the repository."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cadre.base.secrets.file_kinds import is_secret_path
from cadre.features.shell.rules import Reader, Words
from cadre.features.shell.words import RefusedError, is_inside

# A format that shows a signature makes git start gpg.
_SIGNATURE_FORMAT = re.compile(r"%[-+ ]?G[G?SKFPT]|%\(\*?signature")
_ASK_USER = "Ask the user to run it."


@dataclass
class Arguments:
    """A read-only command's arguments, taken apart."""

    options: list[Words] = field(default_factory=list)  # Each flag, with its value if it has one.
    operands: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)  # The operands that are no script and no pattern.
    in_order: list[str] = field(default_factory=list)  # Options and operands together, in the order given.

    def having(self, flags: Words) -> list[Words]:
        return [option for option in self.options if option[0].partition("=")[0] in flags]


def check(name: str, reader: Reader, words: list[str], cwd: Path, root: Path) -> Arguments:
    """Parse the arguments of the command `name`. Raises RefusedError unless all are known to be read-only."""
    arguments = _parse(name, reader, words)
    arguments.paths = arguments.operands
    if reader.script or (reader.search and not arguments.having(reader.search.pattern_flags)):
        arguments.paths = arguments.operands[1:]
    if reader.script and not re.fullmatch(reader.script, "".join(arguments.operands[:1])):
        raise RefusedError(f"That script could do more than print. {reader.advice}")
    if reader.style == "git" and any(map(_SIGNATURE_FORMAT.search, words)):
        raise RefusedError("A signature format starts gpg. Leave it out.")
    # `git stash list` drops a `--`, and passes on what follows it as flags.
    if reader.style == "git" and (dashed := [word for word in arguments.operands if re.match("-.", word)]):
        raise RefusedError(
            f"git could take {dashed[0]} for a flag. Write a path as ./-name, a pattern as -e -text."
        )
    if reader.most_operands and len(arguments.operands) > reader.most_operands:
        raise RefusedError(f"`{name}` with a further word would write it. {reader.advice or _ASK_USER}")
    for path in arguments.paths:
        _check_operand(name, reader, arguments, path, cwd, root)
    for flag, *values in arguments.options:
        if values and reader.flags.get(flag) == "<":
            check_path(values[0], cwd, root, shown=False)
        elif values and flag == "-L" and reader.operands == "objects":  # git log -L1,9:PATH
            _refuse_secret(values[0])
    return arguments


def assemble(reader: Reader, arguments: Arguments, excludes: Sequence[str]) -> list[str]:
    """The words after the command's name, laid out so that the program reads them as `check` did."""
    if reader.style != "getopt":
        default = [reader.default_operand] if reader.default_operand and not arguments.operands else []
        return [*reader.force, *default, *arguments.in_order, *excludes]
    options = [word for option in arguments.options for word in option]
    # `--` is added only where it is needed, since jq 1.6 accepts no filter after it.
    separator = ["--"] if any(word.startswith("-") for word in arguments.operands) else []
    return [*reader.force, *options, *excludes, *separator, *arguments.operands]


def check_path(path: str, cwd: Path, root: Path, *, shown: bool) -> None:
    """Refuse a path outside the repository and, if the file's content is to be `shown`, a file that holds secrets."""
    # git drops `link/..` from a path, where the system follows the link first.
    if not (is_inside(path, cwd, root) and is_inside(os.path.normpath(path), cwd, root)):
        raise RefusedError(f"{path} leads outside the repository. Name a path inside it.")
    if shown:
        _refuse_secret(path)
        _refuse_secret(Path(os.path.realpath(cwd / path)).relative_to(root).as_posix())


def paths_below(cwd: Path, folder: str) -> Iterator[str]:
    """Every file that a recursive command would open. A link to a folder could lead anywhere, so it is refused."""
    for parent, folders, files in os.walk(cwd / folder):
        if link := next((name for name in folders if Path(parent, name).is_symlink()), None):
            raise RefusedError(f"{folder} holds {link}, a link to a folder. Name the folders inside it.")
        yield from (os.path.join(parent, name) for name in files)  # noqa: PTH118


def _refuse_secret(name: str) -> None:
    if is_secret_path(name) or is_secret_path(name.rpartition(":")[2]):
        raise RefusedError(
            f"{name} holds secrets, and is never shown. Ask the user for what you need from it."
        )


def _check_operand(
    name: str, reader: Reader, arguments: Arguments, operand: str, cwd: Path, root: Path
) -> None:
    by_pattern = reader.operands not in ("files", "names", "objects")
    if (by_pattern and not re.fullmatch(reader.operands, operand)) or (
        reader.operands_need and not arguments.having(reader.operands_need)
    ):
        raise RefusedError(f"`{name} {operand}` is not known to be read-only. {reader.advice or _ASK_USER}")
    if not by_pattern:
        check_path(operand, cwd, root, shown=reader.operands != "names")
    if reader.operands == "files" and not reader.search and os.path.isdir(cwd / operand):  # noqa: PTH112
        if not arguments.having(reader.recursive_flags):
            raise RefusedError(f"{operand} is a folder. Give {name} files.")
        for inner in paths_below(cwd, operand):
            check_path(inner, cwd, root, shown=True)


def _parse(name: str, reader: Reader, words: list[str]) -> Arguments:
    arguments = Arguments()
    rest = iter(words)
    for word in rest:
        if word == "--" and reader.style != "find":
            after = list(rest)
            arguments.operands += after
            arguments.in_order += [word, *after]
        elif word == "-" or not word.startswith("-"):
            arguments.operands.append(word)
            arguments.in_order.append(word)
        else:
            for option in _options(name, reader, word, rest):
                arguments.options.append(option)
                arguments.in_order += _attached(option) if reader.style == "git" else option
    return arguments


def _attached(option: Words) -> Words:
    """Join a flag and its value. git parses in several passes, and one could take a separate value for a flag."""
    if len(option) == 1 or not option[1]:
        return option
    separator = "=" if option[0].startswith("--") else ""
    return (separator.join(option),)


def _options(name: str, reader: Reader, word: str, rest: Iterator[str]) -> Iterator[Words]:
    """The options in one word, such as `--max-count=3` or `-rnA3`, with a value from `rest` if one is due."""
    if word[1:].isdecimal() and "-NUM" in reader.flags:
        yield (word,)
    elif word.startswith("--") or reader.style == "find":
        flag, equals, value = word.partition("=")
        marker = _marker(name, reader, flag)
        if marker == "+":
            yield word, _next_value(word, rest), _next_value(word, rest)
        elif marker in ("=", "<"):
            yield flag, value if equals else _next_value(flag, rest)
        else:
            yield (word,)
    else:
        for position, letter in enumerate(word[1:], start=2):
            flag, value = f"-{letter}", word[position:]
            marker = _marker(name, reader, flag)
            if marker:
                yield (flag + value,) if marker == "?" else (flag, value or _next_value(flag, rest))
                return
            yield (flag,)


def _next_value(flag: str, rest: Iterator[str]) -> str:
    value = next(rest, "HEAD" if flag in ("--contains", "--merged", "--no-merged") else None)
    if value is None:
        raise RefusedError(f"{flag} needs a value. Give one.")
    return value


def _marker(name: str, reader: Reader, flag: str) -> str:
    if flag not in reader.flags:
        raise RefusedError(
            f"`{name} {flag}` is not known to be read-only: such flags can write, start a program or read "
            f"elsewhere. Leave it out. {reader.advice}".rstrip()
        )
    return reader.flags[flag]
