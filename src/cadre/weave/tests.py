"""Words the list of tests that a change affects, for the test runner and for a review."""

from collections.abc import Sequence
from typing import Any

from cadre.graph.testing.affected import Affected, AffectedTest, listed_names


def unknown_note(affected: Affected) -> str:
    return (
        f"Cannot know which tests {listed_names(affected.unknown)} "
        f"{'affects' if len(affected.unknown) == 1 else 'affect'}: any may. Run the whole suite to be sure"
    )


def test_data(tests: Sequence[AffectedTest]) -> list[dict[str, Any]]:
    return [{"path": test.path, "reasons": list(test.reasons)} for test in tests]
