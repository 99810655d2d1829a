"""A first answer on a large repository does not wait for tests and translations."""

import time
from contextlib import closing

import pytest

from cadre.capture import committed
from cadre.store.index import Index
from cadre.workspace.catch_up import CatchUp
from indexes import contents, index_file

SECRET = "Zq8" + "fK2mV9xT4bL7nR1w"
FILES = {
    "shop/basket.py": "def basket_total(items):\n    return round(sum(items))\n",
    "tests/test_basket.py": "from shop.basket import basket_total\n\ndef test_total():\n    basket_total([])\n",
    "locale/de/shop.po": 'msgid "basket"\nmsgstr "Warenkorb"\n',
    "locale/en/shop.po": 'msgid "basket"\nmsgstr "basket"\n',
}
NOTE = "Not looked at: 2 files of tests and translations"


@pytest.fixture
def large(project, monkeypatch):
    monkeypatch.setattr(committed, "LEAST_DEFERRED_BYTES", 1)
    project.commit(FILES)
    return project


@pytest.fixture
def left_alone(large, monkeypatch):
    """As if the process that captures the rest had died."""
    monkeypatch.setattr(CatchUp, "capture_the_rest", lambda self: None)
    return large


def pending(project):
    with closing(Index(index_file(project))) as index:
        return index.marker().pending


def dump(project):
    with closing(Index(index_file(project))) as index:
        return contents(index)


def test_the_answer_says_what_is_pending_and_the_rest_follows_unasked(large):
    text = large.ask("cf_query", query="fix the basket total").text
    assert NOTE in text
    assert "def basket_total" in text
    while pending(large):
        time.sleep(0.05)
    text = large.ask("cf_query", query="fix the basket total").text
    assert "Not looked at" not in text
    assert "tests/test_basket.py" in text


def test_a_small_repository_is_captured_whole(project):
    project.commit(FILES)
    assert "Not looked at" not in project.ask("cf_query", query="fix the basket total").text


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("cf_query", {"query": "tests for basket_total"}),
        ("cf_query", {"query": "fix tests/test_basket.py"}),
        ("smart_search", {"query": "basket_total"}),
        ("smart_code", {"action": "references", "symbol": "basket_total"}),
    ],
)
def test_whatever_needs_them_waits_for_them(left_alone, tool, arguments):
    assert NOTE in left_alone.ask("cf_query", query="fix the basket total").text
    assert "tests/test_basket.py" in left_alone.ask(tool, **arguments).text
    assert not pending(left_alone)


def test_the_finished_index_equals_one_made_at_once(left_alone):
    left_alone.ask("cf_query", query="fix the basket total")
    left_alone.ask("cf_capture")
    in_two_steps = dump(left_alone)
    left_alone.ask("build_index", incremental=False)
    assert in_two_steps == dump(left_alone)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_secret_that_only_a_test_gives_away_is_masked_in_the_first_answer(left_alone, encoding):
    left_alone.commit(
        {
            "tests/keys.py": f'API_TOKEN = "{SECRET}"\n'.encode(encoding),
            "shop/basket.py": f'def basket_total(items):\n    return price(items, "{SECRET}")\n',
        }
    )
    text = left_alone.ask("cf_query", query="fix the basket total").text
    assert NOTE in text
    assert "return price(items" in text
    assert SECRET not in text


def test_nothing_waits_where_decisions_are_judged(left_alone):
    record = "# 1. Round once\n\n## Status\n\nAccepted\n\n## Decision\n\n`basket_total` rounds.\n"
    left_alone.commit({"docs/adr/0001-round-once.md": record})
    text = left_alone.ask("cf_query", query="fix the basket total").text
    assert "Round once" in text
    assert "Not looked at" not in text


def test_the_doctor_says_what_is_pending(left_alone):
    left_alone.ask("cf_query", query="fix the basket total")
    assert "2 files of tests and translations are not indexed yet" in left_alone.cf("doctor").stdout
