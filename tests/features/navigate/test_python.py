import importlib.machinery
import subprocess
import sys

import pytest

SHOP = {
    "shop/__init__.py": 'from shop.prices import total\n\n__all__ = ["total"]\n',
    "shop/prices.py": 'def total(items):\n    """Add them up."""\n    return rounded(sum(items))\n\n\ndef rounded(value):\n    return value\n',
    "shop/cart.py": """\
from shop import total as add_up


class Cart:
    def __init__(self):
        self.items = [1]

    def pay(self):
        return add_up(self.items)


class Gift(Cart):
    def pay(self):
        return super().pay() - 1


class Card(Gift):
    pass
""",
    "shop/web.py": """\
import shop.prices as prices
from shop.cart import Cart


def checkout(order):
    Cart().pay()
    order.pay()
    return prices.total([2])  # the total


def shadow(total):
    return total + 1
""",
    "shop/admin.py": "import shop.web\n",
    "other.py": "class Bill:\n    def pay(self):\n        return 'total'\n\n\nBill().pay()\n",
    "tests/test_prices.py": "from shop.prices import total\n\n\ndef test_total():\n    assert total([1]) == 1\n",
}


@pytest.fixture
def shop(project):
    project.commit(SHOP)
    return project


def test_references_follow_aliases_and_leave_out_shadows_comments_and_strings(shop, places, code):
    in_source = [
        "shop/__init__.py:1",
        "shop/__init__.py:3",
        "shop/cart.py:1",
        "shop/cart.py:9",
        "shop/prices.py:1",
        "shop/web.py:8",
    ]
    assert places("references", "total") == [*in_source, "tests/test_prices.py:1", "tests/test_prices.py:5"]
    assert places("references", "total", includeTests=False) == in_source
    cut = code("references", "total", maxResults=2)
    assert (len(cut.data["results"]), cut.data["total"], cut.data["exact"]) == (2, 8, True)
    assert "resolved by the index: 8 in 5 files" in cut.text
    assert "[6 more in " in cut.text
    small = code("references", "total", maxTokens=100)
    assert small.tokens <= 100
    assert "more left out" in small.text


def test_callers_callees_and_implementations(shop, places):
    assert places("callers", "total") == ["shop/cart.py:9", "shop/web.py:8", "tests/test_prices.py:5"]
    assert places("callers", "Cart.pay") == ["shop/cart.py:14", "shop/web.py:6", "shop/web.py:7?"]
    assert places("callers", "Cart.__init__") == ["shop/web.py:6"]
    assert places("callees", "Cart.pay") == ["shop/prices.py:1"]
    assert places("implementations", "Cart") == ["shop/cart.py:12", "shop/cart.py:17"]
    assert places("implementations", "Cart.pay") == ["shop/cart.py:13"]


def test_definition_from_a_use_an_alias_a_parameter_or_an_attribute(shop, places, code):
    assert places("definition", "add_up", filePath="shop/cart.py") == ["shop/prices.py:1"]
    assert places("definition", "total:12", filePath="shop/web.py") == ["shop/web.py:11"]
    assert places("references", "total:12", filePath="shop/web.py") == ["shop/web.py:11", "shop/web.py:12"]
    assert places("references", "Cart.items") == ["shop/cart.py:6", "shop/cart.py:9"]
    assert places("definition", "Card.pay") == ["shop/cart.py:13"]
    assert places("definition", "pay") == ["other.py:2", "shop/cart.py:13", "shop/cart.py:8"]
    assert "Add them up." in code("definition", "total").text


def test_a_missing_symbol_gets_near_matches_and_never_anothers_answer(shop):
    for symbol, near in (
        ("totl", "total (shop/prices.py:1)"),
        ("Bill.checkout", "checkout"),
        ("Cart.add_up", ""),
        ("Gift.total", "total"),
    ):
        outcome = shop.call("smart_code", action="references", symbol=symbol)
        assert outcome.error, outcome.text
        assert "No symbol" in outcome.text
        assert near in outcome.text


def test_uncommitted_and_untracked_files_count_at_once(shop, places, code):
    assert places("callers", "rounded") == ["shop/prices.py:3"]
    shop.write(
        {
            "new.py": "from shop.prices import rounded as r\nr(1)\n",
            "shop/prices.py": "\n" + SHOP["shop/prices.py"],
        }
    )
    assert places("callers", "rounded") == ["new.py:2", "shop/prices.py:4"]
    assert "new.py [untracked]" in code("callers", "rounded").text


def test_impact_keeps_hits_importers_and_tests_apart(shop, code):
    def groups(*symbol, **more):
        outcome = code("impact", *symbol, **more)
        assert "heuristic" in outcome.text
        found = {}
        for each in outcome.data["results"]:
            found.setdefault(each["group"], set()).add(each["path"])
        return found

    tests = {"tests/test_prices.py"}
    direct = {"shop/__init__.py", "shop/cart.py", "shop/web.py"}
    assert groups("total") == {"direct": direct, "transitive": {"shop/admin.py"}, "tests": tests}
    assert groups(filePath="shop/cart.py") == {"direct": {"shop/web.py"}, "transitive": {"shop/admin.py"}}
    assert groups(filePath="shop/cart.py", maxHops=1) == {"direct": {"shop/web.py"}}


def test_impact_finds_a_test_that_only_shares_a_setting(project, code):
    app = 'def sign(config):\n    return config["OLD_KEYS"]\n'
    project.commit(
        {"app.py": app, "tests/test_web.py": 'def test_it(app):\n    app.config["OLD_KEYS"] = []\n'}
    )
    assert "tests/test_web.py (also has OLD_KEYS)" in code("impact", "sign").text


def test_diagnostics_of_uncommitted_files_a_file_and_a_symbol(shop, code):
    assert "Nothing to check" in code("diagnostics").text
    shop.write(
        {
            "a.py": "import os\nfrom shop.prices import gone\n\ndef f():\n    return nope + gone\n",
            "b.py": "def (:\n",
        }
    )
    found = [(each["path"], each["line"], each["severity"]) for each in code("diagnostics").data["results"]]
    assert found == [("a.py", 1, "warning"), ("a.py", 2, "error"), ("a.py", 5, "error"), ("b.py", 1, "error")]
    assert [each["line"] for each in code("diagnostics", "f").data["results"]] == [5]
    assert "0 errors, 0 warnings" in code("diagnostics", filePath="shop/__init__.py").text


def test_rename_is_a_dry_run_until_applied_and_the_program_still_runs(shop, code, refusal, monkeypatch):
    assert "return prices.sum_of([2])" in code("rename", "total", newName="sum_of").text
    assert "allow_edits" in refusal("total", "sum_of", dryRun=False)
    assert shop.git("status", "--short") == ""
    monkeypatch.setenv("CF_ALLOW_EDITS", "1")
    done = code("rename", "total", newName="sum_of", dryRun=False)
    assert "0 new errors" in done.text
    assert (shop.root / "shop/web.py").read_text() == SHOP["shop/web.py"].replace(
        "prices.total", "prices.sum_of"
    )
    assert (shop.root / "shop/cart.py").read_text() == SHOP["shop/cart.py"].replace("total", "sum_of")
    program = "from shop import *; from shop.cart import Cart; print(sum_of([2]), Cart().pay())"
    assert subprocess.check_output([sys.executable, "-Bc", program], cwd=shop.root, text=True) == "2 1\n"


def test_renaming_a_method_takes_its_overrides_and_lists_what_it_cannot_resolve(shop, code, refusal, edits):
    assert "shop/web.py:7" in refusal("Cart.pay", "settle", strict=True, dryRun=False)
    done = code("rename", "Gift.pay", newName="settle", dryRun=False)
    assert (shop.root / "shop/cart.py").read_text() == SHOP["shop/cart.py"].replace("pay", "settle")
    assert (shop.root / "other.py").read_text() == SHOP["other.py"]
    assert "may instead mean Bill.pay (other.py:2)" in done.text
    assert [each["line"] for each in done.data["results"] if each["group"] == "uncertain"] == [7]


def test_rename_refusals(shop, refusal, edits):
    for name in ("2x", "a b", "a.b", "a$", "x; import os"):
        assert "not a valid name" in refusal("total", name)
    assert "reserved" in refusal("total", "class")
    assert "has that name" in refusal("total", "total")
    assert "keep its name" in refusal("Cart.__init__", "setup")
    assert "ambiguous" in refusal("pay", "settle", dryRun=False)
    assert "5 files, more than maxFiles (4)" in refusal("total", "sum_of", maxFiles=4, dryRun=False)
    shop.write(
        {"job.py": "import threading\n\nclass Job(threading.Thread):\n    def run(self):\n        pass\n"}
    )
    assert "outside the repository" in refusal("Job.run", "go", dryRun=False)


def test_collisions_warn_or_refuse_and_diagnostics_follow(shop, code, refusal, edits):
    for symbol, name in (("total", "rounded"), ("rounded", "sum"), ("Gift.pay", "items"), ("total", "items")):
        assert code("rename", symbol, newName=name).data["collisions"], name
    assert not code("rename", "Bill.pay", newName="items").data["collisions"]
    assert "Collision" in refusal("total", "rounded", strict=True, dryRun=False)
    done = code("rename", "total", newName="rounded", dryRun=False)
    assert "Warning, collision" in done.text
    assert "redefinition of unused 'rounded'" in done.text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_rename_keeps_encoding_line_ends_and_secrets(project, code, edits, encoding):
    key = "ghp_" + "a1B2c3D4e5" * 4
    text = "# Größe des Gebäudes, für später geprüft\r\n"
    text += f'def area(): pass\r\nx = ["é", "{key}", area(), f"{{area()}}"]\r\n'
    project.commit({"a.py": text.encode(encoding)})
    assert key not in code("rename", "area", newName="size").text
    code("rename", "area", newName="size", dryRun=False)
    assert (project.root / "a.py").read_bytes() == text.replace("area", "size").encode(encoding)


def test_rename_of_a_parameter_takes_keyword_arguments_along(project, code, edits):
    files = {
        "a.py": "def f(size):\n    return size\n\n\ndef g(size):\n    return f(size=size)\n",
        "b.py": "from a import f\nf(size=1)\ndef h(x): x.f(size=2), x.k(size=3)\n",
    }
    project.commit(files)
    done = code("rename", "f.size", filePath="a.py", newName="n", dryRun=False)
    assert (
        project.root / "a.py"
    ).read_text() == "def f(n):\n    return n\n\n\ndef g(size):\n    return f(n=size)\n"
    assert (project.root / "b.py").read_text() == files["b.py"].replace("size=1", "n=1")
    assert [each["line"] for each in done.data["results"] if each["group"] == "uncertain"] == [3]


def test_fixtures_are_followed_and_duck_typing_is_doubted(project, code):
    project.commit(
        {
            "box.py": "class Box:\n    def shut(self): pass\nclass Door:\n    def shut(self): pass\n"
            "def leave(thing):\n    thing.shut()\nleave(Door())\n",
            "kinds.py": "from typing import Protocol\nclass Closable(Protocol):\n    def shut(self): ...\n",
            "tests/conftest.py": "import pytest\nfrom box import Box\n@pytest.fixture\ndef box():\n    yield Box()\n",
            "tests/test_box.py": "def test_one(box):\n    box.shut()\ndef test_two(box):\n    box.shut()\n",
        }
    )
    found = code("rename", "Box.shut", newName="close").data["results"]
    assert [(each["group"], each["path"], each["line"]) for each in found] == [
        ("edit", "box.py", 2),
        ("edit", "tests/test_box.py", 2),
        ("edit", "tests/test_box.py", 4),
        ("uncertain", "kinds.py", 3),
        ("uncertain", "box.py", 6),
    ]


def test_rename_points_out_strings_and_bases_that_it_cannot_see_into(project, code):
    text = 'import absent\nclass Job(absent.Task):\n    def run(self): pass  # a run\ngetattr(Job(), "run")\n'
    project.commit({"job.py": text, "README.md": "We run it.\nSee `Job.run`.\n"})
    found = code("rename", "Job.run", newName="go")
    mentions = [(each["path"], each["line"]) for each in found.data["results"] if each["group"] == "mention"]
    assert mentions == [("job.py", 4), ("README.md", 2)]
    assert "may override a member of Task" in found.text


def test_rename_reaches_more_files_than_jedi_itself_searches(project, code, edits):
    users = {f"use{n}.py": "from base import ping\nping()\n" for n in range(40)}
    project.commit({"base.py": "def ping():\n    pass\n"} | users)
    assert len(code("rename", "ping", newName="pong", dryRun=False).data["files"]) == 41
    assert project.git("grep", "ping", check=False) == ""


def test_rename_refuses_while_a_file_with_the_name_is_not_indexed(project, code, refusal, edits, monkeypatch):
    monkeypatch.setenv("CF_MAX_FILE_BYTES", "200")
    project.commit(
        {"base.py": "def ping():\n    pass\n", "big.py": "from base import ping\n" + "ping()\n" * 50}
    )
    assert "big.py" in code("references", "ping").text
    assert "big.py" in refusal("ping", "pong", dryRun=False, strict=True)


def test_no_file_of_the_repository_is_run(project, code, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    names = ("gi", "jedi", "parso", "json", "sitecustomize", "conftest", "setup", "numpy", "pyflakes")
    files = {f"{name}.py": f"{trap}def thing(): pass\n" for name in names}
    files |= {
        "main.py": "".join(f"import {name}\n{name}.thing()\n" for name in (*names, "native")),
        f"native{importlib.machinery.EXTENSION_SUFFIXES[0]}": b"\x7fELF\0",
        ".jedi/project.json": '[1, {"path": ".", "environment_path": "./.venv", "load_unsafe_extensions": true}]',
        ".venv/bin/python": f"#!/bin/sh\ntouch {tmp_path / 'ran'}\n",
        ".venv/lib/python3.11/site-packages/trap.pth": f"import os; {trap}",
    }
    project.commit(files)
    (project.root / ".venv/bin/python").chmod(0o755)
    assert "resolved by jedi" in code("rename", "gi.thing", newName="other").text
    code("diagnostics", filePath="main.py")
    assert not (tmp_path / "ran").exists()


def test_nothing_outside_the_repository_is_read(project, places, code, tmp_path):
    """Were the outside module read, its return type would make the calls certain."""
    (tmp_path / "outside.py").write_text("from box import Box\n\ndef make():\n    return Box()\n")
    (project.root / "linked.py").symlink_to(tmp_path / "outside.py")
    project.commit(
        {
            "box.py": "class Box:\n    def shut(self):\n        pass\n",
            "door.py": "class Door:\n    def shut(self):\n        pass\n",
            "inside.py": (tmp_path / "outside.py").read_text(),
            "a.py": "import linked, inside\nlinked.make().shut()\ninside.make().shut()\n",
            "b.py": f"import sys\nsys.path.insert(0, {str(tmp_path)!r})\nimport outside\noutside.make().shut()\n",
        }
    )
    assert places("callers", "Box.shut") == ["a.py:2?", "a.py:3", "b.py:4?"]
    renamed = code("rename", "Box.shut", newName="seal").text
    assert "inside.make().seal()" in renamed
    assert "linked.make().seal()" not in renamed
    assert "outside.make().seal()" not in renamed


def test_the_command_gives_results_as_json(shop):
    found = shop.cf_json("code", "definition", "rounded")
    assert [(each["path"], each["line"]) for each in found["results"]] == [("shop/prices.py", 6)]
    assert shop.cf("code", "callers", "total", "--apply").returncode == 2


def test_a_rename_lists_comments_that_name_an_overridden_method_or_its_usual_receiver(project):
    project.commit(
        {
            "a.py": "class Base:\n    def open_session(self): ...\n\n    def valid(self): ...\n\n\n"
            "class Own(Base):\n    def open_session(self): ...\n",
            "b.py": "from a import Base\n\n# A custom open_session may do more.\nreq = Base()\nreq.valid()\n"
            "# Call req.valid() first.\n# Any text is valid here.\n",
        }
    )

    def mentions(symbol):
        results = project.ask("smart_code", action="rename", symbol=symbol, newName="other").data["results"]
        return [(each["path"], each["line"]) for each in results if each["group"] == "mention"]

    assert mentions("Base.open_session") == [("b.py", 3)]
    assert mentions("Base.valid") == [("b.py", 6)]


def test_callers_says_where_a_function_is_passed_on_without_a_call(project, code, places):
    project.commit(
        {
            "a.py": "def loose(): ...\n\n\ndef strict(): ...\n",
            "b.py": "from a import (\n    loose,\n    strict,\n)\n\nget_path = loose\nloose()\nstrict()\n",
        }
    )
    assert places("callers", "loose") == ["b.py:7"]
    assert "without a call, as a callback is: b.py:6;" in code("callers", "loose").text
    assert "without a call" not in code("callers", "strict").text
