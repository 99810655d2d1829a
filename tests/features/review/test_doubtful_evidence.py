"""Pairs of changes that differ in one detail, which decides whether a finding is certain."""

import json

import pytest

from features.review.cases import Case, Replace
from features.review.test_checks import certain, places, review

_RANDOM = "Zk3vQ9xT2mLp" + "8RwY5nBc7HsJ4dGa"
_VENDOR_KEY = "ghp_" + "Zk3vQ9xT2mLp8RwY5nBc7HsJ4dGa6eUf1KoX"
_PRIVATE_KEY = "\\n".join(("-----BEGIN " + "PRIVATE KEY-----", _RANDOM * 3, "-----END " + "PRIVATE KEY-----"))
_CONTROLLER = "class OrdersController < ApplicationController\n  def index\n  end\n\n  def show\n  end\nend\n"
_CATALOG = json.dumps({"cart": {"empty_title": "Empty", "view": "View", "sort:asc": "Up"}}, indent=1)


def removed_action(route, found=(), others=None):
    path = "app/controllers/orders_controller.rb"
    before = {path: _CONTROLLER, "config/routes.rb": f"Rails.application.routes.draw do\n  {route}\nend\n"}
    return Case(before | (others or {}), {path: Replace("\n  def show\n  end\n", "")}, found)


def new_text(call, found=()):
    return Case({"locales/en.json": _CATALOG}, {"cart.js": f"show({call});\n"}, found)


def removed_key(use, found=()):
    before = {"locales/en.json": _CATALOG, "cart.js": f"{use};\n"}
    return Case(before, {"locales/en.json": Replace('  "view": "View",\n', "")}, found)


def moved_settings(new_path, found=()):
    settings = "port: 80\nhost: shop\n"
    before = {"etc/shop.yml": settings, "README.md": "Edit `etc/shop.yml`.\n"}
    return Case(before, {"etc/shop.yml": None, new_path: settings}, found)


def removed_helper(path, text, found=()):
    module = "import { h } from 'ui';\n\nfunction CartRow() {}\nconst CART_SIZE = 3;\nexport const A = h;\n"
    return Case({"src/list.js": module, path: text}, {"src/list.js": "export const A = 1;\n"}, found)


def removed_from_a_hook(returned, found=()):
    hook = "export function useCart() {{\n{}  const size = 0;\n  return {{ {} }};\n}}\n"
    page = "import { useCart } from './cart';\nconst cart = useCart();\ncart.emptyCart();\n"
    before = {"cart.ts": hook.format("  function emptyCart() {}\n", returned), "page.ts": page}
    return Case(before, {"cart.ts": hook.format("", "size")}, found)


def route_with(new_path, found=()):
    server = "import express from 'express';\n\nconst app = express();\napp.get('/events', list);\n"
    before = {"server.ts": server, "README.md": "Open http://localhost:3000/events\n"}
    return Case(before, {"server.ts": Replace("/events", new_path)}, found)


def removed_variable(step, found=()):
    before = {
        "notify.js": "send(process.env.CHAT_HOOK);\n",
        ".github/workflows/ci.yml": f"steps:\n  - run: {step}\n    env:\n      CHAT_HOOK: none\n",
    }
    return Case(before, {"notify.js": "send();\n"}, found)


def redeclared(new_line, found=()):
    return Case(
        {"a.rs": "const RATE: u8 = 1;\n\nfn run() -> u8 {\n    RATE\n}\n"},
        {"a.rs": Replace("const RATE: u8 = 1;", new_line)},
        found,
    )


def copied_step(new_step, found=()):
    body = """(order, store):
    rows = store.rows_of(order.number)
    total = sum(row.amount for row in rows)
    store.book_charge(order.number, total)
    return store.receipt_for(order.number)
"""
    before = {"charge.py": f"def charge{body}", "refund.py": f"def refund{body}"}
    return Case(before, {"refund.py": Replace("book_charge(order.number, total)", new_step)}, found)


def new_secret(path, text, found=()):
    return Case({"a.py": "A = 1\n"}, {path: text}, found)


CASES = {
    "conflict markers in a test's string": Case(
        {"merge.py": "LIMIT = 1\n"},
        {"tests/test_merge.py": 'SAMPLE = """\n<<<<<<< HEAD\n=======\n>>>>>>> other\n"""\n'},
    ),
    "a constant that a macro now declares": redeclared("settings! { RATE = 1 }"),
    "a constant that is gone": redeclared("settings! { SIZE = 1 }", ["a.rs:4"]),
    "a method that became a local variable": Case(
        {
            "cart.py": "class Cart:\n    def net_total(self):\n        return 1\n",
            "pay.py": "from cart import Cart\n\nCart().net_total()\n",
        },
        {
            "cart.py": "class Cart:\n    def pay(self, rate):\n        net_total = 2 * rate\n        return net_total\n"
        },
        ["pay.py:3"],
    ),
    "a variable that a workflow only sets": removed_variable(
        "node notify.js", [".github/workflows/ci.yml:4"]
    ),
    "one that its own command reads": removed_variable("curl $CHAT_HOOK"),
    "a fix that a copy lacks": copied_step("book_charge(order.number, round(total, 2))", ["charge.py:4"]),
    "an edit that names its own copy": copied_step("book_refund(order.number, total)"),
    "an import of a type by a wildcard": Case(
        {
            "lint.config.js": "export default {};\n",
            "a.ts": 'let w: typeof import("*?worker");\nnew w.default();\n',
        },
        {"lint.config.js": "module.exports = {};\n"},
    ),
    "a route to a removed action": removed_action('get "receipt", to: "orders#show"', ["config/routes.rb:2"]),
    "a resource that lists it": removed_action("resources :orders, only: [:show]", ["config/routes.rb:2"]),
    "a resource that lists no action": removed_action("resources :orders"),
    "a route to another controller": removed_action('get "receipt", to: "carts#show"'),
    "an action that has a template": removed_action(
        'get "receipt", to: "orders#show"', others={"app/views/orders/show.html.erb": "<p></p>\n"}
    ),
    "a Laravel route to a removed action": Case(
        {
            "app/CartController.php": "<?php\nclass CartController {\n    public function show() {}\n}\n",
            "app/UserController.php": "<?php\nclass UserController {\n    public function show() {}\n}\n",
            "routes/web.php": "<?php\nRoute::get('/cart', [CartController::class, 'show']);\n",
        },
        {"app/CartController.php": Replace("    public function show() {}\n", "")},
        ["routes/web.php:2"],
    ),
    "a key with its context": new_text("t('cart.empty', { context: 'title' })"),
    "a key with an unknown context": new_text("t('cart.empty', { context: 'body' })", ["cart.js:1"]),
    "a key with a colon in it": new_text("t('cart.sort:asc')"),
    "a package's key": new_text("trans('billing::plan.name')"),
    "a key that Rails brings along": new_text("t('date.month_names')"),
    "a removed key with a namespace": removed_key("t('shop:cart.view')", ["cart.js:1"]),
    "a route's name that ends like the key": removed_key("routeIs('api:client:cart.view')"),
    "a file that moved": moved_settings("etc/store.yml", ["README.md:1"]),
    "a file that became a template": moved_settings("etc/shop.yml.example"),
    "a private function in a comment": removed_helper("src/b.js", "// See CartRow.\n", ["src/b.js:1"]),
    "its namesake in a test's title": removed_helper("b.test.js", "it('shows a CartRow', () => {});\n"),
    "a constant's namesake among settings": removed_helper("compose.yml", "# CART_SIZE=3\nport: 1\n"),
    "a function that a hook handed out": removed_from_a_hook("emptyCart, size", ["page.ts:3"]),
    "one that the hook kept to itself": removed_from_a_hook("size"),
    "one that now comes from another hook": removed_from_a_hook("emptyCart, size")._replace(
        after={"cart.ts": Replace("function emptyCart() {}", "const { emptyCart } = useStore();")}, places=()
    ),
    "a function that a component exposed": Case(
        {
            "Form.vue": "<script setup>\nfunction applyGiftNote() {}\ndefineExpose({ applyGiftNote });\n</script>\n",
            "Page.vue": "<script setup>\nconst form = ref();\nform.value?.applyGiftNote();\n</script>\n",
        },
        {"Form.vue": "<script setup>\nconst size = 1;\n</script>\n"},
        ["Page.vue:3"],
    ),
    "a mock of a deleted module": Case(
        {"src/cart.ts": "export const A = 1;\n", "src/a.test.ts": "vi.mock('./cart');\nvi.mock('cart');\n"},
        {"src/cart.ts": None},
        ["src/a.test.ts:1"],
    ),
    "a mock of a removed function": Case(
        {
            "cart.ts": "export function fetchCartTotal() {}\nexport const A = 1;\n",
            "a.test.ts": "vi.mock('./cart', () => ({\n  fetchCartTotal: vi.fn(),\n}));\n",
        },
        {"cart.ts": "export const A = 1;\n"},
        ["a.test.ts:2"],
    ),
    "a helper in a Haml template": Case(
        {
            "app/helpers/cart_helper.rb": "module CartHelper\n  def cart_badge\n  end\nend\n",
            "app/views/carts/show.html.haml": "%p= cart_badge\n",
        },
        {"app/helpers/cart_helper.rb": "module CartHelper\nend\n"},
        ["app/views/carts/show.html.haml:1"],
    ),
    "an alias from the folder of the extending config": Case(
        {
            "base.json": '{"compilerOptions": {"baseUrl": "${configDir}"}}',
            "app/tsconfig.json": '{"extends": "../base.json", "compilerOptions": {"paths": {"@shop/*": ["./code/*"]}}}',
            "app/code/cart.ts": "export type Row = 1;\nexport const A = 1;\n",
            "app/code/page.ts": "import type { Row } from '@shop/cart';\n",
        },
        {"app/code/cart.ts": "export const A = 1;\n"},
        ["app/code/page.ts:1"],
    ),
    "a default export": Case(
        {
            "lint.config.js": "export default () => 1;\n",
            "a.js": "import('b').then((c) => new c.default());\n",
        },
        {"lint.config.js": None},
    ),
    "a function that became a global": Case(
        {"a.js": "function showCart() {}\n", "b.js": "showCart();\n"},
        {"a.js": "window.showCart = wrap(draw);\n"},
    ),
    "a shell variable that a loop now sets": Case(
        {"a.sh": "TARGET=x86\nbuild $TARGET\n"}, {"a.sh": "for TARGET in x86 arm; do\nbuild $TARGET\ndone\n"}
    ),
    "a variable that gained a Flow type": Case(
        {"a.jsx": "// @flow\nfunction f() {\n  const rows = [];\n  rows.push(1);\n}\n"},
        {"a.jsx": Replace("rows =", "rows: Array<{ id: number }> =")},
    ),
    "a class's method of the same name in PHP": Case(
        {"a.php": "<?php\nfunction beforeLast() {}\n", "b.php": "<?php\nStr::beforeLast('a');\n"},
        {"a.php": "<?php\n"},
    ),
    "code in a block comment": removed_helper("src/b.js", "/*\ndraw(\n  CartRow,\n);\n*/\n"),
    "a route that gained an optional part": route_with("/events/:id?"),
    "a route that gained a required part": route_with("/events/:id", ["README.md:1"]),
    "a route in a form that cf does not read": route_with("/events")._replace(
        after={"server.ts": Replace("app.get(", "limited(app)['get'](")}
    ),
    "a route that is commented out": route_with("/events", ["README.md:1"])._replace(
        after={"server.ts": Replace("app.get(", "// app.get(")}
    ),
    "an import that moved into a macro": Case(
        {"a.rs": "use net::Socket;\n\nfn f() {\n    when! {\n        Socket::open();\n    }\n}\n"},
        {"a.rs": "fn f() {\n    when! {\n        use net::Socket;\n        Socket::open();\n    }\n}\n"},
    ),
    "a variant that is named like the language's own": Case(
        {"a.rs": "enum Mode {\n    Fast,\n    None,\n}\n\nfn f() -> Option<u8> {\n    None\n}\n"},
        {"a.rs": Replace("    None,\n", "")},
    ),
    "a package that became a module": Case(
        {"shop/cart/__init__.py": "TOTAL = 1\n", "shop/web.py": "from shop.cart import TOTAL\n"},
        {"shop/cart/__init__.py": None, "shop/cart.py": "TOTAL = 1\n"},
    ),
    "a guide to upgrading": removed_helper("docs/upgrading.md", "Take `CartRow` out of your pages.\n"),
    "another guide": removed_helper("docs/pages.md", "Put `CartRow` into your pages.\n", ["docs/pages.md:1"]),
    "a data file of the same name": removed_helper("src/b.js", "// See CartRow.json.\n"),
    "a type that is now inferred": Case(
        {
            "a.ts": "export interface Cart {\n  giftNote: string;\n}\n",
            "b.ts": "import { Cart } from './a';\nexport const note = (cart: Cart) => cart.giftNote;\n",
        },
        {"a.ts": "export type Cart = Infer<typeof schema>;\n"},
    ),
    "a private interface of another package": Case(
        {
            "go.mod": "module shop\n",
            "air/a.go": "package air\n\ntype reply interface {\n\tStatusCode() int\n}\n",
            "sea/a.go": "package sea\n\ntype base struct{}\n\nfunc (b base) StatusCode() int { return 1 }\n",
        },
        {"air/a.go": Replace("StatusCode", "StatusCodes")},
    ),
    "a private key in source": new_secret("a.rs", f'const KEY: &str = "{_PRIVATE_KEY}";\n', ["a.rs:1"]),
    "a private key in a module of tests": new_secret(
        "a.rs", f'mod login_tests {{\n    const KEY: &str = "{_PRIVATE_KEY}";\n}}\n'
    ),
    "a private key that is commented out": new_secret("a.yml", f'# key: "{_PRIVATE_KEY}"\n'),
    "a secret in source": new_secret("b.py", f"API_TOKEN = '{_RANDOM}'\n", ["b.py:1"]),
    "a random value that is only called a key": new_secret("b.js", f"const ids = {{ auth: '{_RANDOM}' }};\n"),
    "the key for a site's search": new_secret(
        "site.js", f"const algolia = {{\n  apiKey: '{_RANDOM}',\n}};\n"
    ),
    "a secret that is called public": new_secret("b.py", f"# This is public.\nAPI_TOKEN = '{_RANDOM}'\n"),
    "a secret for a public service": new_secret(
        "b.py", f"# The public API.\nAPI_TOKEN = '{_RANDOM}'\n", ["b.py:2"]
    ),
    "a secret in code about docs": new_secret("app/docs.py", f"API_TOKEN = '{_RANDOM}'\n", ["app/docs.py:1"]),
    "a private key for CI": new_secret("ci/deploy.yml", f'key: "{_PRIVATE_KEY}"\n', ["ci/deploy.yml:1"]),
    "a secret in seed data": new_secret("db/seeds.py", f"API_TOKEN = '{_RANDOM}'\n"),
    "a vendor's key in seed data": new_secret("db/seeds.py", f"T = '{_VENDOR_KEY}'\n", ["db/seeds.py:1"]),
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_only_strong_evidence_is_certain(project, case):
    outcome = review(project, case.before, case.changed_files())
    assert [place for finding in certain(outcome) for place in places(finding)] == list(case.places)


def test_a_secret_that_may_be_a_sample_is_still_a_hint(project):
    case = CASES["a secret in seed data"]
    outcome = review(project, case.before, case.after)
    assert [finding["kind"] for finding in outcome.data["findings"]] == ["possible secret"]
    assert _RANDOM not in str(outcome)


@pytest.mark.parametrize(
    ("neighbour", "is_certain"), [("messagingSenderId", False), ("firebaseRegion", True)]
)
def test_a_key_of_google_is_public_only_in_the_settings_of_firebase(project, neighbour, is_certain):
    key = "AIza" + (_RANDOM * 2)[:35]
    options = f"export const options = {{\n  apiKey: '{key}',\n  {neighbour}: '1',\n}};\n"
    (finding,) = review(project, {"README.md": "Hello\n"}, {"options.ts": options}).data["findings"]
    assert (finding["kind"], finding["certain"]) == ("possible secret", is_certain)


def test_a_new_key_is_said_to_be_unchecked_if_the_english_catalog_is_not_read(project):
    page = "show(t('cart.title'));\n"
    catalog = '// Code generated by a tool. DO NOT EDIT.\nexport default { "cart.title": "Cart" };\n'
    project.commit({"locales/en.js": catalog, "cart.js": page})
    project.write({"cart.js": f"{page}show(t('cart.full'));\n"})
    outcome = project.ask("smart_review")
    assert certain(outcome) == []
    assert outcome.data["unfinished"] == [
        "New translation keys were not checked, as locales/en.js is not indexed."
    ]


def test_deleted_files_that_one_list_names_are_one_finding(project):
    before = {
        "src/air.rb": "AIR = 1\n",
        "src/sea.rb": "SEA = 2\n",
        "lint.yml": "- src/air.rb\n- src/sea.rb\n",
    }
    project.commit({"src/land.rb": "LAND = 3\n"})
    (finding,) = certain(review(project, before, {"src/air.rb": None, "src/sea.rb": None}))
    assert places(finding) == ["lint.yml:1", "lint.yml:2"]
    assert "`src/sea.rb`" in finding["message"]


@pytest.mark.parametrize(
    ("status", "named", "is_certain"), [("Accepted", 1, True), ("Proposed", 1, False), ("Accepted", 6, False)]
)
def test_a_record_that_is_proposed_or_names_much_code_gives_a_hint(project, status, named, is_certain):
    code = "".join(f"def rate_of_zone_{zone}():\n    return {zone} + 10\n\n\n" for zone in range(6))
    names = ", ".join(f"`rate_of_zone_{zone}`" for zone in range(named))
    record = f"# 1. Flat rates\n\n## Status\n\n{status}\n\n## Context\n\nCosts.\n\n## Decision\n\n{names} in `rates.py` stay flat.\n"
    before = {"rates.py": code, "docs/adr/0001-flat-rates.md": record}
    outcome = review(project, before, {"rates.py": code.replace("0 + 10", "weight()")})
    changed = [finding for finding in outcome.data["findings"] if finding["kind"] == "decision changed"]
    assert [finding["certain"] for finding in changed] == [is_certain]
    assert f'Flat rates": "{names} in `rates.py` stay flat."' in changed[0]["message"]


@pytest.mark.parametrize(("old", "is_certain"), [("step_3(", False), ("redirect(", True)])
def test_a_small_edit_of_a_long_function_breaks_a_record_only_where_the_record_speaks(
    project, old, is_certain
):
    steps = "".join(f"    step_{number}(request)\n" for number in range(20))
    code = f"def show_page(request):\n{steps}    return redirect(request)\n"
    record = "# 1. Redirect\n\n## Status\n\nAccepted\n\n## Context\n\nLinks.\n\n## Decision\n\n"
    record += "`show_page` always ends in a `redirect`.\n"
    before = {"views.py": code, "docs/adr/0001-redirect.md": record}
    findings = review(project, before, {"views.py": code.replace(old, "render(")}).data["findings"]
    assert [finding["certain"] for finding in findings if finding["kind"] == "decision changed"] == [
        is_certain
    ]


@pytest.mark.parametrize(("is_kept_in_a_helper", "is_certain"), [(True, False), (False, True)])
def test_a_record_is_broken_by_a_word_that_goes_and_not_by_one_that_moves(
    project, is_kept_in_a_helper, is_certain
):
    steps = "".join(f"    step_{number}(secret)\n" for number in range(10))
    body = f"{steps}    return bcrypt(secret)\n"
    record = "# 1. Hashes\n\n## Status\n\nAccepted\n\n## Decision\n\n`hash_secret` uses bcrypt.\n"
    before = {"hashes.py": f"def hash_secret(secret):\n{body}", "docs/adr/0001-hashes.md": record}
    helper = f"\n\ndef digest(secret):\n{body}" * is_kept_in_a_helper
    after = {
        "hashes.py": f"def hash_secret(secret):\n    return digest(secret)\n{helper}".replace(
            "step_", "stage_"
        )
    }
    findings = review(project, before, after).data["findings"]
    assert [finding["certain"] for finding in findings if finding["kind"] == "decision changed"] == [
        is_certain
    ]


def test_a_record_is_not_broken_by_a_fixture_a_lock_file_or_one_entry_of_a_list(project):
    record = "# 1. Use uv\n\n## Status\n\nAccepted\n\n## Context\n\nSlow.\n\n## Decision\n\n"
    record += (
        "Drop `virtualenv` and `lockfileVersion`, and keep `project.dependencies` in `pyproject.toml`.\n"
    )
    before = {
        "docs/adr/0001-use-uv.md": record,
        "pyproject.toml": '[project]\ndependencies = [\n  "django",\n  "faker",\n]\n',
        "tests/event.json": '{"modules": {\n"virtualenv": "20"\n}}\n',
        "package-lock.json": '{\n"lockfileVersion": 2\n}\n',
    }
    after = {
        "pyproject.toml": '[project]\ndependencies = [\n  "django",\n]\n',
        "tests/event.json": '{"modules": {\n"virtualenv": "21"\n}}\n',
        "package-lock.json": '{\n"lockfileVersion": 3\n}\n',
    }
    findings = review(project, before, after).data["findings"]
    changed = [finding for finding in findings if finding["kind"] == "decision changed"]
    assert [(finding["certain"], len(finding["places"])) for finding in changed] == [(False, 1)]


def test_a_value_from_env_is_a_leak_in_a_module_of_fixtures(project):
    project.commit({".gitignore": ".env\n", "shop/fixtures.py": "PAYMENT = {}\n"})
    value = "q7Xv2LmZ9pRt4KwB8nYc"
    project.write({".env": f"PAYMENT_SECRET={value}\n"})
    outcome = review(
        project, {"README.md": "Shop\n"}, {"shop/fixtures.py": f'PAYMENT = {{"secret": "{value}"}}\n'}
    )
    assert [finding["kind"] for finding in outcome.data["findings"] if finding["certain"]] == [
        "possible secret"
    ]


def test_a_source_file_with_a_nul_byte_may_define_and_use_a_name(project):
    helper = "export function joinKeys(a, b) {\n  return a + 'SEPARATOR' + b;\n}\n"
    before = {
        "package.json": '{"private": true}',
        "src/keys.ts": helper + "export function splitKeys(key) {}\nexport const first = splitKeys('a');\n",
        "src/cache.ts": "import { splitKeys } from './keys';\nsplitKeys('a\0b');\n",
        "README.md": "Keys come from `joinKeys`.\n",
    }
    after = {
        "src/keys.ts": "export function splitKeys(key) {}\n",
        "src/join.ts": helper.replace("SEPARATOR", "\0"),
    }
    assert review(project, before, after).data["concerns"] == 0


def test_a_bundle_is_not_compared_though_most_of_its_lines_are_short(project):
    licences = "/* MIT */\n" * 2_000

    def bundle(prefix):
        return licences + "".join(f"function {prefix}{number}(){{return 1}}" for number in range(1_000))

    before = {
        "static/viewer.js": bundle("a"),
        "static/logo.js": f"{licences}const logo = '{'A' * 20_000}';\n",
    }
    after = {"static/viewer.js": bundle("b"), "static/logo.js": f"{licences}const mark = 1;\n"}
    project.commit(before)
    project.write(after)
    text = project.ask("smart_review").text
    assert "static/viewer.js (generated, not compared)" in text
    assert "static/logo.js +1 -1" in text
