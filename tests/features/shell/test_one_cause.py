"""Failures that differ only in their ids."""

from support import needs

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


def test_failures_nearest_the_change_come_first(project):
    failing = "".join(f"def test_{n}():\n    assert 'NAME' == {n}\n\n\n" for n in range(6))
    project.commit(
        {f"test_{name}.py": failing.replace("NAME", name) for name in ("apple", "zebra")} | {"zebra.py": ""}
    )
    project.write({"zebra.py": "STRIPES = 1\n"})
    text = project.call("smart_shell", command="python -m pytest -p no:cacheprovider").text
    assert text.index("'zebra' == 5") < text.index("'apple' == 0")


def test_the_last_failure_has_each_runner_that_failed_in_one_run(project):
    needs("node")
    script = "require('node:test')('sums', () => require('node:assert').equal(1, 2));\n"
    project.commit(
        {
            "test_a.py": "def test_adds():\n    assert 1 == 2\n",
            "b.test.js": script,
            "package.json": '{"scripts": {"test": "node --test"}}',
        }
    )
    assert len(project.ask("smart_test", action="run", files=["test_a.py", "b.test.js"]).data["runs"]) == 2
    text = project.ask("smart_test", action="last_failure").text
    assert "test_adds" in text and "sums" in text
