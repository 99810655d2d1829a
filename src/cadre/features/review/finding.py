"""What a check reports."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cadre.base.text.paths import shown
from cadre.base.text.quoting import listed, one_line
from cadre.graph.diffs.change import FileChange

LEFT_BEHIND, DOES_NOT_FIT, HALF_APPLIED = "left behind", "does not fit", "half applied"
WEAKENED, BROKEN_RULE, DECISION_CHANGED = "weakened test", "broken rule", "decision changed"
DUPLICATE, MISSING_TEST, RULE_IN_FORCE, ALSO_LOOK_AT = "duplicate", "missing test", "rule", "also look at"
DEBUG_STATEMENT, LEFT_UNUSED = "debug statement", "left unused"
_MOST_LINES = 5
_MOST_NAMES = 12


class Location(NamedTuple):
    path: str
    line: int

    def __str__(self) -> str:
        return f"{shown(self.path)}:{self.line}"


class Finding(NamedTuple):
    """One problem, with all of the places where it shows."""

    kind: str
    message: str
    """A whole sentence about the first place."""
    places: Sequence[Location]
    certain: bool = True
    """Whether the message is a fact to act on. Only such a finding is counted, fails a check or is sent unasked."""
    cause: str = ""
    """The changed file that caused the finding, if that is not the file of the first place."""
    quote: str = ""
    """The offending line, for a finding of the check `slips`."""
    subject: str = ""
    """The name that is gone or unknown, if it has no successor. Findings that differ only in this are joined."""

    def text(self, most_files: int) -> str:
        """The first place, the message, and then the other places grouped by file, as in `a.py:3,17`."""
        first, *others = self.places
        lines_by_path: dict[str, list[str]] = {}
        for path, line in others:
            lines_by_path.setdefault(path, []).append(str(line))
        files = [
            f"{shown(path)}:{','.join(numbers[:_MOST_LINES])}{',…' * (len(numbers) > _MOST_LINES)}"
            for path, numbers in lines_by_path.items()
        ]
        also = f" Also {listed(files, most_files)}." if others else ""
        return f"{first}  {self.message}{also}"

    def data(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            **self.places[0]._asdict(),
            "message": self.message,
            "certain": self.certain,
            "places": [place._asdict() for place in self.places],
            "quote": self.quote,
        }


def names_listed(names: Sequence[str]) -> str:
    return listed([f"`{name}`" for name in names], _MOST_NAMES)


def same_goes_for(names: Sequence[str]) -> str:
    """The sentence that adds further names to a message, with a space before it. Empty if there are none."""
    return f" The same goes for {names_listed(names)}." if names else ""


def quoting_finding(kind: str, file: FileChange, numbers: Sequence[int]) -> Finding:
    """A finding at these lines of a file, which quotes the first of them."""
    quote = one_line(file.new.lines[numbers[0] - 1], 100)
    places = [Location(file.path, number) for number in numbers]
    return Finding(kind, f"{kind.capitalize()}: {quote}", places, quote=quote)
