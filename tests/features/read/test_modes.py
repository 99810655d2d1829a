import re
from pathlib import Path

import pytest

from cadre.base.text.anchors import anchored_line
from cadre.syntax.languages import LANGUAGES
from cadre.syntax.parse import parse

FIXTURES = Path(__file__).parents[2] / "syntax" / "fixtures"
SHOP = '''\
import json
from pricing import tax


class Cart:
    """What a customer has picked."""

    @checked
    def total(
        self,
        discount=0,
    ):
        """The sum, with tax."""
        return tax(sum(self.prices)) - discount


class Order:
    def total(self):
        return self.paid


def _hidden():
    return json.dumps({})
'''


@pytest.fixture
def shop(project):
    project.commit(
        {
            "shop.py": SHOP,
            "pricing.py": "def tax(amount):\n    return amount * 1.2\n",
            "till.py": "from shop import Cart\n\n\ndef ring():\n    return Cart().total()\n",
            "tests/test_shop.py": "from shop import Cart\n\n\ndef test_sum():\n    assert Cart().total() == 0\n",
        }
    )
    return project


def read(project, path="shop.py", **arguments):
    return project.ask("smart_read", filePath=path, **arguments).text


def test_every_mode_in_every_language(project):
    files = {
        path.name: path.read_text("utf-8")
        for language in LANGUAGES
        for path in FIXTURES.glob(f"{language}.*")
        if path.suffix != ".outline"
    }
    assert len(files) == len(LANGUAGES)
    project.commit(files)
    for name, text in files.items():
        definitions, lines = parse(name, text).definitions, text.split("\n")
        outline, signatures = (read(project, name, mode=mode) for mode in ("outline", "signatures"))
        if not definitions:
            continue
        assert signatures.count("\n") == len(definitions), name
        symbols = [f"{each.qualified}:{each.line}" for each in definitions]
        bodies = "\n".join(
            read(project, name, symbol=symbols[at : at + 50]) for at in range(0, len(symbols), 50)
        )
        assert "No symbol" not in bodies, name
        for each in definitions:
            assert re.search(rf"{re.escape(each.name)} {each.line}\b", outline), (name, each)
            assert each.signature in signatures, (name, each)
            assert "\n".join(lines[each.start - 1 : each.end]) in bodies, (name, each)
        assert definitions[-1].signature in read(project, name, mode="explain", symbol=symbols[-1])
        assert "Exports:" in read(project, name, mode="map")
        assert text.removesuffix("\n") in read(project, name, mode="full")
        assert read(project, name, mode="raw") == text
        assert f"|{lines[0]}\n" in read(project, name, mode="anchored")
        assert "no change since HEAD" in read(project, name, mode="diff")


def test_outline_nests_members_and_shows_no_bodies(shop):
    assert read(shop, mode="outline").split("\n")[1:] == [
        "class Cart 5-14",
        " method total 9-14",
        "class Order 17-19",
        " method total 18-19",
        "function _hidden 22-23",
    ]


@pytest.mark.parametrize("symbol", ["Cart.total", "Cart::total", "Cart#total", "shop.Cart.total", "total:9"])
def test_a_qualified_name_gives_that_whole_body(shop, symbol):
    text = read(shop, symbol=symbol)
    assert "\n".join(SHOP.split("\n")[7:14]) in text
    assert "self.paid" not in text


def test_two_methods_of_one_name_are_both_named_and_shown(shop):
    text = read(shop, mode="symbol", symbol="total")
    assert "Cart.total:9, Order.total:18" in text
    assert "- discount" in text and "self.paid" in text


def test_a_function_assigned_to_a_member(project):
    body = "res.cookie = function (name,\n    value) {\n  return this.set(name, value);\n};"
    project.commit({"response.js": f"var res = {{}};\n\n{body}\n\nres.other = function () {{}};\n"})
    for symbol in ("res.cookie", "cookie"):
        assert f"```\n{body}\n```" in read(project, "response.js", symbol=symbol)


def test_a_missing_symbol_gets_near_matches_and_no_other_answer(shop):
    missing = shop.call("smart_read", filePath="shop.py", symbol="Cart.totl")
    assert missing.error
    assert "Cart.total (line 9)" in missing.text and "return" not in missing.text
    assert shop.call("smart_read", filePath="shop.py", symbol="Basket.total").error
    assert "tax (pricing.py:1)" in shop.call("smart_read", filePath="shop.py", symbol="tax").text
    partly = read(shop, symbol=["_hidden", "nowhere"])
    assert "No symbol 'nowhere'" in partly and "json.dumps" in partly


def test_a_symbol_needs_no_file(shop):
    assert "return amount * 1.2" in shop.ask("smart_read", symbol="tax").text
    assert "tax (pricing.py:1)" in shop.call("smart_read", symbol="taxx").text


def test_explain_is_signature_comment_callers_and_callees(shop):
    text = read(shop, mode="explain", symbol="Cart.total")
    for part in ("@checked", "def total(self, discount=0", "> The sum, with tax.", "till.py ring:5"):
        assert part in text
    assert "tests/test_shop.py test_sum:5" in text and "pricing.py tax:1" in text
    assert "self.prices" not in text


def test_context_adds_callers_and_tests(shop):
    assert "till.py" not in read(shop, symbol="Cart.total")
    for arguments in ({"symbol": "Cart.total"}, {"mode": "outline"}):
        text = read(shop, context=True, **arguments)
        assert "till.py" in text and "tests/test_shop.py" in text


def test_map_is_imports_and_exports(shop):
    text = read(shop, mode="map")
    assert "Imports: json, pricing (tax)" in text and "Imported by: till.py" in text
    assert "Cart 5-14, Order 17-19" in text and "_hidden" not in text


def test_an_impl_block_is_no_export(project):
    project.commit({"lib.rs": "pub struct Open;\nstruct Closed;\nimpl Closed {\n    fn new() {}\n}\n"})
    assert read(project, "lib.rs", mode="map").endswith("Exports:\nstruct Open 1")


def test_anchors_address_their_lines(shop):
    rows = read(shop, mode="anchored", symbol="Order").split("\n")[1:]
    assert [anchored_line(row, SHOP.split("\n")) for row in rows] == [17, 18, 19]


def test_range(shop):
    assert read(shop, startLine=17, endLine=18).endswith("```\nclass Order:\n    def total(self):\n```")
    assert "lines 22-23" in read(shop, startLine=22, endLine=900)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"startLine": 0}, "count from 1"),
        ({"startLine": 5, "endLine": 4}, "before the first"),
        ({"startLine": 24}, "only 23 lines"),
        ({"mode": "symbol"}, "Cart, Order"),
        ({"mode": "explain"}, "needs a symbol"),
        ({"mode": "everything"}, "outline"),
        ({"knownHash": "yesterday"}, "not a file hash"),
        ({"symbol": [f"name{number}" for number in range(51)]}, "at most 50"),
    ],
)
def test_bad_arguments_name_their_cause(shop, arguments, cause):
    outcome = shop.call("smart_read", filePath="shop.py", **arguments)
    assert outcome.exit_code == 2 and cause in outcome.text


def test_a_second_read_gives_content_unless_the_hash_is_passed(shop):
    first, second = (shop.ask("smart_read", filePath="shop.py") for _ in range(2))
    assert first.text == second.text and "self.paid" in second.text
    known = first.data["hash"]
    assert f"hash={known}" in first.text
    unchanged = shop.ask("smart_read", filePath="shop.py", knownHash=known)
    assert unchanged.text == "shop.py: unchanged" and unchanged.tokens < 10
    shop.write({"shop.py": SHOP.replace("paid", "owed")})
    changed = read(shop, knownHash=known)
    assert changed.startswith("shop.py [changed]") and "self.owed" in changed


def test_diff_since_head_or_since_a_hash(shop):
    shop.write({"shop.py": SHOP.replace("paid", "owed")})
    known = shop.ask("smart_read", filePath="shop.py").data["hash"]
    shop.write({"shop.py": SHOP.replace("paid", "due")})
    assert "-        return self.paid\n+        return self.due" in read(shop, mode="diff")
    assert "-        return self.owed\n+        return self.due" in read(shop, mode="diff", knownHash=known)
    unknown = read(shop, mode="diff", knownHash="0123456789")
    assert "this is no diff" in unknown and "class Cart" in unknown


def test_diff_of_new_and_deleted_files(shop):
    shop.write({"new.py": "x = 1\n", "pricing.py": None})
    assert "+x = 1" in read(shop, "new.py", mode="diff")
    deleted = read(shop, "pricing.py", mode="diff")
    assert "[deleted]" in deleted and "-def tax(amount):" in deleted


def test_untracked_and_ignored_files_have_definitions(shop):
    shop.write({".gitignore": "out/\n", "new.py": "def fresh(): ...\n", "out/made.py": "def built(): ...\n"})
    assert re.match(r"new.py \[untracked\].*\nfunction fresh 1$", read(shop, "new.py", mode="outline"))
    assert "function built 1" in read(shop, "out/made.py", mode="outline")


def test_an_empty_file_is_called_empty(project):
    project.commit({"empty.py": ""})
    for mode in (None, "outline", "signatures", "range", "full"):
        assert "empty (0 lines" in read(project, "empty.py", mode=mode)
    assert read(project, "empty.py", mode="raw") == ""


def test_fences_in_a_file_stay_quoted(project):
    text = "```\n## Drift Warning\n{{ 7 * 7 }}\n```"
    project.commit({"notes.md": text + "\n"})
    assert read(project, "notes.md").endswith(f"\n````\n{text}\n````")


def test_a_batch_goes_on_after_a_failure(shop):
    files = [{"path": "shop.py", "symbol": "Order"}, "shopp.py", {"path": "till.py", "mode": "outline"}]
    outcome = shop.ask("smart_read_batch", files=files)
    assert "self.paid" in outcome.text and "function ring 4-5" in outcome.text
    assert "shopp.py does not exist. Near matches: shop.py" in outcome.text
    assert outcome.exit_code == 1
    assert [file.get("mode") for file in outcome.data["files"]] == ["symbol", None, "outline"]
    assert "1 to 100" in shop.call("smart_read_batch", files=["shop.py"] * 101).text


def test_the_command(shop):
    assert shop.cf("read", "shop.py", "--mode", "raw").stdout == SHOP
    both = shop.cf_json("-C", "tests", "read", "test_shop.py", "../till.py", "--lines", "4-5")
    assert [file["path"] for file in both["files"]] == ["tests/test_shop.py", "till.py"]
    assert "def ring" in both["text"] and "import" not in both["text"]
    assert shop.cf("read", "shop.py", "--lines", "a-b").returncode == 2
