"""A rename changes every use that the graph knows, or nothing."""

import json

import pytest

from support import node_package

PRICE = "def price(a):\n    return a\n"
FIXTURE = "import pytest\n\n\n@pytest.fixture\ndef user():\n    return 1\n"
NOTEBOOK = json.dumps(
    {"cells": [{"cell_type": "code", "source": ["from a import price\n", "price(2)"]}]}, indent=1
)
REFUSED = {
    "a notebook": ({"a.py": PRICE, "b.ipynb": NOTEBOOK}, "price", "a.py", "b.ipynb:"),
    "an alias": (
        {"a.py": PRICE, "b.py": "from a import price as cost\n\ncost(1)\n"},
        "cost",
        "b.py",
        "alias",
    ),
    "a fixture": ({"conftest.py": FIXTURE, "test_a.py": FIXTURE}, "user", "conftest.py", "rebind"),
}


@pytest.fixture(autouse=True)
def edits(monkeypatch):
    monkeypatch.setenv("CF_ALLOW_EDITS", "1")


def rename(project, symbol, path):
    return project.call(
        "smart_code", action="rename", symbol=symbol, filePath=path, newName="other", dryRun=False
    )


@pytest.mark.parametrize(("files", "symbol", "path", "cause"), REFUSED.values(), ids=REFUSED)
def test_what_would_break_is_refused(project, files, symbol, path, cause):
    project.commit(files)
    outcome = rename(project, symbol, path)
    assert outcome.error and cause in outcome.text
    assert {name: (project.root / name).read_text() for name in files} == files


def test_components_are_renamed_too(project, monkeypatch):
    monkeypatch.setenv("CF_TYPESCRIPT_SERVER", f"{node_package('typescript7') / 'bin/tsc'}")
    files = {
        "greet.ts": "export function greet(name: string) {\n  return name;\n}\n",
        "A.vue": '<script setup>\nimport { greet } from "./greet";\n</script>\n<template>\n  <p>{{ greet("a") }}</p>\n</template>\n',
        "B.svelte": '<script>\nimport { greet } from "./greet";\n</script>\n<p>{greet("a")}</p>\n',
    }
    project.commit(files)
    outcome = rename(project, "greet", "greet.ts")
    assert not outcome.error, outcome.text
    assert [(project.root / name).read_text().count("other") for name in files] == [1, 2, 2]


def test_a_server_does_not_hide_a_use_through_an_unbuilt_package(project, monkeypatch):
    monkeypatch.setenv("CF_TYPESCRIPT_SERVER", f"{node_package('typescript7') / 'bin/tsc'}")
    project.commit(
        {
            "packages/ui/package.json": '{"name": "@o/ui", "types": "dist/index.d.ts"}',
            "packages/ui/src/index.ts": "export function greet() {}\n",
            "app/use.ts": 'import { greet } from "@o/ui";\ngreet();\n',
        }
    )
    outcome = rename(project, "greet", "packages/ui/src/index.ts")
    assert not outcome.error, outcome.text
    assert (project.root / "app/use.ts").read_text() == 'import { other } from "@o/ui";\nother();\n'


FIXTURE = "import pytest\n\n\n@pytest.fixture\ndef cart():\n    return []\n"
USING = "import pytest\n\n\n@pytest.mark.usefixtures('cart')\ndef test_a(\n    cart,\n):\n    assert cart == []\n\n\ndef helper(cart):\n    return cart\n"


@pytest.mark.parametrize(
    "files",
    [
        {"tests/conftest.py": FIXTURE, "tests/deep/test_a.py": USING},
        {"tests/test_a.py": FIXTURE + USING},
        {
            "conftest.py": "pytest_plugins = ['shop.testing']\n",
            "shop/testing.py": FIXTURE,
            "tests/test_a.py": USING,
        },
    ],
)
def test_a_fixture_is_renamed_with_the_tests_that_ask_for_it(project, monkeypatch, files):
    monkeypatch.setenv("CF_ALLOW_EDITS", "1")
    project.commit(files)
    project.ask("smart_code", action="rename", symbol="cart", newName="basket", dryRun=False)
    test = (project.root / list(files)[-1]).read_text()
    assert test.endswith(USING.replace("cart", "basket", 3))
