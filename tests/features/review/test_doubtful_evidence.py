"""Pairs of changes that differ in one detail, which decides whether a finding is certain."""

import json

import pytest

from features.review.cases import Case, Replace
from features.review.test_checks import certain, places, review

_RANDOM = "Zk3vQ9xT2mLp" + "8RwY5nBc7HsJ4dGa"
_VENDOR_KEY = "ghp_" + "Zk3vQ9xT2mLp8RwY5nBc7HsJ4dGa6eUf1KoX"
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


def new_secret(path, text, found=()):
    return Case({"a.py": "A = 1\n"}, {path: text}, found)


CASES = {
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
    "a secret in source": new_secret("b.py", f"API_TOKEN = '{_RANDOM}'\n", ["b.py:1"]),
    "a secret that is called public": new_secret("b.py", f"# This is public.\nAPI_TOKEN = '{_RANDOM}'\n"),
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
