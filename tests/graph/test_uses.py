"""Who uses a definition, in each language and through each kind of file."""

import json
import random
import unicodedata

import pytest

from cadre.graph import imports as graph
from cadre.graph import uses
from cadre.graph.symbols import Symbol, find_one

FILES = {
    "shop/__init__.py": "from shop.prices import total\n",
    "shop/prices.py": "def total(items):\n    return rounded(sum(items))\n\n\ndef rounded(value):\n    return value\n",
    "shop/cart.py": (
        "from shop import total\n\n\nclass Cart:\n    def __init__(self):\n        self.items = []\n\n"
        "    def pay(self):\n        return total(self.items)\n\n    def close(self):\n        self.pay()\n"
    ),
    "shop/web.py": "from shop.cart import Cart\n\n\ndef checkout(order):\n    Cart()\n    order.close()\n",
    "report.py": "def total():\n    pass\n\n\ndef show():\n    total()  # total\n",
}
GREET = "export function greet(name: string) {\n  return name;\n}\n"
VUE = '<script setup>\nimport { greet } from "./greet";\n</script>\n<template>\n  <p>{{ greet("a") }}</p>\n</template>\n'
NOTEBOOK = json.dumps(
    {"cells": [{"cell_type": "code", "source": ["from price import price\n", "price(2)"]}]}, indent=1
)
CASES = {
    "a re-export, and not a namesake": (FILES, "prices.total", ["shop/cart.py:9"]),
    "a constructor": (FILES, "Cart.__init__", ["shop/web.py:5"]),
    "an unknown receiver": (FILES, "Cart.close", ["shop/web.py:6?"]),
    "an alias": (
        {"price.py": "def price(a):\n    pass\n", "use.py": "from price import price as cost\n\ncost(1)\n"},
        "price.price",
        ["use.py:3"],
    ),
    "a method that is handed on under its name": (
        {
            "a.ts": "export class Menu {\n  renderAction(name: string) {}\n}\n",
            "b.ts": 'import { Menu } from "./a";\nexport function bar(renderAction: Menu["renderAction"]) {\n'
            '  renderAction("undo");\n}\n',
        },
        "Menu.renderAction",
        ["b.ts:3?"],
    ),
    "a property's type": (
        {
            "a.py": "class Store:\n    def get(self):\n        pass\n\n\nclass Other:\n    def get(self):\n        pass\n",
            "b.py": "from a import Store\n\n\nclass View:\n    @property\n    def store(self) -> Store:\n"
            "        pass\n\n    def show(self):\n        self.store.get()\n",
        },
        "Store.get",
        ["b.py:10"],
    ),
    "a notebook": (
        {"price.py": "def price(a):\n    pass\n", "a.ipynb": NOTEBOOK},
        "price.price",
        ["a.ipynb:7"],
    ),
    "a Vue template": ({"greet.ts": GREET, "A.vue": VUE}, "greet", ["A.vue:5"]),
    "Svelte markup": (
        {
            "greet.ts": GREET,
            "B.svelte": '<script>\nimport { greet as hi } from "./greet";\n</script>\n<p>{hi("a")}</p>\n',
        },
        "greet",
        ["B.svelte:4"],
    ),
    "a bundler's alias": (
        {
            "vite.config.js": 'export default { resolve: { alias: { "@": path.resolve(__dirname, "src") } } };\n',
            "src/greet.ts": GREET,
            "src/a/use.ts": 'import { greet as hi } from "@/greet";\nhi("a");\n',
        },
        "greet",
        ["src/a/use.ts:2"],
    ),
    "a package under another name": (
        {
            "packages/ui/package.json": '{"name": "@o/ui", "types": "dist/index.d.ts"}',
            "packages/ui/src/index.ts": GREET,
            "app/package.json": '{"dependencies": {"kit": "npm:@o/ui@1"}}',
            "app/use.ts": 'import { greet } from "kit";\ngreet("a");\n',
        },
        "greet",
        ["app/use.ts:2"],
    ),
    "the parent of an inline module": (
        {
            "src/lib.rs": "mod a;\nfn total() {}\n",
            "src/a.rs": "fn total() {}\nmod tests {\n    fn adds() {\n        super::total();\n    }\n}\n",
        },
        "a.total",
        ["src/a.rs:4"],
    ),
    "an ERB helper": (
        {
            "app/helpers/cart_helper.rb": "module CartHelper\n  def cart_badge(n)\n  end\nend\n",
            "app/views/carts/show.html.erb": "<p>cart_badge</p>\n<%= cart_badge(2) %>\n",
        },
        "cart_badge",
        ["app/views/carts/show.html.erb:2"],
    ),
    "Ruby without brackets": (
        {
            "a.rb": "class A\n  before_action :subtotal\n  def subtotal\n  end\n\n  def total\n    subtotal + 1\n  end\nend\n"
        },
        "A.subtotal",
        ["a.rb:2", "a.rb:7"],
    ),
    "a new Ruby object": (
        {
            "a.rb": "module Visits\n  class Suggest\n    def call\n    end\n  end\nend\n",
            "b.rb": "class Other\n  def call\n    Visits::Suggest.new(1).call\n  end\nend\n",
        },
        "Suggest.call",
        ["b.rb:3"],
    ),
    "a Go receiver": (
        {
            "s.go": "package p\n\ntype S struct{}\n\nfunc (s *S) Get() int { return 1 }\n\nfunc (s *S) Use() int { return s.Get() }\n",
            "t.go": "package p\n\ntype T struct{}\n\nfunc (t *T) Get() int { return 2 }\n\nfunc (t *T) Use() int { return t.Get() }\n",
        },
        "S.Get",
        ["s.go:7"],
    ),
    "a promoted PHP property": (
        {
            "Repo.php": "<?php\nclass Repo {\n    public function update() {}\n}\n",
            "Page.php": "<?php\nclass Page {\n    public function __construct(\n        protected Repo $repo,\n    ) {}\n"
            "    public function update() {\n        $this->repo->update();\n    }\n}\n",
        },
        "Repo.update",
        ["Page.php:7"],
    ),
}

ROUND = "export function roundCents(n) {\n  return n;\n}\n"
TAKES = 'import { roundCents } from "./money";\n'
PYTHON = {"money.py": "def round_cents(n):\n    return n\n"}
TAGGED = "export class {} {{\n  setTag() {{}}\n}}\n"


def python_caller(body, line):
    return (
        PYTHON | {"a.py": f"from money import round_cents\n\n\ndef show(d):\n{body}\n"},
        "round_cents",
        [f"a.py:{line}"],
    )


def script_caller(body, line, name="a.tsx"):
    return {"money.ts": ROUND, name: TAKES + body}, "money.roundCents", [f"{name}:{line}"]


def two_classes(files, name="Cart"):
    """The last file has one call of the wanted method on its last line but one, and a call of a namesake before."""
    path, text = list(files.items())[-1]
    return files, f"{name}.total", [f"{path}:{text.rstrip().count(chr(10))}"]


CASES |= {
    "after image/* in JSX": script_caller("const a = <p>Accepts image/* files</p>;\nroundCents(1);\n", 3),
    "after a regular expression": script_caller(
        "const a = b.split(/\\/*$/);\nif (a) /\\/*$/.test(a);\nroundCents(1);\n", 4
    ),
    "after a block's variable": script_caller(
        "function f() {\n  { const roundCents = () => 1; }\n  roundCents(1);\n}\n", 4
    ),
    "not a parameter": script_caller("[].map((roundCents) => roundCents(1));\nroundCents(2);\n", 3),
    "in nested quotes": python_caller('''    return f"{round_cents(d["total"])}"''', 5),
    "after a comprehension": python_caller(
        "    a = [round_cents() for round_cents in d]\n    return round_cents(a)", 6
    ),
    "after a lambda": python_caller(
        "    a = lambda round_cents: round_cents()\n    return round_cents(a)", 6
    ),
    "in a default value": python_caller(
        "    def inner(round_cents=round_cents(1)):\n        round_cents()", 5
    ),
    "in the body of its class": (
        {
            "a.py": "class A:\n    def size():\n        pass\n\n    SIZE = size()\n\n    def other(self):\n        size()\n"
        },
        "A.size",
        ["a.py:5"],
    ),
    "an inner function that is wrapped": (
        {"a.py": "def outer(wrap):\n    def view():\n        pass\n\n    view = wrap(view)\n    view()\n"},
        "outer.view",
        ["a.py:6?"],
    ),
    "a dynamic import": (
        {
            "money.ts": ROUND,
            "a.ts": "async function f() {\n  const { roundCents: r } = await import('./money');\n  r(1);\n}\n",
        },
        "roundCents",
        ["a.ts:3"],
    ),
    "a default export under a name": (
        {
            "lib/money.ts": "function roundCents() {}\nexport default roundCents;\n",
            "lib/index.ts": "export { default as round } from './money';\n",
            "a.ts": "import { round } from './lib';\nround();\n",
        },
        "roundCents",
        ["a.ts:2"],
    ),
    "a module that a star brings": (
        {
            "app/__init__.py": "",
            "app/settings.py": "def tries():\n    pass\n",
            "app/m.py": "from . import settings\n",
            "app/a.py": "from .m import *\n\nsettings.tries()\n",
        },
        "tries",
        ["app/a.py:3"],
    ),
    "a store's action": (
        {
            "store.ts": "export const useBasket = create((set) => ({\n  emptyBasket: () => set({}),\n}));\n",
            "a.tsx": "import { useBasket } from './store';\nfunction A() {\n  const { emptyBasket } = useBasket();\n  emptyBasket();\n}\n",
        },
        "emptyBasket",
        ["a.tsx:4"],
    ),
    "a proxy": (
        {"notes.ts": "export function archiveNote() {}\n", "a.ts": "api.notes.archiveNote();\n"},
        "archiveNote",
        ["a.ts:1?"],
    ),
    "Java": two_classes(
        {
            "Cart.java": "class Cart { Cart() {} int total() { return 1; } }\nclass Bill { int total() { return 2; } }\n",
            "A.java": "class A {\n List<Cart> carts;\n void f(Bill b) { b.total();\n for (Cart c : carts) new Cart().total();\n}}\n",
        }
    ),
    "Kotlin": two_classes(
        {
            "Cart.kt": "class Cart {\n fun total() = 1\n}\nclass Bill {\n fun total() = 2\n}\n",
            "A.kt": "fun f(b: Bill, c: Cart?) {\n b.total()\n c?.total()\n}\n",
        }
    ),
    "C#": two_classes(
        {
            "Cart.cs": "class Cart { public int total() { return 1; } }\nclass Bill { public int total() { return 2; } }\n",
            "A.cs": "class A {\n void F(Bill b) { b.total(); var c = new Cart();\n c?.total();\n}}\n",
        }
    ),
    "Rust, in a macro": two_classes(
        {
            "Cargo.toml": '[package]\nname = "a"\n',
            "src/cart.rs": "pub struct Cart;\nimpl Cart { pub fn total(&self) {} }\npub struct Bill;\nimpl Bill { pub fn total(&self) {} }\n",
            "src/lib.rs": "mod cart;\nuse cart::Cart as C;\nfn f(b: &cart::Bill, c: Box<C>) {\n b.total();\n assert!(c.total());\n}\n",
        }
    ),
    "C++": two_classes(
        {
            "cart.hpp": "class Cart { public: int total(); };\nclass Bill { public: int total(); };\n",
            "a.cpp": "void f(Bill &b, Cart *c) {\n b.total();\n c->total();\n}\n",
        }
    ),
    "Swift": two_classes(
        {
            "Cart.swift": "class Cart {\n func total() {}\n}\nclass Bill {\n func total() {}\n}\n",
            "a.swift": "func f(b: Bill) {\n b.total()\n let c = Cart()\n c.total()\n}\n",
        }
    ),
    "Scala": two_classes(
        {
            "Cart.scala": "class Cart { def total(): Int = 1 }\nclass Bill { def total(): Int = 2 }\n",
            "a.scala": "def f(b: Bill, c: Cart) = {\n b.total()\n c.total()\n}\n",
        }
    ),
    "Dart": two_classes(
        {
            "cart.dart": "class Cart { int total() { return 1; } }\nclass Bill { int total() { return 2; } }\n",
            "a.dart": "void f() {\n Bill b = g(); Cart c = g(); b.total();\n c.total();\n}\n",
        }
    ),
    "Blade": (
        {
            "helpers.php": "<?php\nfunction cart_badge() {}\n",
            "a.blade.php": "<p>cart_badge()</p>\n@if(cart_badge($a))\n@endif\n",
        },
        "cart_badge",
        ["a.blade.php:2"],
    ),
    "a shell function": ({"a.sh": "deploy() {\n  true\n}\n# deploy\ndeploy now\n"}, "deploy", ["a.sh:5"]),
    "a child component": (
        {
            "CartRow.vue": "<template><p/></template>\n",
            "A.vue": '<template>\n  <cart-row :a="{ b: 1, c: 2 }" />\n</template>\n<script setup>\nimport CartRow from "./CartRow.vue";\n</script>\n',
        },
        "CartRow",
        ["A.vue:2"],
    ),
}
CASES |= {
    f"a class that is called {name}": (
        {
            "a.ts": TAGGED.format(f"{name}<T>") + TAGGED.format("Other"),
            "b.ts": f"import {{ {name}, Other }} from './a';\nfunction f(x: {name}<Other>) {{\n  x.setTag();\n}}\n",
        },
        f"{name}.setTag",
        ["b.ts:3"],
    )
    for name in ("Box", "Task", "Result", "Promise")
}


def places(found):
    return [f"{site.path}:{site.line}{'' if site.sure else '?'}" for site in found.sites]


@pytest.mark.parametrize(("files", "symbol", "expected"), CASES.values(), ids=CASES)
def test_callers(project, files, symbol, expected):
    project.commit(files)
    with project.workspace() as workspace:
        assert places(uses.callers(workspace.graph, find_one(workspace, symbol))) == expected


def test_files_beyond_the_limit_are_counted(project):
    users = {f"use{n}.py": "from base import ping\n\ndef use():\n    ping()\n" for n in range(5)}
    project.commit({"base.py": "def ping():\n    pass\n"} | users)
    with project.workspace() as workspace:
        found = uses.callers(workspace.graph, find_one(workspace, "ping"), most_files=3)
    assert (len(found.sites), found.unread) == (2, 3)


def test_many_users_are_no_low_risk(project):
    users = {f"use{n}.rb": "User.new.nick\n" for n in range(12)}
    project.commit({"user.rb": "class User\n  def nick\n  end\nend\n"} | users)
    text = project.call("smart_code", action="impact", symbol="User").text
    assert "12 in 12 files" in text
    assert "Risk: high" in text


def test_a_name_in_a_string_is_not_none_at_low_risk(project):
    project.commit({"a.py": "def on_save():\n    pass\n", "b.py": "HOOKS = ['a.on_save']\n"})
    text = project.call("smart_code", action="impact", symbol="on_save").text
    assert "a string or a setting, in b.py:1" in text
    assert "Risk: low" not in text


@pytest.mark.parametrize(
    ("user", "place"),
    [
        ("export const pages = import.meta.glob('./pages/*.ts');\n", "a.ts\n 1"),
        ("api.notes.archiveNote();\n", "a.ts\n 1"),
        ("const actions = ['archiveNote'];\n", "a.ts:1"),
        ("import { archiveNote } from '~lost/notes';\n", "a.ts\n 1"),
    ],
)
def test_what_is_not_accounted_for_is_named_and_is_no_low_risk(project, user, place):
    project.commit({"pages/notes.ts": "export function archiveNote() {}\n", "a.ts": user})
    text = project.ask("smart_code", action="impact", symbol="archiveNote").text
    assert place in text and "Risk: low" not in text
    assert (
        ": none" not in project.ask("smart_code", action="callers", symbol="archiveNote").text
        or "import {" in user
    )


def test_a_comment_a_local_and_a_namesake_are_accounted_for(project):
    other = "// archiveNote\nfunction archiveNote() {}\narchiveNote();\nconst f = (archiveNote) => archiveNote();\n"
    project.commit({"notes.ts": "export function archiveNote() {}\n", "a.ts": other})
    assert ": none" in project.ask("smart_code", action="callers", symbol="notes.ts::archiveNote").text
    assert "Risk: low" in project.ask("smart_code", action="impact", symbol="notes.ts::archiveNote").text


def test_every_tool_knows_a_call_by_an_alias(project):
    project.commit(CASES["an alias"][0])
    assert "use.py" in project.call("smart_code", action="callers", symbol="price.price").text
    assert "use.py" in project.call("smart_read", filePath="price.py::price", mode="explain").text
    project.write({"price.py": "def price(a, b):\n    pass\n"})
    assert "use.py:3" in project.call("smart_review").text


def test_review_sees_a_template_that_calls_a_removed_helper(project):
    project.commit(CASES["an ERB helper"][0])
    project.write({"app/helpers/cart_helper.rb": "module CartHelper\nend\n"})
    assert "show.html.erb:2" in project.call("smart_review").text


def test_impact_and_affected_name_the_same_tests(project):
    tests = {f"tests/test_{name}.py": f"import shop.{name}\n" for name in ("prices", "cart", "web")}
    project.commit(FILES | tests)
    impact = project.ask("smart_code", action="impact", filePath="shop/prices.py").data["results"]
    affected = project.ask("smart_test", action="affected", files=["shop/prices.py"]).data["tests"]
    assert (
        [each["path"] for each in impact if each["group"] == "tests"]
        == [each["path"] for each in affected]
        != []
    )


NEWER_SYNTAX = {
    "a.h": "QT_BEGIN_NAMESPACE\nclass Later {\npublic:\n  int size();\n};\nQT_END_NAMESPACE\n",
    "guard.kt": "fun a(x: Any) = when (x) {\n  is String if x.isEmpty() -> 1\n  else -> 2\n}\n\nclass Later\n",
    "context.kt": "context(log: Logger)\nfun a() {\n  log.info()\n}\n\nclass Later\n",
    "dollars.kt": 'fun a(): String {\n  return $$"cost: $5 $$n"\n}\n\nclass Later\n',
}


def test_newer_syntax_and_macros_do_not_cost_later_definitions(project):
    project.commit(NEWER_SYNTAX)
    with project.workspace() as workspace:
        assert {path for path, _ in workspace.view.named(["Later"])} == set(NEWER_SYNTAX)


@pytest.mark.parametrize(("saved", "typed"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_a_name_is_found_in_either_unicode_form(project, saved, typed):
    project.commit(
        {"a.py": unicodedata.normalize(saved, "def año_fiscal():\n    pass\n\n\né = año_fiscal()\n")}
    )
    found = project.ask("smart_code", action="callers", symbol=unicodedata.normalize(typed, "año_fiscal"))
    assert [each["line"] for each in found.data["results"]] == [5]


def every_edge(project):
    with project.workspace() as workspace:
        symbols = [
            Symbol(path, each)
            for path in sorted(workspace.view.files)
            for each in workspace.view.definitions(path)
        ]
        return [edge for symbol in symbols for edge in workspace.graph.outgoing(symbol)]


def test_after_any_commits_and_edits_the_graph_equals_a_fresh_one(project):
    chance = random.Random(3)
    versions = FILES | {
        "api.py": "from shop import total\n\n\n@app.get('/orders')\ndef orders():\n    return total([])\n",
        "web.ts": "export function load() {\n  return fetch('/api/orders');\n}\n",
    }
    project.commit(versions)
    for turn in range(6):
        changes = {
            path: "\n" * turn + versions[path] * chance.choice((0, 1, 1))
            for path in chance.sample(sorted(versions), 3)
        }
        (project.commit if chance.random() < 0.5 else project.write)(changes)
        followed = every_edge(project)
    project.call("build_index", incremental=False)
    assert followed == every_edge(project) != []


def test_importers_by_hops_and_routes_in_both_directions(project):
    project.commit(FILES)
    chain = [
        ("shop/web.py", "shop/cart.py"),
        ("shop/cart.py", "shop/__init__.py"),
        ("shop/__init__.py", "shop/prices.py"),
    ]
    with project.workspace() as workspace:
        view = workspace.view
        assert graph.importers(view, ["shop/prices.py"], 2) == {"shop/__init__.py": 1, "shop/cart.py": 2}
        assert graph.route(view, "shop/web.py", "shop/prices.py") == chain
        assert graph.route(view, "shop/prices.py", "shop/web.py") == chain[::-1]
        assert graph.route(view, "shop/web.py", "report.py") is None


@pytest.mark.parametrize(
    ("files", "name"),
    [
        (
            {
                "lib/places.ex": "defmodule Shop.Places do\n  def make_fence(a) do\n    a\n  end\nend\n",
                "lib/form.ex": "defmodule Web.Form do\n  alias Shop.Places\n  def save(p) do\n    Places.make_fence(p)\n  end\nend\n",
            },
            "make_fence",
        ),
        (
            {"a/Text.kt": "fun String.shout() = this\n", "b/form.kt": "fun save() {\n  load().shout()\n}\n"},
            "shout",
        ),
        (
            {
                "m.lua": "local function wrap_it() end\nreturn {wrap_it = wrap_it}\n",
                "form.lua": "function save(m)\n  m.wrap_it()\nend\n",
            },
            "wrap_it",
        ),
    ],
)
def test_a_function_that_is_reached_through_a_module_or_an_object_has_that_caller(project, files, name):
    project.commit(files)
    text = project.ask("smart_code", action="callers", symbol=name).text
    assert "form." in text and ": none" not in text


def test_a_list_of_exports_refers_to_what_was_imported(project):
    project.commit({"money.ts": ROUND, "index.ts": TAKES + "export {\n  roundCents,\n};\n"})
    with project.workspace() as workspace:
        found = uses.references(workspace.graph, find_one(workspace, "roundCents"))
    assert places(found) == ["index.ts:1", "index.ts:3"]


# In each of these, the last lines spell `total` for something of their own.
_TOTAL = {
    "ts": "export function total() {}\n",
    "rs": "pub fn total() {}\n",
    "py": "def total():\n    pass\n",
}
NAMESAKES = {
    "a member of an inline type": ("ts", "function f(a: { total: number; b: { total(): void } }) {}"),
    "a tuple's label": ("ts", "type Row = [total: number];\ntype Other = [total?: number];"),
    "an index signature": ("ts", "type Row = { [total: string]: number };"),
    "a var of an inner block": ("ts", "function f(a) {\n  if (a) { var total = a; }\n  return total;\n}"),
    "a constant inside its own value": ("ts", "function f() {\n  const total = later(() => stop(total));\n}"),
    "a mutable pattern": ("rs", "fn f() {\n    let (mut total, _) = g();\n    h(total);\n}"),
    "a slice pattern": ("rs", "fn f() {\n    let [total] = g();\n    h(total);\n}"),
    "an arm that binds": ("rs", "fn f() {\n    match g() {\n        total => h(total),\n    }\n}"),
    "a lifetime": ("rs", "fn f<'total>(a: &'total str) {}"),
    "a tuple after as": ("py", "def f():\n    with g() as (total, b):\n        return total"),
    "a keyword in a pattern": ("py", "def f(a):\n    match a:\n        case Row(total=1):\n            pass"),
}


@pytest.mark.parametrize(("extension", "code"), NAMESAKES.values(), ids=NAMESAKES)
def test_a_name_that_other_code_declares_is_no_sure_use(project, extension, code):
    project.commit({f"a.{extension}": f"{_TOTAL[extension]}{code}\n"})
    with project.workspace() as workspace:
        function = Symbol(f"a.{extension}", workspace.view.definitions(f"a.{extension}")[0])
        assert [use for use in uses.by_name(workspace.graph, function)[0] if use.site.sure] == []
