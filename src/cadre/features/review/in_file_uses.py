"""What the checks for unused imports and unused variables share."""

from collections.abc import Collection, Iterator, Sequence

from cadre.base.model import Role
from cadre.base.text.patterns import lazy_pattern
from cadre.features.review.change import Change
from cadre.features.review.finding import LEFT_UNUSED, Finding, Location, same_goes_for
from cadre.features.review.historical_files import seems_generated
from cadre.graph.diffs.change import FileChange, Version
from cadre.syntax.languages import family

_TELLS_A_LINTER = lazy_pattern(
    r"(?i)noqa|lint[:-] ?(disable|ignore)|(biome|ts)-(ignore|expect)|: ignore|rubocop:disable"
    r"|(#|//|/\*|SuppressWarnings).*(unused|side.effect)"
)
_TELLS_A_LINTER_OF_THE_FILE = lazy_pattern(
    r"(?m)^(# (flake8|ruff): ?noqa|# pylint: disable=.*unused|/\* eslint-disable( \*/|.*unused)|// @ts-nocheck)"
)
HOLDS_SAMPLES = lazy_pattern(
    r"(?i)(^|/)_*(dist|docs?_src|fixtures?|snippets?|stubs|templates?|test_?data)_*/|\.(d\.ts|pyi|ipynb|blade\.php)$"
)


def files_to_tidy(change: Change, families: Collection[str]) -> Iterator[FileChange]:
    """The changed files of these languages, without samples and generated files, where unused names are in order."""
    for file in change.files:
        if (
            file.hunks
            and file.path in change.view.files
            and family(file.language) in families
            and file.role in (Role.SOURCE, Role.TEST, Role.CONFIG)
            and change.is_kept_current(file.path)
            and not (seems_generated(file.path, file.new.plain) or HOLDS_SAMPLES.search(file.path))
            and not _TELLS_A_LINTER_OF_THE_FILE.search(file.new.plain)
        ):
            yield file


def is_excused(version: Version, first: int, last: int) -> bool:
    """Whether a comment on these lines, or on the one above, says that something is unused on purpose."""
    return any(map(_TELLS_A_LINTER.search, version.lines[max(first - 2, 0) : last]))


def unused_finding(noun: str, names_and_places: Sequence[tuple[str, Location]]) -> Iterator[Finding]:
    """One finding for the whole change, as each place takes only a moment to mend."""
    if names_and_places:
        first, *others = dict.fromkeys(name for name, _ in names_and_places)
        message = f"The change leaves the {noun} `{first}` unused.{same_goes_for(others)}"
        yield Finding(LEFT_UNUSED, message, list(dict.fromkeys(place for _, place in names_and_places)))
