import pytest

from cadre.base.text import tokens
from cadre.features.briefing.starts.markers import asks_for_more, markers_in
from support import unnumbered

MONEY = "def round_cents(x):\n    return round(x, 2)\n\n\ndef symbol():\n    return '$'\n"
SHOP = {
    "README.md": "# Shop\n\n[![badge](x.svg)](y)\n\nA small shop that sells tea and sends invoices by mail.\n",
    "pyproject.toml": "[tool.pytest.ini_options]\n",
    "shop/__init__.py": "",
    "shop/__main__.py": "from shop.checkout import pay\n\npay([1])\n",
    "shop/money.py": MONEY,
    "shop/cart.py": "from shop.money import round_cents\n\n\ndef total(xs):\n    return round_cents(sum(xs))\n",
    "shop/checkout.py": "from shop.cart import total\n\n\ndef pay(xs):\n    # TODO: refunds\n    return total(xs)\n",
    "shop/mail.py": "def send_invoice():\n    # TODO: retry the mail server\n    return 'TODOS are words too'\n",
    "tests/test_money.py": "from shop.money import *\n\n\ndef test_rounds():\n    assert round_cents(1.239) == 1.24\n",
    "tests/test_mail.py": "from shop.mail import *\n\n\ndef test_sends():\n    assert send_invoice()\n",
}


@pytest.fixture
def shop(project):
    project.commit(SHOP)
    return project


def ask(project, **arguments):
    """The text, and each named file's reasons."""
    outcome = project.ask("smart_context", **arguments)
    reasons = {file["path"]: "; ".join(file["reasons"]) for file in outcome.data["files"]}
    assert all(reasons.values())
    return outcome.text, reasons


def test_a_task_alone_is_the_briefing(shop):
    assert ask(shop, task="send the invoice")[0] == shop.ask("cf_query", query="send the invoice").text


def test_intent_chooses_the_kind_of_file(shop):
    assert next(iter(ask(shop, task="send invoice", intent="tests")[1])) == "tests/test_mail.py"
    assert next(iter(ask(shop, task="send invoice", intent="debug")[1])) == "shop/mail.py"


def test_a_diff_gives_definitions_by_impact_then_callers_and_tests(shop):
    shop.write({"shop/money.py": MONEY.replace("x, 2", "x, 1"), "README.md": "# Tea\n"})
    shop.write({"shop/alone.py": "def unused():\n    return 1\n"})
    text, reasons = ask(shop, diff=True)
    assert list(reasons)[:3] == ["shop/money.py", "shop/alone.py", "README.md"]
    assert reasons["shop/money.py"] == "changed round_cents:2"
    assert reasons["shop/cart.py"] == "calls round_cents"
    assert reasons["tests/test_money.py"].startswith("names round_cents")
    assert "return round(x, 1)" in text
    assert "return round_cents(sum(xs))" in text
    assert "def symbol" not in text
    assert "matched by name" in text


def test_a_diff_tells_of_what_is_gone(shop):
    shop.commit({"shop/money.py": "def round_cents(x, mode):\n    return 1\n", "shop/mail.py": None})
    text, reasons = ask(shop, diff="HEAD~1")
    assert "round_cents was `def round_cents(x)`; 2 uses left untouched." in text
    assert "send_invoice is removed" in text
    assert "Deleted: shop/mail.py" in text
    assert reasons["shop/cart.py"] == "still uses round_cents"


def test_a_long_function_is_shown_around_its_change(project):
    body = [f"    step_{number}()\n" for number in range(200)]
    project.commit({"long.py": "def run():\n" + "".join(body)})
    body[150] = "    other()\n"
    project.write({"long.py": "def run():\n" + "".join(body)})
    text, reasons = ask(project, diff="true")
    assert reasons == {"long.py": "changed run:152"}
    assert "other()" in text
    assert "step_20()" not in text


def test_an_old_range_never_shows_todays_lines_as_its_own(shop):
    old = shop.commit({"shop/money.py": MONEY.replace("'$'", "'€'")})
    shop.commit({"shop/money.py": "def moved():\n    return 0\n\n\n" + MONEY})
    text, _ = ask(shop, diff=f"{old}^!")
    assert "Changed again since, so not shown: shop/money.py" in text
    assert "```" not in text


def test_no_change_and_a_bad_ref_are_said(shop):
    assert "There are no uncommitted changes" in ask(shop, diff=True)[0]
    assert "'nope' is not a commit here" in shop.call("smart_context", diff="nope").text


def test_a_diff_of_files_that_cannot_be_shown(shop):
    shop.write({"logo.png": b"\x89PNG\0", ".env": "KEY=hunter2hunter2\n", "empty.py": ""})
    text, reasons = ask(shop, diff=True)
    assert "binary, not compared" in reasons["logo.png"]
    assert "hunter2" not in text


@pytest.mark.parametrize("entry", ["shop/cart.py", {"path": "./shop/cart.py"}])
def test_an_entry_file_comes_with_its_neighbours(shop, entry):
    text, reasons = ask(shop, entryFile=entry)
    assert list(reasons.items())[:3] == [
        ("shop/cart.py", "the entry file"),
        ("shop/money.py", "cart.py uses round_cents"),
        ("shop/checkout.py", "uses total"),
    ]
    assert SHOP["shop/cart.py"] in unnumbered(text)
    assert "def round_cents" in text


def test_a_long_entry_file_is_outlined_and_leaves_room_for_the_task(shop):
    filler = "".join(f"def filler_{n}(value):\n    return value * {n} + {n}\n\n\n" for n in range(400))
    shop.write({"shop/big.py": f"{filler}def attach_invoice():\n    return 'paper'\n"})
    text, reasons = ask(shop, entryFile="shop/big.py", task="attach and send the invoice", maxTokens=1500)
    assert "shop/big.py is shown in part" in text
    assert "return 'paper'" in text
    assert "def send_invoice" in text
    assert next(iter(reasons)) == "shop/big.py"


def test_in_go_only_files_that_use_its_names_depend_on_the_entry_file(project):
    project.commit(
        {
            "go.mod": "module shop\n",
            "tax.go": "package shop\n\nfunc Tax() int { return 1 }\n",
            "cart.go": "package shop\n\nfunc Total() int { return Tax() }\n",
            "cmd/main.go": 'package main\n\nimport "shop"\n\nfunc main() { shop.Total() }\n',
        }
    )
    assert ask(project, entryFile="tax.go")[1] == {"tax.go": "the entry file", "cart.go": "uses Tax"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"entryFile": "shop/mony.py"}, "Near matches: shop/money.py"),
        ({"entryFile": "../elsewhere.py"}, "outside the repository"),
        ({"entryFile": "shop"}, "is a folder"),
        ({"paths": {"from": "pay", "to": "round_cent"}}, "Near matches: round_cents"),
        ({"paths": {"from": "shop/crat.py", "to": "pay"}}, "Near matches: shop/cart.py"),
        ({"paths": {"from": "pay"}}, "needs to"),
        ({"paths": {"from": "pay", "to": " "}}, "both from and to"),
        ({"include": ["everything"]}, "one of semantic"),
        ({"task": "TODO " * 30_000}, "Shorten it"),
    ],
)
def test_bad_input_is_explained(shop, arguments, message):
    outcome = shop.call("smart_context", **arguments)
    assert outcome.error
    assert message in outcome.text


def route(project, start, goal):
    return project.ask("smart_context", paths={"from": start, "to": goal})


def test_a_route_between_symbols_follows_calls(shop):
    outcome = route(shop, "pay", "shop/money.py::round_cents")
    assert [step["symbol"] for step in outcome.data["route"]] == ["pay", "total", "round_cents"]
    assert "return total(xs)" in outcome.text
    assert "The calls go the other way" in route(shop, "round_cents", "pay").text


def test_a_route_between_files_follows_imports(shop):
    text = route(shop, "money.py", "shop/checkout.py").text
    assert "shop/money.py ← shop/cart.py ← shop/checkout.py" in text
    assert "from shop.cart import total" in text
    apart = route(shop, "pay", "send_invoice")
    assert "No imports join pay and send_invoice" in apart.text
    assert apart.data["route"] == []


def test_making_an_object_does_not_call_all_its_methods(project):
    box = "def leak():\n    pass\n\n\nclass Box:\n    def unseal(self):\n        leak()\n\n\n"
    project.commit({"box.py": f"{box}def make():\n    return Box()\n\n\ndef use(box):\n    box.unseal()\n"})
    assert "No chain of" in route(project, "make", "leak").text
    assert "use → Box.unseal → leak" in route(project, "use", "leak").text


def test_an_ambiguous_end_is_refused(shop):
    shop.write({"shop/other.py": "def total():\n    pass\n"})
    assert (
        "can mean total (shop/cart.py:4)"
        in shop.call("smart_context", paths={"from": "pay", "to": "total"}).text
    )


def test_no_task_gives_an_overview(project):
    assert "no text files yet" in ask(project)[0]
    project.commit(SHOP)
    text, reasons = ask(project)
    assert "Source in shop/ 6" in text
    assert "A small shop that sells tea" in text
    assert reasons["shop/__main__.py"].startswith("starts a program")
    assert reasons["shop/money.py"] == "defines round_cents, symbol; imported by 1 source file"


def test_each_level_of_detail_shows_more(shop):
    shop.write({"shop/money.py": MONEY.replace("x, 2", "x, 1")})
    minimal, balanced, deep = (
        ask(shop, diff=True, detail=each)[0] for each in ("minimal", "balanced", "deep")
    )
    assert "```" not in minimal
    assert "shop/money.py:1-2" in minimal
    assert "def test_rounds" not in balanced
    assert "def test_rounds" in deep


def test_a_marker_gets_its_places(shop):
    text, reasons = ask(shop, task="Find all remaining TODOs")
    assert reasons == {"shop/checkout.py": "TODO on line 5", "shop/mail.py": "TODO on line 2"}
    assert "# TODO: refunds" in text
    assert next(iter(ask(shop, task="resolve the TODO about the mail server")[1])) == "shop/mail.py"
    assert "FIXME is in no file" in ask(shop, task="FIXME")[0]


@pytest.mark.parametrize(
    ("task", "markers", "more"),
    [
        ("remove console.log calls and fixmes", ["console.log", "FIXME"], False),
        ("list the todo comments in the parser", ["TODO"], True),
        ("clean up `debugger` statements", ["debugger"], False),
        ("add a todo list to the debugger", [], True),
        ("TODO_LIMIT is too low", [], True),
        ("Wrong total\n\nconsole.log(total([]))", [], True),
    ],
)
def test_markers_are_told_from_words(task, markers, more):
    assert (markers_in(task), asks_for_more(task)) == (markers, more)


def test_semantic_follows_calls_both_ways(shop):
    text, reasons = ask(shop, task="shop.cart.total", include=["content", "semantic"])
    assert next(iter(reasons)) == "shop/cart.py"
    assert "total calls round_cents" in reasons["shop/money.py"]
    assert "calls total" in reasons["shop/checkout.py"]
    assert "return round(x, 2)" in text


def test_prefetch_adds_the_files_of_a_similar_task(shop):
    task = "Invoices go out with the wrong currency"
    assert "no similar earlier task" in ask(shop, task=task, prefetch=True)[0]
    shop.ask("smart_turn", phase="start", prompt="Fix the currency on invoices")
    shop.write({"shop/money.py": MONEY.replace("$", "€")})
    shop.ask("smart_turn", phase="end", event="task_complete", summary="Done")
    assert "shop/money.py" not in ask(shop, task=task)[1]
    _, reasons = ask(shop, task=task, prefetch=True)
    assert list(reasons)[:1] == ["shop/mail.py"]
    assert reasons["shop/money.py"] == 'used by the earlier task "Fix currency on invoices"'


@pytest.mark.parametrize("budget", [100, 180, 400])
def test_every_way_in_keeps_to_the_budget_and_names_a_file(shop, budget):
    shop.write({"shop/money.py": MONEY.replace("(x)", "(x, mode)")})
    for way in (
        {},
        {"diff": True},
        {"entryFile": "shop/cart.py"},
        {"task": "TODO"},
        {"paths": {"from": "pay", "to": "total"}},
    ):
        text, reasons = ask(shop, maxTokens=budget, **way)
        assert tokens.count(text) <= budget
        assert reasons


def test_the_command_has_the_same_ways_in(shop):
    shop.commit({"shop/money.py": MONEY.replace("x, 2", "x, 1")})
    assert shop.cf_json("query", "--diff", "HEAD~1")["definitions"][0]["name"] == "round_cents"
    files = shop.cf_json("-C", "shop", "query", "send invoice", "--file", "cart.py")["files"]
    assert files[0]["path"] == "shop/cart.py"
    assert "shop/mail.py" in [file["path"] for file in files]
    assert "score" in shop.cf("query", "send invoice", "--explain", "--detail", "minimal").stdout
    assert "The query is empty" in shop.cf("query", "-", stdin="\n").stderr


@pytest.mark.anyio
async def test_over_mcp(shop):
    async with shop.client() as client:
        result = await client.call_tool("smart_context", {"paths": {"from": "pay", "to": "total"}})
    assert "pay → total" in result.content[0].text


def test_a_small_budget_shows_the_changed_line_before_the_rest_of_its_function(project):
    body = [f"    prepare_step_{number}(first, second, third)\n" for number in range(40)]
    project.commit({"long.py": "def run():\n" + "".join(body), "other.py": ""})
    project.write({"long.py": "def run():\n" + "".join(body[:35]) + "    changed()\n" + "".join(body[36:])})
    assert "    changed()" in ask(project, diff=True, maxTokens=300)[0]
    assert "def run():" in ask(project, diff=True)[0]


def test_in_rust_tests_in_a_source_file_are_told_from_its_code(project):
    tests = "#[cfg(test)]\nmod tests {\n    fn helper() {}\n    #[test]\n    fn adds() { super::tax_rate(); }\n}\n"
    project.commit(
        {
            "Cargo.toml": '[package]\nname = "shop"\n',
            "src/lib.rs": "mod tax;\nmod cart;\n",
            "src/tax.rs": f"pub fn tax_rate() -> u8 {{\n    1\n}}\n{tests}",
            "src/cart.rs": f"use crate::tax::tax_rate;\nfn total() -> u8 {{ tax_rate() }}\n{tests}",
        }
    )
    assert ask(project, entryFile="src/tax.rs")[1]["src/cart.rs"] == "uses tax_rate"
    project.write({"src/tax.rs": f"pub fn tax_rate() -> u8 {{\n    2\n}}\n{tests}"})
    assert "imports tax.rs. See adds:7" in project.ask("smart_test").text
