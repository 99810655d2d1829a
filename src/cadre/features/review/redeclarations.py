"""The definitions that a change kept under their name but edited, and their uses."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cadre.base.model import Definition
from cadre.base.text.paths import shown
from cadre.features.review.change import Change
from cadre.features.review.finding import DOES_NOT_FIT, Finding, Location
from cadre.graph.diffs.change import FileChange, Version
from cadre.graph.diffs.definitions import ChangeKind
from cadre.graph.diffs.signatures import unclipped
from cadre.graph.symbols import Symbol
from cadre.graph.uses import MOST_FILES, Use, by_name
from cadre.syntax.languages import family

_CHECKED_LANGUAGES = (
    "python",
    "typescript",
    "go",
    "rust",
    "java",
    "kotlin",
    "csharp",
    "swift",
    "php",
    "ruby",
)


class Redeclaration(NamedTuple):
    file: FileChange
    before: Sequence[Definition]
    after: Sequence[Definition]
    """The old and the new declarations of the name. There are several if it is overloaded."""
    target: Symbol
    """The definition as the checkout has it, which may differ from the end of a range of commits."""
    has_a_new_signature: bool

    @property
    def old(self) -> Definition:
        return self.before[0]

    @property
    def new(self) -> Definition:
        return self.after[-1]

    def findings(self, change: Change, what_changed: str, reasons: dict[Location, str]) -> Iterator[Finding]:
        """One finding for the places that no longer fit, or none. `reasons` says why each does not."""
        if places := change.in_order(reasons):
            message = (
                f"`{self.new.qualified}` in {shown(self.file.path)} {what_changed}, and {reasons[places[0]]}."
            )
            yield Finding(DOES_NOT_FIT, message, places, cause=self.file.path)


def _by_qualified_name(version: Version, names: set[str]) -> dict[str, list[Definition]]:
    declarations = defaultdict(list)
    for definition in version.parsed.definitions:
        if definition.qualified in names:
            declarations[definition.qualified].append(unclipped(definition, version.lines))
    return declarations


def redeclarations(change: Change) -> list[Redeclaration]:
    """Each edited definition, and each type with an edited member, in the languages whose calls are checked."""
    found = []
    for file in (file for file in change.files if family(file.language) in _CHECKED_LANGUAGES):
        edited = {
            name for own in file.definitions for name in (own.definition.qualified, own.definition.parent)
        }
        resigned = {own.definition.qualified for own in file.definitions if own.how is ChangeKind.SIGNATURE}
        before, after = _by_qualified_name(file.old, edited), _by_qualified_name(file.new, edited)
        indexed = {own.qualified: own for own in reversed(change.view.definitions(file.path))}
        found += [
            Redeclaration(file, before[name], after[name], Symbol(file.path, indexed[name]), name in resigned)
            for name in after
            if name in before and name in indexed
        ]
    return found


def sure_uses(change: Change, target: Symbol) -> list[Use]:
    """The uses that surely mean the target, in files that are kept up to date."""
    uses, unread = by_name(change.graph, target)
    if unread:
        change.unfinished.append(
            f"Calls of `{target.definition.qualified}` were looked for in {MOST_FILES:,} files only."
        )
    return [
        use
        for use in uses
        if use.site.sure and use.column >= 0
        if change.is_kept_current(use.site.path) and change.can_reach(use.site.path, target.path)
    ]
