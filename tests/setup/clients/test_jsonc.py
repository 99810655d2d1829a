import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cadre.setup.clients import jsonc

WORDS = st.sampled_from(["servers", "a", "http://x/*", '"},', "\\", "é // "])
VALUES = st.recursive(
    WORDS | st.integers() | st.booleans(),
    lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner),
    max_leaves=6,
)
GAPS = ["", " ", "\n", "\n\t", " // note, }\n", '/* note " */', "/* note\n*/"]


def scribble(value, random):
    """JSON as people save it."""
    if isinstance(value, dict):
        members = [
            f"{json.dumps(key)}{random.choice(GAPS)}:{scribble(item, random)}" for key, item in value.items()
        ]
    elif isinstance(value, list):
        members = [scribble(item, random) for item in value]
    else:
        return random.choice(GAPS) + json.dumps(value) + random.choice(GAPS)
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    trailing = random.choice(["", ","]) if members else ""
    return f"{opening}{random.choice(GAPS)}{','.join(members)}{trailing}{random.choice(GAPS)}{closing}"


@settings(max_examples=200)
@given(st.dictionaries(WORDS, VALUES), st.dictionaries(WORDS, VALUES), st.randoms(use_true_random=False))
def test_adding_and_removing_keeps_every_value_and_comment(others, servers, random):
    before = others | {"servers": servers}
    text = scribble(before, random)
    added = jsonc.put(text, ("servers", "ours"), {"args": ["x"]})
    assert jsonc.get(added, ()) == others | {"servers": servers | {"ours": {"args": ["x"]}}}
    removed = jsonc.remove(added, ("servers", "ours"))
    assert jsonc.get(removed, ()) == before
    assert re.sub(r"\s", "", removed) == re.sub(r"\s", "", text)


def test_plain_json_stays_plain_wherever_a_member_is_removed():
    for indent in None, 2:
        for key in "abc":
            text = jsonc.remove(json.dumps(dict.fromkeys("abc", 1), indent=indent), (key,))
            assert json.loads(text) == {other: 1 for other in "abc" if other != key}


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*'{}[]:,"/*\n1', '"servers":', "null", "{}"]), max_size=8).map("".join))
def test_any_text_is_either_merged_or_refused(text):
    """It may be refused only if it cannot be read either."""
    try:
        jsonc.get(text, ("servers", "ours"))
    except ValueError:
        with pytest.raises(ValueError):
            jsonc.put(text, ("servers", "ours"), 1)
    else:
        assert jsonc.get(jsonc.put(text, ("servers", "ours"), 1), ("servers", "ours")) == 1
