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
    return project.ask("cf_query", query=query, **more).text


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
    text = ask(project, "with RuntimePSKs")
    assert "WithRuntimePSKs" in text
    assert "In no indexed file" not in text


def test_an_empty_diff_is_one_line(shop):
    assert "\n" not in shop.ask("smart_context", task="Review changes", diff=True).text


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


def test_near_copies_fold_into_one_line_after_the_code_that_does_the_work(project):
    files = {
        f"db/migrations/{n:03}_emails.sql": f"ALTER TABLE emails ADD COLUMN sent_{n} int;\n"
        for n in range(12)
    }
    project.commit(files | {"mail.py": "def send_email(to):\n    smtp.deliver(to)\n"})
    assert project.ask("cf_query", query="how are emails sent").data["files"][0]["path"] == "mail.py"
    text = project.ask("cf_query", query="add a sent column to emails").text
    assert len(set(re.findall(r"\d+_emails.sql", text))) == 1 and "more files like it" in text


@pytest.mark.parametrize(("asked", "name"), [("élément", "ajouterÉlément"), ("reservation", "réservation")])
def test_a_word_is_found_inside_a_name_and_without_its_accents(project, asked, name):
    project.commit({"a.js": f"function {name}() {{\n  return 1;\n}}\n", "b.js": "function other() {}\n"})
    assert name in project.ask("cf_query", query=asked).text
    assert name in project.ask("smart_search", query=asked).text


def test_a_change_to_a_view_names_the_file_of_its_texts(project):
    view = "<template>\n  <button @click=\"pay\">{{ $t('cart.go') }}</button>\n</template>\n"
    project.commit(
        {"web/PayButton.vue": view, "web/locales/en.json": '{\n"cart": {\n"go": "Onwards"\n}\n}\n'}
    )
    assert (
        "Texts: web/locales/en.json:3"
        in project.ask("cf_query", query="add a tooltip to the pay button").text
    )


def test_each_page_of_minified_code_gets_further_or_ends(project):
    project.commit({"app.min.js": "".join(f"function f{n}(a){{return a+{n}}}" for n in range(3000)) + "\n"})
    asked, seen = {"mode": "outline"}, []
    while asked not in seen:
        seen.append(asked)
        text = project.ask("smart_read", filePath="app.min.js", maxTokens=300, **asked).text
        if not (rest := re.search(r"the rest: mode=(\w+) startLine=(\d+)", text)):
            return
        asked = {"mode": rest[1], "startLine": rest[2]}
    pytest.fail(f"{asked} is offered as the rest of itself")


def test_a_script_with_colour_codes_is_text(project):
    project.commit({"go.sh": "".join(f'echo "\x1b[3{n}mstep\x1b[0m"\n' for n in range(8))})
    assert "step" in project.ask("smart_read", filePath="go.sh").text


def test_an_environment_that_git_does_not_ignore_is_no_change(shop):
    shop.write({"env/pyvenv.cfg": "home = /usr\n", "env/lib/tool.py": "breakpoint()\n"})
    assert shop.ask("cf_drift").data["untracked"] == []
    assert "tool.py" not in shop.ask("smart_review").text


def test_a_definition_that_a_term_names_is_in_the_answer_however_it_ranks(project):
    cart = "".join(f"def cart_total_{n}(cart):\n    return cart.total + {n}\n\n\n" for n in range(40))
    project.commit({"cart.py": cart, "far/away.py": "def half_even(x):\n    return x\n"})
    for query in ("the cart total is wrong", "what happens when the cart total is added up"):
        assert (
            "def half_even(x)"
            in project.ask("cf_query", query=query, terms=["half_even", "cart_total_3"]).text
        )


def test_a_frame_from_another_version_is_found_by_its_function(project):
    project.commit({"sizes.py": "".join(f"def step_{n}():\n    return {n}\n\n\n" for n in range(400))})
    text = project.ask(
        "cf_query", query='It crashes\n  File "sizes.py", line 9, in step_300', maxTokens=150
    ).text
    assert "return 300" in text and "return 2\n" not in text


def test_lists_are_taken_as_an_agent_writes_them(project):
    project.commit({"a.py": "def first_one():\n    return 1\n", "b.py": "def second_one():\n    return 2\n"})
    read = project.ask("smart_read", filePath="a.py::first_one, missing.py, b.py:1-2").text
    assert "return 1" in read and "return 2" in read and "missing.py does not exist" in read
    assert len(project.ask("smart_search", query="first_one, second_one").data["searches"]) == 2
    assert "searches" not in project.ask("smart_search", query="return first_one").data


def test_a_container_hands_out_the_class_that_it_is_given(project):
    classes = {
        f"app/{name}.php": f"<?php\nclass {name} {{\n  public function execute() {{}}\n}}\n"
        for name in ("Import", "Export")
    }
    project.commit(
        classes | {"app/job.php": "<?php\nfunction run() {\n  app(Import::class)->execute();\n}\n"}
    )
    assert "app/job.php" in project.ask("smart_code", action="callers", symbol="Import.execute").text
    assert "app/job.php" not in project.ask("smart_code", action="callers", symbol="Export.execute").text


def test_a_rare_term_that_nothing_defines_gets_its_line_and_a_handler_its_route(project):
    project.commit(
        {
            "shop/urls.py": 'from shop import views\n\nurlpatterns = [\n    path("pay/", views.pay, name="pay"),\n]\n',
            "shop/views.py": "def pay(request):\n    return charge_order(request)\n\n\ndef charge_order(request):\n    return 1\n",
            "shop/templates/cart.html": "<p>\n<form action=\"{% url 'pay' %}\">\n",
            "web/far.js": "function start() {\n  listen('data-once');\n}\n",
        }
    )
    text = project.ask("cf_query", query="what happens when an order is charged", terms=["data-once"]).text
    assert (
        all(place in text for place in ("shop/urls.py:4", "shop/templates/cart.html:2"))
        and "listen('data-once')" in text
    )
    assert "2\t    return charge_order" in project.ask("smart_read", filePath="shop/views.py::pay").text


def test_terms_that_the_code_does_not_have_leave_the_answer_as_it_was(project):
    project.commit({f"cart_{n}.py": f"def total_{n}(cart):\n" + "    cart.add(1)\n" * 30 for n in range(30)})
    plain = project.ask("cf_query", query="the cart total is wrong").text
    assert (
        project.ask("cf_query", query="the cart total is wrong", terms=["BasketSummer", "zzz_qqq"]).text
        == plain
    )


def test_every_file_that_holds_a_rare_term_is_named_or_counted(project):
    filler = "".join(f"    a.unrelated_field_number_{n} = b.some_other_field_number_{n}\n" for n in range(30))
    holders = {
        f"app/service{n}.py": f"def copy{n}(a, b):\n{filler}    a.hide_comments = b.hide_comments\n"
        for n in range(12)
    }
    project.commit(
        holders
        | {
            "app/preferences.py": "class HouseholdPreferences:\n    hide_comments = False\n",
            "app/migrations/0001_first.py": "add_column('hide_comments')\n",
            "a/types.ts": "export interface Row {\n  hideComments?: boolean;\n}\n",
        }
    )
    text = ask(project, "Add a household preference", terms=["hide_comments"])
    line = "".join(re.findall(r"hide_comments is also in .*", text))
    shown = len(re.findall(r"^### ", text, re.MULTILINE))
    counted = sum(map(int, re.findall(r"and (\d+) more", line)))
    assert shown + len(re.findall(r"\S+:\d+", line)) + counted >= 15
    assert "a/types.ts" in text


def test_a_long_function_that_ranks_second_is_shown(project):
    steps = "".join(
        f"    ledger_{n} = reconcile_with_the_bank_statement(ledger_{n - 1}, {n})\n" for n in range(1, 30)
    )
    project.commit(
        {
            "a.py": "def refund_fee(order):\n    return order.refund_fee\n",
            "b.py": f"def apply_refund_fee(ledger_0):\n{steps}    return ledger_29\n",
        }
    )
    assert "return ledger_29" in ask(project, "Round the refund fee when it is applied", terms=["refund_fee"])


@pytest.mark.parametrize(
    "question", ["Where is the limit on upload size?", "What is the default upload size?"]
)
def test_a_question_about_a_limit_leads_with_the_constant(project, question):
    methods = "".join(
        f"    def {verb}_upload(self, upload):\n        return upload.size\n\n"
        for verb in ("open", "save", "list")
    )
    project.commit({"uploads.py": f"RETRIES = 3\nMAX_UPLOAD_SIZE = 4096\n\n\nclass Uploads:\n{methods}"})
    text = ask(project, question)
    assert text.index("uploads.py:2  MAX_UPLOAD_SIZE = 4096") < text.index("###")
    assert "uploads.py:1  RETRIES" not in text.partition("###")[0]
