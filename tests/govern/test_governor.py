import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadre.base.reply import Block, Reply
from cadre.base.text import tokens
from cadre.govern import governor
from cadre.govern.ceiling import ceiling
from cadre.govern.structured import fit_data

TEXTS = st.builds(str.__mul__, st.text("ab 語\n🙂`", max_size=30), st.integers(1, 60))
BLOCKS = st.builds(
    lambda *fields: Block(*fields),
    st.lists(TEXTS, min_size=1, max_size=3).map(tuple),
    st.integers(0, 3),
    st.booleans(),
    st.sampled_from([None, lambda kept: f"[cut after {kept}]"]),
)


def fit(blocks, budget):
    return governor.fit(Reply(blocks, more="ask for more"), budget)


@given(st.lists(BLOCKS, max_size=12), st.integers(100, 600))
def test_no_text_exceeds_its_budget(blocks, budget):
    reply = Reply(blocks, data_of_shown=lambda selection: selection._asdict())
    fitted = governor.fit(reply, budget)
    assert fitted.tokens == tokens.count(fitted.text) <= budget
    assert len(fitted.data["shown"]) + len(fitted.data["left_out"]) == len(blocks)


def test_a_large_block_shrinks_or_goes_so_that_later_ones_get_room():
    large = "word " * 500
    fitted = fit([Block((large, "short form")), Block((large,)), Block(("the last",))], 100)
    assert fitted.text == "short form\nthe last\n[1 more left out; ask for more]"


def test_a_cut_is_marked_with_the_number_of_lines_kept():
    block = Block(("\n".join(f"line {number}" for number in range(500)),), rest=lambda kept: f"[{kept} kept]")
    *lines, marker = fit([block], 100).text.split("\n")
    assert lines == [f"line {number}" for number in range(len(lines))]
    assert marker == f"[{len(lines)} kept]"


@given(st.dictionaries(st.sampled_from("abc"), TEXTS | st.lists(TEXTS, max_size=20)), st.integers(100, 400))
def test_structured_content_fits_and_counts_what_it_lost(data, budget):
    fitted = fit_data(data, budget)
    assert tokens.count(json.dumps(fitted, ensure_ascii=False)) <= budget
    lost = fitted.pop("left_out", {})
    assert all(len(value) + lost.get(name, 0) == len(data[name]) for name, value in fitted.items())


def test_structured_content_loses_only_the_end_of_its_longest_field():
    rows = [f"row {number}" for number in range(500)]
    fitted = fit_data({"name": "short", "rows": rows}, 100)
    kept = len(fitted["rows"])
    assert kept > 0
    assert fitted == {"name": "short", "rows": rows[:kept], "left_out": {"rows": 500 - kept}}


@pytest.mark.parametrize(
    ("model", "expected"),
    [("", 16_000), ("gpt-4o-mini", 10_240), ("GPT-5.4", 84_000), ("gemini-3-pro", 80_000), ("ours", 800)],
)
def test_the_ceiling_follows_the_window(model, expected):
    assert ceiling(0.08, model, {"ours": 10_000}) == expected
