"""The review of small changes to applications. The changes are in the folder `changes`.

A case starts with `=== name`. `expect:` lists every place of the certain findings, and `why:` gives the reason. Then
come the committed files, each under `--- before PATH`, and the change, under `--- after PATH` and `--- delete PATH`.
"""

import re
from pathlib import Path

import pytest

from features.review.cases import Case
from features.review.test_checks import certain, places, review


def read_cases(path):
    for text in re.split(r"(?m)^=== ", path.read_text(encoding="utf-8"))[1:]:
        head, *parts = re.split(r"(?m)^--- (before|after|delete) (.*)\n", text)
        name, expected, _ = head.split("\n", 2)
        case = Case({}, {}, expected.split()[1:])
        for side, file, content in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            files = case.before if side == "before" else case.after
            files[file] = None if side == "delete" else content.rstrip("\n") + "\n"
        yield f"{path.stem}: {name}", case


FILES = sorted((Path(__file__).parent / "changes").glob("*.txt"))
CASES = dict(named for path in FILES for named in read_cases(path))


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_exactly_the_expected_places_are_certain(project, case):
    findings = certain(review(project, case.before, case.after))
    assert sorted(place for finding in findings for place in places(finding)) == sorted(case.places)
