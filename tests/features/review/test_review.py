import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadre.base import workers
from cadre.base.model import Definition, Kind
from cadre.git.diff import hunks
from cadre.graph.diffs.signatures import is_compatible

MONEY = "def round_cents(x):\n    return round(x, 2)\n\n\ndef old_rate():\n    return 1\n"
CART = "from shop.money import old_rate, round_cents\n\n\ndef total(x):\n    return round_cents(x) * old_rate()\n"
BILL = "from shop import money\n\n\ndef bill(x):\n    return money.round_cents(\n        x,\n    )\n"
KEY = "ghp_" + "a1B2c3D4e5" * 4


@pytest.fixture
def shop(project):
    project.commit(
        {
            "shop/__init__.py": "",
            "shop/money.py": MONEY,
            "shop/cart.py": CART,
            "shop/bill.py": BILL,
            "tests/test_cart.py": "from shop.cart import total\n\n\ndef test_total():\n    assert total(1)\n",
        }
    )
    return project


def review(project, files=None, **arguments):
    project.write(files or {})
    return project.ask("smart_review", **arguments)


def callers(outcome, name):
    (definition,) = (entry for entry in outcome.data["definitions"] if entry["name"] == name)
    return [(site["path"], site["line"]) for site in definition["untouched_callers"]]


def test_a_plain_change_is_quiet(shop):
    assert review(shop, {"shop/money.py": MONEY.replace("x, 2", "x, 3")}).text.splitlines() == [
        "Found nothing to fix in the uncommitted changes (1 file, +1 -1).",
        "Checked: rules, slips, left behind, does not fit, weakened tests, half applied, decisions, left unused, duplicates, missing tests. Nothing was built or run.",
        "## Changed",
        "shop/money.py +1 -1",
        "  changed round_cents:1",
        "## Callers that did not change",
        "round_cents: shop/bill.py:5, shop/cart.py:5",
        "## Affected tests",
        "tests/test_cart.py: reaches money.py through cart.py",
    ]


def test_a_new_parameter_names_the_callers_that_were_not_updated(shop):
    changed = {
        "shop/money.py": MONEY.replace("(x)", "(x, mode)"),
        "shop/bill.py": BILL.replace("x,\n", "x,\n  1\n"),
    }
    outcome = review(shop, changed)
    assert callers(outcome, "round_cents") == [("shop/cart.py", 5)]
    assert "was def round_cents(x)\n    now def round_cents(x, mode)" in outcome.text
    assert (
        "shop/cart.py:5  `round_cents` in shop/money.py now takes (x, mode), and this call lacks `mode`."
        in outcome.text
    )
    assert "shop/cart.py:5" in review(shop, maxTokens=100).text
    optional = review(shop, {"shop/money.py": MONEY.replace("(x)", "(x, mode=0)")})
    assert optional.data["concerns"] == 0


def test_a_removed_or_moved_name_that_is_still_imported(shop):
    rest = MONEY.partition("\n\n\n")[0] + "\n"
    assert callers(review(shop, {"shop/money.py": rest}), "old_rate") == [
        ("shop/cart.py", 1),
        ("shop/cart.py", 5),
    ]
    moved = {"shop/rates.py": "def old_rate():\n    return 1\n"}
    assert "`old_rate` moved from shop/money.py to shop/rates.py" in review(shop, moved).text
    passed_on = {"shop/money.py": "from shop.rates import old_rate\n" + rest}
    assert review(shop, passed_on).data["concerns"] == 0


def test_finds_slips_and_never_shows_a_secret(shop):
    slips = f"TOKEN = '{KEY}'\n<<<<<<< HEAD\nbreakpoint()\n=======\nprint(x)\n>>>>>>> other\n"
    outcome = review(
        shop,
        {
            "shop/cart.py": CART + slips,
            ".env": "PASSWORD=hunter2hunter2\n",
            "web/a.test.js": "it.only('x', () => {})\n",
        },
    )
    assert [
        (finding["path"], finding["line"], finding["kind"].split(",")[0])
        for finding in outcome.data["findings"]
        if finding["certain"]
    ] == [
        ("shop/cart.py", 6, "possible secret"),
        ("shop/cart.py", 7, "conflict marker"),
        ("shop/cart.py", 8, "debug statement"),
        ("shop/cart.py", 10, "debug statement"),
        (".env", 1, "file for secrets"),
        ("web/a.test.js", 1, "focused test"),
    ]
    assert KEY not in str(outcome)
    assert "hunter2" not in str(outcome)


def test_lookalikes_are_no_findings(shop):
    lookalikes = {
        "shop/help.py": 'HELP = """\nbreakpoint()\n"""\nTIP = "pdb.set_trace()"  # or print(x)\ntoken = get_token()\n',
        "shop/tool.py": "if __name__ == '__main__':\n    print(1)\n",
        "docs/a.rst": "Title\n=======\n",
        "web/a.js": "// console.log(1)\n",
    }
    assert review(shop, lookalikes).data["concerns"] == 0


def test_missing_tests_and_usual_companions(shop):
    for step in range(8):
        shop.commit(
            {
                "shop/bill.py": f"{BILL}# {step}\n",
                "schema.sql": f"-- {step}\n",
                "notes.txt": str(min(step, 3)),
            }
        )
    changed = {
        "shop/bill.py": BILL.replace("x,", "-x,"),
        "shop/cart.py": CART + "def discount():\n    return 0\n",
    }
    outcome = review(shop, changed)
    assert outcome.data["concerns"] == 0
    assert "schema.sql:1  It changed in 8 of the 8 commits to shop/bill.py" in outcome.text
    assert [companion["path"] for companion in outcome.data["companions"]] == ["schema.sql"]
    assert "shop/bill.py:4  No test imports this file or names bill" in outcome.text
    assert "shop/cart.py:6  No test names the new discount" in outcome.text


def test_refs_and_ranges(shop):
    shop.git("switch", "-qc", "topic")
    shop.commit({"shop/a.py": "A = 1\n"})
    shop.git("switch", "-q", "main")
    shop.commit({"shop/elsewhere.py": "B = 1\n"})
    shop.git("switch", "-q", "topic")
    shop.write({"shop/draft.py": "C = 1\n"})
    for ref, expected in {
        "main": ["shop/a.py", "shop/draft.py"],
        "main..HEAD": ["shop/a.py"],
        "topic...main": ["shop/elsewhere.py"],
        "HEAD^!": ["shop/a.py"],
    }.items():
        assert [file["path"] for file in review(shop, ref=ref).data["files"]] == expected


def test_a_ref_is_only_ever_a_name(shop):
    for ref in ["nope", "--output=M", "-p..HEAD", "a\0b"]:
        outcome = shop.call("smart_review", ref=ref)
        assert outcome.error
        assert "is not a commit here" in outcome.text
    assert not (shop.root / "M").exists()


def test_diff_drivers_never_run(shop):
    shop.commit({".gitattributes": "*.py diff=x\n"})
    shop.git("config", "diff.x.textconv", "touch M; cat")
    shop.git("config", "diff.external", "touch M; true")
    assert "changed round_cents" in review(shop, {"shop/money.py": MONEY.replace("2", "3")}).text
    assert not (shop.root / "M").exists()


def test_renames_encodings_and_odd_files(shop):
    (shop.root / "link.py").symlink_to("shop/cart.py")
    text = review(
        shop,
        {
            "shop/bill.py": None,
            "shop/請求 書.py": BILL,
            "shop/money.py": MONEY.replace("2", "3").replace("\n", "\r\n").encode("utf-16"),
            "shop/cart.py": "# Sums.\n" + CART,
            "logo.png": b"\x89PNG\0\0\0",
        },
    ).text
    assert "shop/請求 書.py renamed from shop/bill.py +0 -0" in text
    assert "shop/money.py +1 -1\n  changed round_cents:1" in text
    assert "shop/cart.py +1 -0, only comments" in text
    assert "logo.png added (binary, not compared)" in text
    assert "link.py added (symlink, not compared)" in text


def test_before_the_first_commit(project):
    assert "There are no uncommitted changes" in review(project).text
    assert "a.py added +2 -0\n  added f:1" in review(project, {"a.py": "def f():\n    pass\n"}).text


@pytest.mark.anyio
async def test_over_mcp(shop):
    shop.write({"shop/money.py": MONEY.replace("(x)", "(x, mode)")})
    async with shop.client() as client:
        reviewed = await client.call_tool("smart_review", {})
        affected = await client.call_tool("smart_test", {"action": "affected"})
    assert "shop/cart.py:5" in reviewed.content[0].text
    assert "tests/test_cart.py" in affected.content[0].text


@pytest.mark.parametrize(
    ("language", "old", "new", "fits"),
    [
        ("python", "def f(a)", "def f(a: dict[str, int], b=1, *rest) -> int", True),
        ("python", "def f(a, *, c=1)", "def f(a, *, b=0, c=1)", True),
        ("python", "def f(a, c=1)", "def f(a, b=0, c=1)", False),
        ("python", "def f(a=1)", "def f(a)", False),
        ("python", "def f(a)", "def f(b)", False),
        ("python", "def f(a)", "async def f(a)", False),
        ("typescript", "function f(a: A)", "function f(b: A, c?: () => void): void", True),
        ("typescript", "function f(a: A)", "function f(a: A, c: () => void)", False),
        ("go", "func (c *C) f(a int) int", "func (c *C) f(b int, rest ...int) int", True),
        ("typescript", "function f(a: A[])", "function f(a: A[] | undefined)", True),
        ("typescript", "function f(a: A | undefined)", "function f(a: A)", False),
        ("go", "func f(a int) int", "func f(a int) (int, error)", False),
        ("java", "void f(Map<A, B> a)", "void f(final Map<A, B> b)", True),
        ("java", "void f(int a)", "void f(String a)", False),
    ],
)
def test_which_signatures_keep_old_calls_working(language, old, new, fits):
    assert is_compatible(old, Definition("f", Kind.FUNCTION, "", new, 1, 1, 1, True), language) is fits


@given(*[st.lists(st.sampled_from(["a", "b", "", " c", "\0", "é"]), max_size=12)] * 2)
def test_the_lines_outside_the_hunks_are_the_same_on_both_sides(old, new):
    differences = hunks(old, new)
    removed, added = ({line for hunk in differences for line in hunk[side]} for side in (0, 1))
    assert [x for n, x in enumerate(old, 1) if n not in removed] == [
        x for n, x in enumerate(new, 1) if n not in added
    ]


def stale(outcome):
    return [(entry["what"], entry["why"]) for entry in outcome.data["stale"]]


def test_only_decisions_on_what_this_change_touches_are_stale(shop):
    for title, anchor in (("Round to cents", "round_cents"), ("One fixed rate", "old_rate")):
        shop.ask(
            "cf_log_decision", title=title, rationale="The bank says so", anchors=[f"shop/money.py::{anchor}"]
        )
    earlier = MONEY.replace("return 1", "return lookup(today())")
    shop.commit({"shop/money.py": earlier})
    outcome = review(shop, {"shop/money.py": earlier.replace("round(x, 2)", "int(x)")})
    ((place, message),) = stale(outcome)
    assert place == "shop/money.py:2"
    assert message.startswith(
        '`round_cents` changed, under decision #1, "Round to cents": "The bank says so"'
    )
    assert "Either the code or the decision must change" in message


def test_docs_that_this_change_leaves_behind(shop):
    guide = "# Guide\n\nSee `shop/bill.py`.\n\nCall `old_rate()`.\n\n```python\nround_cents(1.5)\n```\n"
    shop.commit({"docs/guide.md": guide})
    shop.commit({"shop/bill.py": None})
    changed = {"shop/money.py": "def round_cents(x, mode):\n    return round(x, 2)\n", "shop/cart.py": ""}
    assert stale(review(shop, changed)) == [
        ("docs/guide.md:5", "`old_rate` was removed from shop/money.py, and is still named here."),
        (
            "docs/guide.md:8",
            "`round_cents` in shop/money.py now takes (x, mode), and this call lacks `mode`.",
        ),
    ]
    shop.commit()
    assert [what for what, _ in stale(review(shop, ref="HEAD^!"))] == ["docs/guide.md:5", "docs/guide.md:8"]
    assert "docs/guide.md:3" in review(shop, ref="HEAD~2").text


def test_a_renamed_function_is_not_new_code_without_a_test(shop):
    outcome = review(shop, {"shop/money.py": MONEY.replace("old_rate", "fixed_rate")})
    assert outcome.data["missing_tests"] == []
    assert callers(outcome, "old_rate") == [("shop/cart.py", 1), ("shop/cart.py", 5)]


@pytest.mark.parametrize(
    ("old", "new", "concerns"), [("first: str", "first: str | None", 0), ("last=0", "final", 1)]
)
def test_a_signature_too_long_for_the_index_is_compared_whole(shop, old, new, concerns):
    options = "".join(
        f"    option_{n}: dict[str, int] | None = None,  # it's optional (see docs\n" for n in range(12)
    )
    long = f"def old_rate(\n    first: str = '#, x',\n{options}    last=0,\n):\n    return 1\n"
    shop.commit({"shop/money.py": MONEY.partition("def old")[0] + long})
    long = MONEY.partition("def old")[0] + long
    outcome = review(shop, {"shop/money.py": long.replace(old, new)})
    assert outcome.data["concerns"] == concerns
    assert [entry["change"] for entry in outcome.data["definitions"]] == ["signature changed"]
    assert new in outcome.text
    assert "option_5" not in outcome.text


def test_a_changed_test_does_not_ask_for_its_source(shop):
    for step in range(8):
        shop.commit({"shop/bill.py": f"{BILL}STEP = {step}\n", "tests/test_bill.py": f"STEP = {step}\n"})
    assert review(shop, {"tests/test_bill.py": "STEP = 9\n"}).data["companions"] == []


def test_a_parser_that_crashes_is_not_taken_for_an_unchanged_file(shop, monkeypatch):
    shop.write({"shop/money.py": "def other():\n    pass\n"})
    shop.ask("smart_review")
    monkeypatch.setattr(
        workers, "map_unordered", lambda _, jobs, *more: [(job, workers.Crash("it crashed")) for job in jobs]
    )
    assert "shop/money.py were not compared: it crashed" in shop.ask("smart_review").text


def test_the_limit_on_missing_tests_is_told(shop):
    shop.write({"shop/many.py": "".join(f"def rule_{n}():\n    return {n}\n" for n in range(201))})
    assert "among the first 200 changed definitions" in shop.ask("smart_review").text


def test_says_when_callers_were_not_looked_up(project):
    many = "".join(f"def step_{number}():\n    return 0\n\n\n" for number in range(13))
    project.commit({"steps.py": many})
    outcome = review(project, {"steps.py": many.replace("return 0", "return 1")})
    assert list(outcome.warnings) == [
        "Callers were looked up for the 12 most changed of 13 edited definitions."
    ]
