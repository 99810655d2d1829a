"""Each form of question gets its own form of answer."""

import re

import pytest

from cadre.route.task import Form, read_task

SHOP = {
    "web/api.ts": "export function placeOrder(cart: Cart) {\n  return http.post('/api/orders', cart);\n}\n",
    "api/orders.py": "from api.billing import charge\n\n\n@app.post('/api/orders')\ndef create_order(body):\n    return charge(body)\n",
    "api/billing.py": (
        "from api.jobs import send_receipt\nfrom api.settings import MAX_TRIES\n\n\ndef charge(order):\n"
        "    for _ in range(MAX_TRIES):\n        order.card.debit()\n    send_receipt.delay(order.id)\n"
    ),
    "api/jobs.py": "def send_receipt(order_id):\n    return mail(order_id)\n",
    "api/settings.py": "MAX_TRIES = 3\n",
    "tests/test_billing.py": "from api.billing import charge\n\n\ndef test_once():\n    charge(None)\n",
    "Makefile": "lint:\n\truff check\n\ntest:\n\tpytest -q\n",
}


@pytest.fixture
def shop(project):
    project.commit(SHOP)
    return project


def ask(project, query, **more):
    return project.call("cf_query", query=query, **more).text


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("What happens when a user signs in?", Form.FLOW),
        ("where's the retry limit set", Form.WHERE),
        ("Session.send", Form.WHERE),
        ("how do I run the tests", Form.HOW_TO),
        ("why are retries limited to 2", Form.WHY),
        ("why is the login broken", Form.CHANGE),
        ("Page nav: Fixed spaces", Form.CHANGE),
        ("Where it fails\n\nA long report.", Form.CHANGE),
    ],
)
def test_the_form(text, form):
    assert read_task(text).form is form


def test_a_flow_is_a_path_across_http_and_jobs(shop):
    text = ask(shop, "What happens when a customer places an order?")
    steps = [
        "function placeOrder",
        "def create_order(body):  <- POST /api/orders",
        "def charge",
        "def send_receipt(order_id):  <- queued",
    ]
    assert sorted(steps, key=text.index) == steps


def test_a_change_shows_the_whole_function_and_what_is_a_hop_away(shop):
    text = ask(shop, "charge debits the card more than once")
    assert "5\tdef charge(order):\n6\t    for _ in range(MAX_TRIES):" in text
    assert "Used by api/orders.py:6 create_order." in text
    assert "Tested in tests/test_billing.py:5 test_once." in text
    assert "MAX_TRIES = 3" in text


def test_how_to_gives_the_command(shop):
    text = ask(shop, "how do I run the tests")
    assert "Makefile:4-5 (`make test`)" in text
    assert "test_billing" not in text


def test_why_quotes_the_commit(shop):
    shop.write({"api/settings.py": "MAX_TRIES = 2\n"})
    shop.git("commit", "-am", "Limit retries to 2\n\nThe acquirer bans merchants who retry more often.")
    assert "> The acquirer bans merchants who retry more often." in ask(shop, "why are retries limited to 2")


def test_a_recent_commit_that_does_the_task_is_named(shop):
    shop.write({"api/jobs.py": "def send_receipt(order_id):\n    return mail(order_id, pdf=True)\n"})
    shop.git("commit", "-am", "feat: attach a PDF to the receipt (#12)")
    assert "may have done this already" in ask(shop, "Attach PDF to receipts")


def test_terms_find_what_the_words_do_not_and_wrong_ones_do_no_harm(shop):
    def first(query, terms):
        return shop.call("cf_query", query=query, terms=terms).data["files"][0]["path"]

    assert first("Customers get no confirmation", ["send_receipt"]) == "api/jobs.py"
    assert first("charge debits the card twice", ["PaymentGateway", "stripe"]) == "api/billing.py"


def test_visible_text_leads_to_its_component(project):
    project.commit(
        {
            "locales/en.json": '{\n "box": {\n  "hint": "Your trolley holds nothing"\n }\n}\n',
            "A.vue": "<template>\n  <p>{{ $t('box.hint') }}</p>\n</template>\n",
            "B.vue": "<template>\n  <p>{{ $t('box.title') }}</p>\n</template>\n",
        }
    )
    assert re.search(
        "A.vue.* - shows matching text", ask(project, "Make the trolley holds nothing line bold")
    )


def test_a_part_of_a_name_is_not_called_unknown(project):
    project.commit({"a.go": "package a\n\nfunc WithRuntimePSKs() {}\n"})
    assert "In no indexed file" not in ask(project, "with RuntimePSKs")


def test_an_empty_diff_is_one_line(shop):
    assert "\n" not in shop.call("smart_context", task="Review changes", diff=True).text


@pytest.mark.parametrize(
    "location", ["api/billing.py:5-8", "api/billing.py:7", "api/billing.py::charge", "api/billing.py:1-2,5-8"]
)
def test_a_location_is_read_as_printed(shop, location):
    text = shop.call("smart_read", filePath=f"{location} api/jobs.py:1-2").text
    assert "def charge(order):" in text
    assert "return mail(order_id)" in text


def test_several_searches_in_one_call_show_their_definitions(shop):
    text = shop.call("smart_search", query=["card.debit", "placeOrder"]).text
    assert "8\t    send_receipt.delay(order.id)" in text
    assert "web/api.ts" in text


def test_a_trailer_in_any_case_is_no_reason(shop):
    shop.commit({"api/settings.py": "MAX_TRIES = 2\n"}, "Limit retries to 2\n\nco-authored-by: Tester")
    text = ask(shop, "why are retries limited to 2")
    assert "Limit retries to 2" in text
    assert "co-authored-by" not in text
