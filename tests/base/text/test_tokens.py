import base64
import hashlib
from pathlib import Path

import pytest
import tiktoken
from hypothesis import given, settings
from hypothesis import strategies as st
from tiktoken_ext import openai_public

from cadre.base.text import short_encoder, tokens, vocabulary

AWKWARD = st.text("aA'sſtrevld 1２\t\n\r\x1c\x85\xa0\u2028/.é\u0301ǅʰ語…") | st.text()


@pytest.fixture(scope="module")
def official():
    """tiktoken's own definition, given our table in place of its download."""

    def shipped(address, expected_hash):
        ranks = vocabulary.ranks()
        lines = (
            b"%b %d\n" % (base64.b64encode(token), ranks[token]) for token in sorted(ranks, key=ranks.get)
        )
        assert hashlib.sha256(b"".join(lines)).hexdigest() == expected_hash
        return ranks

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(openai_public, "load_tiktoken_bpe", shipped)
        return tiktoken.Encoding(**openai_public.o200k_base())


@settings(max_examples=500)
@given(AWKWARD)
def test_both_encoders_give_the_official_tokens(official, text):
    expected = official.encode_ordinary(text)
    assert vocabulary.encoding().encode_ordinary(text) == expected
    assert short_encoder.encode(text) in (None, official.decode_tokens_bytes(expected))


def test_the_short_encoder_agrees_on_real_code(official):
    for path in sorted(Path(tokens.__file__).parent.glob("*.py")):
        text = path.read_text(encoding="utf-8")
        assert short_encoder.encode(text) == official.decode_tokens_bytes(official.encode_ordinary(text))


def test_long_text_is_counted_exactly(official):
    text = "def issue_invoice(order):\n    return order.total  # 請求\n" * 6_000
    assert tokens.count(text) == len(official.encode_ordinary(text))


def test_special_tokens_and_huge_runs_are_only_text():
    assert tokens.count("<|endoftext|>") == 7
    assert 7_000 < tokens.count(" " * 1_000_000) < 20_000


@given(AWKWARD, st.integers(0, 20))
def test_a_prefix_begins_the_text(text, limit):
    assert text.startswith(tokens.prefix(text, limit))
    assert tokens.prefix(text, tokens.count(text)) == text
