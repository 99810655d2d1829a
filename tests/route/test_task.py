import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadre.base.model import Role
from cadre.route.task import Place, read_task

REPORT = """Saving a `Basket` loses its items
<!-- Please fill in this hidden guidance -->
### Describe the bug
The items vanish after Basket.save_all() is called.
- [x] I have searched the existing tickets
### Steps to reproduce
```python
basket.add(item)
```
Traceback (most recent call last):
  File "/srv/app/shop/views.py", line 8, in checkout
  File "C:\\app\\shop\\basket.py", line 41, in save_all
### Versions
numpy: 1.26.0
"""


def test_a_report_is_read_in_parts_without_its_template():
    task = read_task(REPORT)
    assert task.title == "Saving a `Basket` loses its items"
    assert task.title_names == {"Basket"}
    assert ("Basket", "save_all") in task.dotted
    assert "basket.add(item)" in task.code
    assert "items vanish" in task.prose
    for boilerplate in ("guidance", "Describe", "tickets", "reproduce", "Versions", "numpy"):
        assert boilerplate not in task.prose + task.code
    frames = [place for place in task.places if place.function]
    assert frames == [
        Place("/srv/app/shop/views.py", 8, "checkout", False),
        Place("/app/shop/basket.py", 41, "save_all", False),
    ]


@pytest.mark.parametrize(
    "trace",
    [
        "    at parse (/app/src/inner.ts:4:9)\n    at Object.run (/app/src/outer.ts:9:2)",
        "\tat com.shop.Inner.parse(inner.ts:4)\n\tat com.shop.Outer.run(outer.ts:9)",
    ],
)
def test_the_innermost_frame_comes_last_in_any_language(trace):
    frames = [(place.function, place.line) for place in read_task(f"Crash\n{trace}").places if place.function]
    assert frames == [("run", 9), ("parse", 4)]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("tests for the basket", Role.TEST),
        ("Where is checkout tested?", Role.TEST),
        ("add more tests for rounding", Role.TEST),
        ("add a PDF renderer and tests", Role.SOURCE),
        ("a shortcut for e2e tests", Role.SOURCE),
        ("Which doc explains refunds?", Role.DOC),
        ("migration guide for version 4", Role.DOC),
        ("where is the linter configured", Role.CONFIG),
        ("release notes for refunds", Role.CHANGELOG),
        ("config.load() ignores the default", Role.SOURCE),
    ],
)
def test_the_kind_of_file_that_is_wanted(text, wanted):
    assert read_task(text).wanted == wanted


@pytest.mark.parametrize(
    ("text", "question", "precise"),
    [
        ("where is the total rounded", True, True),
        ("Basket.total", True, True),
        ("How many retries are made?", True, True),
        ("how does checkout work", True, False),
        ("show a warning when the basket is empty", False, False),
        ("add tests for rounding", False, False),
        ("why does checkout fail?", False, False),
    ],
)
def test_questions_are_told_from_changes(text, question, precise):
    task = read_task(text)
    assert (task.is_question, task.form == "where") == (question, precise)


@given(st.lists(st.sampled_from(REPORT.split(" ")) | st.text(max_size=6)).map(" ".join))
def test_line_ends_do_not_change_a_task(text):
    text = text.replace("\r", "")
    assert read_task(text.replace("\n", "\r\n")) == read_task(text)
