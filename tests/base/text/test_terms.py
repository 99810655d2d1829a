import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadre.base.text.terms import LINE_BREAK, keywords, term_stream, terms


@pytest.mark.parametrize("name", ["getUserName", "get_user_name", "GetUserName", "GET_USER_NAME"])
def test_each_spelling_of_a_name_has_its_words_and_its_whole(name):
    assert terms(name) == ["get", "user", "name", "getusername_"]


def test_words_are_stemmed():
    assert terms("signed cookies") == terms("signing cookie")


def test_cjk_becomes_pairs_and_parts_from_latin():
    assert terms("請求書issueInvoice") == ["請求", "求書", "issu", "invoic", "issueinvoice_"]


def test_keywords_drop_common_words_unless_nothing_else_is_left():
    assert keywords("where is the parser") == ["parser"]
    assert keywords("NOT") == ["not"]


@given(st.text())
def test_the_stream_keeps_every_line_break(text):
    assert list(term_stream(text)).count(LINE_BREAK) == text.count("\n")
