import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cadre.base.model import Import
from cadre.syntax.imports.repository_paths import is_manifest
from cadre.syntax.imports.resolver import Resolver
from cadre.syntax.languages import LANGUAGES, language_of
from cadre.syntax.parse import parse

MANIFESTS = {
    "web/tsconfig.json": '{// A.\n"extends": "@shop/tsconfig/base", "references": [{"path": "./node"}],}',
    "web/node/tsconfig.json": '{"compilerOptions": {"baseUrl": "../src"}}',
    "web/package.json": '{"name": "web", "imports": {"#db": {"node": "./src/db.js"}}}',
    "packages/tsconfig/package.json": '{"name": "@shop/tsconfig"}',
    "packages/tsconfig/base.json": '{"compilerOptions": {"paths": {"@/*": ["none/*", "../../web/src/*"]}}}',
    "packages/ui/package.json": '{"name": "@shop/ui", "main": "dist/main.js"}',
    "packages/kit/package.json": '{"name": "kit", "exports": {"./*": {"import": "./dist/esm/parts/*.js"}}}',
    "go.mod": "module example.com/shop\n",
    "tools/go.mod": "module example.com/shop/gen\n",
    "crates/cart/Cargo.toml": '[package]\nname = "shop-cart"\n[[test]]\npath = "tests/all.rs"\n',
    "composer.json": r'{"autoload": {"psr-4": {"Shop\\": "app/"}}}',
}
SOURCES = """
    pyproject.toml src/shop/__init__.py src/shop/cart.py src/shop/json.py src/shop/db/__init__.py
    src/shop/db/rows.py src/shop/requests.py src/space/plugin.py tests/helpers.py
    tests/stubs/requests/__init__.py services/mail/setup.py services/mail/mailer.py
    web/src/db.ts web/src/db/index.ts web/src/views/index.tsx web/src/a.test.ts web/src/a.css
    packages/ui/src/main.ts packages/ui/src/icons.ts packages/kit/src/parts/bolt.ts
    store/rows.go store/keys.go store/rows_test.go tools/sql/sql.go
    crates/cart/src/lib.rs crates/cart/src/items.rs crates/cart/src/items/line.rs crates/cart/src/tax/mod.rs
    crates/cart/tests/all.rs crates/cart/tests/util.rs
    src/main/java/shop/Cart.java src/main/java/shop/Row.java src/main/java/util/List.java
    app/Store/Row.php include/shop/cart.h compat/string.h lib/shop/cart.rb bin/lib.sh
    Shop.Core/Models/Cart.cs Sources/Store/A/Row.swift modules/net/main.tf
""".split()  # noqa: SIM905

CASES = [
    ("tests/t.py", "import shop.cart", "src/shop/cart.py"),
    (
        "tests/t.py",
        "from shop import cart, db, Thing",
        "src/shop/cart.py src/shop/db/__init__.py src/shop/__init__.py",
    ),
    ("tests/t.py", "from space import plugin; import helpers", "src/space/plugin.py tests/helpers.py"),
    ("tests/t.py", "import mailer", "services/mail/mailer.py"),
    ("tests/t.py", "import requests, json, rows, shop.missing", ""),
    ("src/shop/cart.py", "import json, requests", ""),
    (
        "src/shop/db/rows.py",
        "from .. import cart; from . import x",
        "src/shop/cart.py src/shop/db/__init__.py",
    ),
    ("src/shop/cart.py", "from ......db import rows", ""),
    ("web/src/x.ts", "import './db.js'; import './db/'", "web/src/db.ts web/src/db/index.ts"),
    (
        "web/src/x.ts",
        "import './views'; import './a.test'; import './a.css?raw'",
        "web/src/views/index.tsx web/src/a.test.ts web/src/a.css",
    ),
    (
        "web/src/x.ts",
        "import '@/views'; import 'db'; import '#db'",
        "web/src/views/index.tsx web/src/db.ts web/src/db.ts",
    ),
    (
        "web/src/x.ts",
        "import '@shop/ui'; import '@shop/ui/icons'",
        "packages/ui/src/main.ts packages/ui/src/icons.ts",
    ),
    ("web/src/x.js", "require('kit/bolt'); require('react')", "packages/kit/src/parts/bolt.ts"),
    ("packages/ui/test/x.js", "require('..'); require('@/views')", "packages/ui/src/main.ts"),
    ("x.go", 'import ("store"; "example.com/shop/store")', "store/keys.go store/rows.go"),
    ("x.go", 'import ("example.com/shop/gen/sql"; "example.com/shopping/store")', "tools/sql/sql.go"),
    (
        "crates/cart/src/lib.rs",
        "mod items; use tax::Rate;",
        "crates/cart/src/items.rs crates/cart/src/tax/mod.rs",
    ),
    ("crates/cart/src/items.rs", "mod line; mod tests {\nuse super::*; }", "crates/cart/src/items/line.rs"),
    (
        "crates/cart/src/items/line.rs",
        "use super::super::{tax, A};",
        "crates/cart/src/tax/mod.rs crates/cart/src/lib.rs",
    ),
    (
        "crates/cart/src/tax/mod.rs",
        "use crate::items::line::L; use std::items;",
        "crates/cart/src/items/line.rs",
    ),
    (
        "crates/cart/tests/x.rs",
        "use crate::util::A; use shop_cart::B;",
        "crates/cart/tests/util.rs crates/cart/src/lib.rs",
    ),
    (
        "X.java",
        "import shop.Cart.Line; import static shop.Row.*;",
        "src/main/java/shop/Cart.java src/main/java/shop/Row.java",
    ),
    (
        "X.java",
        "import shop.*; import java.util.List;",
        "src/main/java/shop/Cart.java src/main/java/shop/Row.java",
    ),
    ("X.kt", "import shop.Cart\n", "src/main/java/shop/Cart.java"),
    ("x.php", r"<?php use Shop\Store\Row; use Other\Row;", "app/Store/Row.php"),
    ("src/x.c", '#include <string.h>\n#include "shop/cart.h"\n', "include/shop/cart.h"),
    ("lib/x.rb", "require 'shop/cart'; require_relative 'shop/cart'", "lib/shop/cart.rb"),
    ("bin/x.sh", '. "$(dirname "$0")/lib.sh"', "bin/lib.sh"),
    ("X.cs", "using System.Models; using Shop.Core.Models;", "Shop.Core/Models/Cart.cs"),
    ("x.swift", "import Foundation\nimport Store", "Sources/Store/A/Row.swift"),
    ("x.tf", 'module "n" {\n source = "./modules/net"\n}', "modules/net/main.tf"),
]


def resolver_with(manifests):
    def read(path):
        assert is_manifest(path)
        return manifests[path]

    return Resolver([*manifests, *SOURCES], read)


def targets(resolver, importer, code):
    imports = parse(importer, code).imports
    return [path for found in imports for path in resolver.resolve(importer, language_of(importer), found)]


@pytest.mark.parametrize(("importer", "code", "expected"), CASES)
def test_resolves(importer, code, expected):
    assert set(targets(resolver_with(MANIFESTS), importer, code)) == set(expected.split())


@pytest.mark.parametrize("content", [None, "", "{", "[" * 5000, "[]", "name = 1\nlib = 2\nbin = 3\n"])
def test_relative_imports_survive_broken_manifests(content):
    resolver = resolver_with(dict.fromkeys(MANIFESTS, content))
    for importer, code, _ in CASES:
        assert set(targets(resolver, importer, code)) <= set(SOURCES)
    assert targets(resolver, "web/src/x.ts", "import './db'") == ["web/src/db.ts"]


def test_configs_that_extend_each_other_end():
    looped = {"tsconfig.json": '{"extends": "./tsconfig.a"}', "tsconfig.a.json": '{"extends": "./tsconfig"}'}
    assert targets(resolver_with(looped), "x.ts", "import 'a'") == []


KEYS = st.sampled_from(
    ["name", "main", "exports", "imports", "extends", "compilerOptions", "paths", "*", "."]
)
WORDS = st.lists(
    st.sampled_from([".", "..", "/", "::", "*", "#", "@", "\\", "shop", "crate", "super", "web"])
)
VALUES = st.recursive(
    st.none() | st.integers() | WORDS.map("".join),
    lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(KEYS, VALUES), WORDS.map("".join), st.sampled_from(SOURCES))
def test_any_import_under_any_manifest_gives_only_known_paths(manifest, module, importer):
    resolver = resolver_with(dict.fromkeys(MANIFESTS, json.dumps(manifest)))
    for language in LANGUAGES:
        found = resolver.resolve(importer, language, Import(module, ("*", module), 1, 1))
        assert set(found) <= {*SOURCES, *MANIFESTS} - {importer}
