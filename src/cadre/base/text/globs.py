"""Users' globs, in the one dialect that search, edit and ignore files share."""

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
    """Expands the braces in a glob such as `*.{ts,tsx}` into one glob for each choice."""
    globs = [pattern]
    while len(globs) <= _MOST_ALTERNATIVES and any(map(_BRACES.search, globs)):
        globs = [
            glob[: braces.start()] + choice + glob[braces.end() :] if braces else glob
            for glob, braces in zip(globs, map(_BRACES.search, globs), strict=True)
            for choice in (braces[1].split(",") if braces else [""])
        ]
    if len(globs) > _MOST_ALTERNATIVES:
        raise UsageError(f"The braces of that glob give over {_MOST_ALTERNATIVES} choices. Use fewer.")
    return globs


class Glob:
    """A path pattern. `*` stays in one folder and `**` crosses any number. With no slash, it matches at any depth.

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
    # fnmatch negates a class with `!`, and has no backslash escapes.
    fnmatch_pattern = re.sub(r"\\(.)", r"[\1]", name.replace("[^", "[!")).replace("[!]", "!")
    return re.compile(translate(fnmatch_pattern)).match


def select(pattern: str, paths: Iterable[str], folder: str = "") -> list[str]:
    """Returns the paths below `folder` that a caller's glob matches. The glob is relative to that folder."""
    prefix = f"{folder}/" if folder else ""
    try:
        globs = list(map(Glob, alternatives(pattern)))
    except ValueError as error:
        raise UsageError(f"{one_line(pattern, 80)!r} is not a valid glob: {error}.") from error
    below = ((path, path[len(prefix) :].split("/")) for path in paths if path.startswith(prefix))
    return [path for path, parts in below if any(glob.matches(parts) for glob in globs)]


def gitignore_matcher(lines: Sequence[str]) -> Callable[[str], bool]:
    """Returns a test of whether these gitignore lines ignore a path, by git's rules. A bad line raises ValueError."""
    globs = [re.sub(r"(?<!\\) +$", "", line) for line in lines if line.strip() and not line.startswith("#")]
    if len(globs) > _MOST_LINES or any(len(line) > _LONGEST_LINE for line in globs):
        raise ValueError("the patterns are too many or too long")
    if "!" in globs:
        raise ValueError("a line holds only !")
    rules = [
        (Glob(line.removeprefix("!").rstrip("/")), line[0] != "!", line[-1] == "/")
        for line in reversed(globs)
    ]

    def is_ignored(path: str, is_folder: bool = False) -> bool:
        if (folder := path.rpartition("/")[0]) and is_ignored_folder(folder):
            return True
        parts = path.split("/")
        for glob, hides, only_folders in rules:
            if (is_folder or not only_folders) and glob.matches(parts):
                return hides
        return False

    is_ignored_folder: Callable[[str], bool] = cache(partial(is_ignored, is_folder=True))
    return is_ignored
