import random
import re

import pytest

from cadre.base.text import tokens
from cadre.base.text.quoting import numbered
from support import unnumbered

SIGNING = '''import hmac


# Rotated keys are tried newest first.
@cached
def sign_cookie(value, key):
    """Sign the session cookie."""
    return hmac.new(key, value, "sha256").hexdigest()


def unrelated_helper():
    return 1
'''


def ledger(number, steps):
    body = "".join(
        f"    balance = apply_entry(balance, ledger[{step}], rate={number})\n" for step in range(steps)
    )
    return f"def settle_ledger_{number}(ledger, balance):\n{body}    return balance\n"


@pytest.fixture
def app(project):
    ledgers = {
        f"books/ledger_{n}.py": "\n\n".join(ledger(10 * n + k, 5 + 9 * k) for k in range(6))
        for n in range(12)
    }
    test = "from signing import sign_cookie\n\n\ndef test_cookie_is_signed():\n    assert sign_cookie(b'', b'')\n"
    project.commit({"signing.py": SIGNING, "tests/test_signing.py": test} | ledgers)
    return project


def test_a_precise_question_gets_the_definition_its_test_and_little_else(app):
    reply = app.ask("cf_query", query="where is the session cookie signed")
    assert "# Rotated keys are tried newest first.\n@cached\ndef sign_cookie(value, key):" in unnumbered(
        reply.text
    )
    assert "Test: tests/test_signing.py" in reply.text
    assert "unrelated_helper" not in reply.text
    assert reply.text.endswith(f"{reply.tokens} of 8000 tokens.")
    assert reply.tokens < 300


def test_sections_come_in_order(app):
    app.ask(
        "cf_log_decision",
        title="Cookies use HMAC",
        rationale="It is enough.",
        anchors=["signing.py::sign_cookie"],
    )
    app.write({"signing.py": SIGNING.replace("sha256", "sha512"), "books/ledger_1.py": None})
    reply = app.ask("cf_query", query="sign the cookie")
    assert re.findall("^## (.*)", reply.text, re.M) == [
        "Drift Warning",
        "Project State",
        "Architecture",
        "Architecture Decisions",
        "Budget Summary",
    ]
    assert "#1 [changed] Cookies use HMAC (signing.py::sign_cookie): It is enough." in reply.text
    assert reply.data["files"][0]["stale"] is True
    assert "Drift Warning" not in app.ask("cf_query", query="sign the cookie", include_drift=False).text


def test_any_budget_holds_and_every_excerpt_is_the_lines_it_claims(app):
    app.ask("cf_log_decision", title="Ledgers settle nightly", rationale="The ledger balance is slow. " * 200)
    chance = random.Random(7)
    excerpts = 0
    for budget in (100, 101, *(round(10 ** chance.uniform(2, 4)) for _ in range(25))):
        query = chance.choice(
            ["settling the ledger gives a wrong balance", "how is a ledger settled", "apply_entry"]
        )
        reply = app.ask("cf_query", query=query, max_tokens=budget)
        assert tokens.count(reply.text) == reply.tokens <= budget
        assert all(file["path"] in reply.text for file in reply.data["files"])
        for path, ranges, text in re.findall(
            r"(?ms)^### ([^:]+):(\S+)[^\n]*\n```\w*\n(.*?)\n```", reply.text
        ):
            lines = (app.root / path).read_text().split("\n")
            for span, part in zip(ranges.split(","), text.split("\n…\n"), strict=True):
                start, end = map(int, span.split("-"))
                assert part == numbered(lines[start - 1 : end], start)
            excerpts += 1
    assert excerpts > 25


def test_a_cut_is_marked(app):
    text = app.ask("cf_query", query="settling the ledger gives a wrong balance", max_tokens=600).text
    assert re.search(r"Left out: .*\d+ passages.*raise the budget", text)


def test_a_very_long_function_gives_its_best_passage_and_says_so(project):
    lines = ledger(0, 600).split("\n")
    lines[400] = "    balance = convert_currency(balance)  # Rounds the exchange rate."
    project.commit({"long.py": "\n".join(lines)})
    text = project.ask("cf_query", query="where is the currency exchange rate rounded").text
    assert lines[400] in text
    assert " in settle_ledger_0 (1-602)\n" in text
    assert tokens.count(text) < 1_500


@pytest.mark.parametrize(
    ("arguments", "budget"),
    [({}, 8_000), ({"budget_pct": 0.01}, 2_000), ({"budget_pct": 0.01, "model": "gpt-4o"}, 1_280)],
)
def test_the_ceiling(app, arguments, budget):
    assert app.ask("cf_query", query="ledger", **arguments).budget == budget


def test_no_match_says_so_and_names_recent_files(app):
    app.commit({"signing.py": SIGNING + "\n"})
    reply = app.ask("cf_query", query="zeppelin")
    assert "No match for this query.\nRecently changed: signing.py" in reply.text
    assert reply.data["files"] == []


def test_a_word_that_no_file_holds_is_named(app):
    assert "In no indexed file: zeppelin" in app.ask("cf_query", query="zeppelin cookie").text


def test_explain_names_parts_that_add_up(app):
    result = app.cf_json("query", "sign the cookie", "--explain")
    parts = result["files"][0]["score"]
    assert {"words", "best passages"} <= parts.keys()
    stated = float(re.search(r"score (-?[\d.]+)", result["text"])[1])
    assert sum(parts.values()) == pytest.approx(stated, abs=0.03)


def test_a_stale_doc_passage_is_flagged(app):
    app.commit({"docs/cookies.md": "# Cookies\n\nCall `sign_cookie()` to protect the session.\n"})
    app.commit({"signing.py": SIGNING.replace("sign_cookie", "seal_cookie"), "tests/test_signing.py": None})
    text = app.ask("cf_query", query="docs on protecting the session").text
    assert re.search(r"Stale, line 3: `sign_cookie` was removed in \w{8}; likely now `seal_cookie`", text)
