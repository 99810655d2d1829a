"""Users' globs: the one dialect of search and edit, and ignore files."""

import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import translate
from functools import cache, partial

from cadre.base.errors import UsageError
from cadre.base.text.quoting import one_line

_MOST_ALTERNATIVES = 64
_MOST_LINES, _LONGEST_LINE = 5_000, 4_096
_CLASSES = {
    "alpha": "A-Za-z",
    "digit": "0-9",
    "alnum": "0-9A-Za-z",
    "upper": "A-Z",
    "lower": "a-z",
    "space": " \t",
}
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")


def alternatives(pattern: str) -> list[str]:
    """What braces, as in `*.{ts,tsx}`, stand for."""
    found = [pattern]
    while len(found) <= _MOST_ALTERNATIVES and any(map(_BRACES.search, found)):
        found = [
            each[: braces.start()] + choice + each[braces.end() :] if braces else each
            for each, braces in zip(found, map(_BRACES.search, found), strict=True)
            for choice in (braces[1].split(",") if braces else [""])
        ]
    if len(found) > _MOST_ALTERNATIVES:
        raise UsageError(f"The braces of that glob give over {_MOST_ALTERNATIVES} choices. Use fewer.")
    return found


class Glob:
    """`*` stays in one folder and `**` crosses any number. With no slash, it matches a name at any depth.

    It is matched folder by folder, which takes linear time however many stars there are.
    """

    def __init__(self, pattern: str) -> None:
        """Raises ValueError for a pattern that is invalid."""
        names = pattern.removeprefix("./").strip("/").split("/")
        if "/" not in pattern.rstrip("/"):
            names.insert(0, "**")
        if pattern.endswith("/"):
            names.append("**")
        if names[-1] == "**":
            names.append("*")
        self._steps = [None if name == "**" else _name_matcher(name) for name in names]

    def matches(self, parts: Sequence[str]) -> bool:
        if (last := self._steps[-1]) and not (parts and last(parts[-1])):
            return False
        reached = {0}
        for step in self._steps:
            if step is None:
                reached = set(range(min(reached), len(parts) + 1))
            elif not (reached := {at + 1 for at in reached if at < len(parts) and step(parts[at])}):
                return False
        return len(parts) in reached


def _name_matcher(name: str) -> Callable[[str], object]:
    for posix, members in _CLASSES.items():
        name = name.replace(f"[:{posix}:]", members)
    for members in re.findall(r"\[([^]]+)\]", name):
        if any(low > high for low, high in re.findall(r"(.)-(.)", members)):
            raise ValueError(f"bad character range in [{members}]")
    return re.compile(
        translate(re.sub(r"\\(.)", r"[\1]", name.replace("[^", "[!")).replace("[!]", "!"))
    ).match


def select(pattern: str, paths: Iterable[str], folder: str = "") -> list[str]:
    """The paths below the folder that a caller's glob matches, counting from there."""
    prefix = f"{folder}/" if folder else ""
    try:
        globs = list(map(Glob, alternatives(pattern)))
    except ValueError as error:
        raise UsageError(f"{one_line(pattern, 80)!r} is not a valid glob: {error}.") from error
    below = ((path, path[len(prefix) :].split("/")) for path in paths if path.startswith(prefix))
    return [path for path, parts in below if any(glob.matches(parts) for glob in globs)]


def gitignore_matcher(lines: Sequence[str]) -> Callable[[str], bool]:
    """The last line that matches decides, and nothing comes back from an ignored folder. Raises ValueError."""
    kept = [re.sub(r"(?<!\\) +$", "", line) for line in lines if line.strip() and not line.startswith("#")]
    if len(kept) > _MOST_LINES or any(len(line) > _LONGEST_LINE for line in kept):
        raise ValueError("the patterns are too many or too long")
    if "!" in kept:
        raise ValueError("a line holds only !")
    rules = [
        (Glob(line.removeprefix("!").rstrip("/")), line[0] != "!", line[-1] == "/") for line in reversed(kept)
    ]

    def is_ignored(path: str, is_folder: bool = False) -> bool:
        if (folder := path.rpartition("/")[0]) and is_ignored_folder(folder):
            return True
        parts = path.split("/")
        return next(
            (
                hides
                for glob, hides, only_folders in rules
                if (is_folder or not only_folders) and glob.matches(parts)
            ),
            False,
        )

    is_ignored_folder: Callable[[str], bool] = cache(partial(is_ignored, is_folder=True))
    return is_ignored
