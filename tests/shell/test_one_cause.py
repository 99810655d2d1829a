"""Failures that differ only in their ids."""

TESTS = """import pytest


@pytest.mark.parametrize("number", range(130))
def test_page(number):
    raise KeyError(f"no user {number} at https://shop.test/users/{number}")


def test_other():
    assert 1 == 2
"""


def test_many_failures_with_one_cause_are_one_group_that_leads(project):
    project.commit({"test_pages.py": TESTS})
    outcome = project.call("smart_shell", command="python -m pytest -q -p no:cacheprovider")
    assert outcome.text.index("KeyError") < outcome.text.index("test_other")
    assert "same message in 129 more" in outcome.text
    assert outcome.tokens < 700
