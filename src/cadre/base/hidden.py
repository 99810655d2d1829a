"""Rules that hide files from agents, such as the `exclude` setting or a client's ignore file.

Each rule is matched separately, so that a `!pattern` in one cannot reveal what another hides.
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from cadre.base.errors import CadreError
from cadre.base.text.globs import gitignore_matcher


class Rule(NamedTuple):
    source: str
    patterns: tuple[str, ...]
    """The patterns to hide, in gitignore syntax."""
    folder: str = ""
    """The folder of the repository that the patterns are relative to."""
    above: str = ""
    """For patterns relative to a folder outside the repository: the path from that folder to the repository root."""
    ignores_case: bool = False
    exceptions: tuple[str, ...] = ()
    """Patterns that stay readable, even inside a hidden folder."""


@cache
def _matcher(rule: Rule) -> Callable[[str], bool]:
    fold = str.lower if rule.ignores_case else str
    try:
        hides = gitignore_matcher(list(map(fold, rule.patterns)))
        allows = gitignore_matcher(list(map(fold, rule.exceptions)))
    except ValueError as error:
        raise CadreError(f"Bad {rule.source}: {error}. Correct or remove it.") from error
    return lambda path: hides(fold(path)) and not allows(fold(path))


def hidden_by(rules: Iterable[Rule], path: str) -> str:
    """Returns the source of the first rule that hides a path, or "" if no rule does."""
    for rule in rules:
        if path.startswith(rule.folder) and _matcher(rule)(rule.above + path[len(rule.folder) :]):
            return rule.source
    return ""
