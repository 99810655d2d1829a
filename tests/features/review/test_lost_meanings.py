"""A name, or a link to a heading, is reported if the change took away what gave it a meaning."""

import pytest

from features.review.cases import METER_CLASS, Case, Replace
from features.review.test_checks import certain, places, review

PYTHON = "import json\n\n\ndef dump(cart, indent):\n    rows = list(cart)\n    return json.dumps(rows, indent=indent)\n"
SCRIPT = "import { ref } from 'vue';\n\nexport function count(start) {\n  const step = 2;\n  return ref(start + step);\n}\n"
GO = 'package shop\n\nimport (\n\t"fmt"\n\t"os"\n)\n\nfunc Show(cart string) {\n\tfmt.Fprint(os.Stderr, cart)\n}\n'
RUST = "use std::collections::HashMap;\nuse std::convert::TryFrom;\nuse serde_json;\n\npub fn read<T: TryFrom<u8>>() {\n    let seen = HashMap::new();\n    serde_json::to_string(&seen);\n}\n"
JAVA = "import java.util.List;\n\nclass Cart {\n    int count(List<String> lineItems) {\n        return lineItems.size();\n    }\n}\n"
PHP = "<?php\nfunction total($cart, $tax) {\n    return count($cart) * $tax;\n}\n"
RUBY = "class Cart\n  def total(tax_rate)\n    items.sum * tax_rate\n  end\nend\n"
GUIDE = {
    "docs/guide.md": "# Guide\n\n[Below](#install-it)\n\n## Install it\n\nRun the script.\n",
    "README.md": "[a](docs/guide.md#install-it)\n[b](https://shop.example/guide/#install-it)\n[c](other.md#install-it)\n",
    "other.md": "## Install it\n\n[Here](#install-it)\n",
}
_AIR_RATE = "def air_rate():\n    return 3\n"
_DUMP = "def dump(cart):\n    return json.dumps(cart)\n"


def edit(path, text, old, new, lines=(), says="", others=None):
    found = [f"{path}:{line}" for line in lines]
    return Case({path: text, **(others or {})}, {path: Replace(old, new)}, found, says)


REPORTED = {
    "a library's import": edit("a.py", PYTHON, "import json\n", "", [5], "no longer imports `json`"),
    "a project's import": edit(
        "a.py",
        "from b import tax\n\nRATE = tax()\n",
        "from b import tax\n",
        "",
        [2],
        "no longer imports `tax`",
        {"b.py": "def tax():\n    pass\n"},
    ),
    "a parameter": edit("a.py", PYTHON, "cart, indent", "cart", [6], "`indent` is no longer declared"),
    "a renamed variable": edit("a.py", PYTHON, "rows =", "lines =", [6], "`rows` was renamed to `lines`"),
    "an import in a script": edit("a.js", SCRIPT, "import { ref } from 'vue';\n", "", [4], "imports `ref`"),
    "a constant in a script": edit("a.js", SCRIPT, "  const step = 2;\n", "", [4], "`step`"),
    "an import in Go": edit("a.go", GO, '\t"os"\n', "", [8], "imports `os`"),
    "an import in Rust": edit("a.rs", RUST, "use std::collections::HashMap;\n", "", [5], "imports `HashMap`"),
    "an import in Java": edit("Cart.java", JAVA, "import java.util.List;\n", "", [3], "imports `List`"),
    "a parameter in PHP": edit("a.php", PHP, ", $tax)", ")", [3], "`$tax`"),
    "a parameter in Ruby": edit("cart.rb", RUBY, "total(tax_rate)", "total", [3], "`tax_rate`"),
    "code that moved without its import": Case(
        {"a.py": f"import json\n\nKEPT = json.loads('1')\n\n\n{_DUMP}"},
        {"a.py": Replace(_DUMP, ""), "b.py": _DUMP},
        ["b.py:2"],
        "came from a.py and uses `json`",
    ),
    "a doc that gives a shared name with its type": Case(
        METER_CLASS | {"README.md": "Call `Clock.reset`.\nOr `Meter.reset`.\nOr any `reset`.\n"},
        {"clock.py": "class Clock:\n    pass\n"},
        ["README.md:1"],
        "`Clock.reset` was removed",
    ),
    "a doc that gives a moved function with its old file": Case(
        {
            "a.py": f"A = 1\n\n\n{_AIR_RATE}",
            "README.md": "See `air_rate()` in `a.py`.\n`air_rate` is cheap.\n",
        },
        {"a.py": "A = 1\n", "b.py": _AIR_RATE},
        ["README.md:1"],
        "moved from a.py to b.py",
    ),
    "a method whose class gains a reader with a part of its name": Case(
        {
            "plan.rb": "class Plan\n  attr_reader :id\n  def update_due_tasks\n  end\nend\n",
            "run.rb": "def run(plan)\n  plan.update_due_tasks\nend\n",
        },
        {"plan.rb": "class Plan\n  attr_reader :id, :tasks\nend\n"},
        ["run.rb:2"],
    ),
    "a private method that a test calls on an unknown object": Case(
        {
            "shop/plan.py": "class Plan:\n    def _is_due(self):\n        pass\n",
            "shop/trial.py": "class Trial:\n    def _is_due(self):\n        pass\n",
            "tests/test_a.py": "def test_it(item):\n    assert item._is_due()\n",
        },
        {"shop/plan.py": "class Plan:\n    pass\n", "shop/trial.py": "class Trial:\n    pass\n"},
        ["tests/test_a.py:2"],
    ),
    "a method with a parameter called override": Case(
        {
            "flags.rb": "class Flags\n  def self.new_page_enabled?(override)\n    override\n  end\nend\n",
            "run.rb": "Flags.new_page_enabled?(true)\n",
        },
        {"flags.rb": "class Flags\nend\n"},
        ["run.rb:1"],
    ),
    "a method of a model's mixin": Case(
        {
            "app/models/concerns/statuses.rb": "module Statuses\n  def in_stock?\n  end\nend\n",
            "app/helpers/items_helper.rb": "def label(item)\n  item.in_stock?\nend\n",
        },
        {"app/models/concerns/statuses.rb": "module Statuses\nend\n"},
        ["app/helpers/items_helper.rb:2"],
    ),
    "a renamed heading": Case(
        GUIDE,
        {"docs/guide.md": Replace("## Install it", "## Set `cf` up")},
        ["docs/guide.md:3", "README.md:1", "README.md:2"],
        "`#install-it` is now `#set-cf-up`",
    ),
}
QUIET = {
    "an import with its uses": edit("a.py", PYTHON, "json", "yaml"),
    "a variable with its uses": edit("a.py", PYTHON, "rows", "lines"),
    "a name of Python itself": edit(
        "a.py", "from io import open\n\nopen('a')\n", "from io import open\n", ""
    ),
    "a star that may bring the name": edit("a.py", PYTHON, "import json", "from compat import *"),
    "a variable that moved to the module": edit(
        "a.py", PYTHON, "def dump(cart, indent)", "indent = 2\n\n\ndef dump(cart)"
    ),
    "a global that other scripts use": edit(
        "a.js",
        SCRIPT,
        "import { ref } from 'vue';\n",
        "",
        others={"b.js": "export const open = ref(false);\n"},
    ),
    "a build that adds imports": edit(
        "a.js", SCRIPT, "import { ref } from 'vue';\n", "", others={"nuxt.config.ts": "export default {};\n"}
    ),
    "a package that is not named after its path": edit("a.go", GO, '"os"', '"example.com/go-os"'),
    "a name of Rust's prelude": edit("a.rs", RUST, "use std::convert::TryFrom;\n", ""),
    "a field of an inline type": edit(
        "a.ts",
        "function f(e) {\n  const out = 1;\n  return e as { out?: string };\n}\n",
        "  const out = 1;\n",
        "",
    ),
    "Go's blank name": edit(
        "a.go", "package a\n\nfunc f() {\n\t_, err := g()\n\t_, err = h()\n}\n", "_, err := g()", "err := g()"
    ),
    "a module that takes its parent's names": Case(
        {"src/app.rs": "use ui::Color;\n\nfn shade(dark: Color) {}\n"},
        {
            "src/app.rs": "use ui::Color;\nmod init;\n",
            "src/app/init.rs": "use super::*;\n\nfn shade(dark: Color) {}\n",
        },
    ),
    "the name of the file's own package": edit(
        "a.go", 'package cursor\n\nimport "example.com/cursor"\n', 'import "example.com/cursor"\n', ""
    ),
    "a variable of a PHP template": edit("a.blade.php", "<?php $row = 1; ?>\n<?= $row ?>\n", "$row = 1;", ""),
    "the key of a loop in PHP": edit(
        "a.php",
        "<?php\nfunction f($a) {\n    $key = 0;\n    foreach ($a as $key => $b) {\n        g($key);\n    }\n}\n",
        "    $key = 0;\n",
        "",
    ),
    "the name of an attribute in Rust": edit(
        "a.rs", "use cli::arg;\n\nstruct A {\n    #[arg(short)]\n    b: u8,\n}\n", "use cli::arg;\n", ""
    ),
    "an import that an included file brings": edit(
        "a.rs", RUST, "use std::collections::HashMap;\n", 'include!("src/cli.rs");\n'
    ),
    "a crate": edit("a.rs", RUST, "use serde_json;\n", ""),
    "a parameter that may now be a column": edit(
        "cart.rb", RUBY, "total(tax_rate)", "total", others={"db/schema.rb": 't.decimal "tax_rate"\n'}
    ),
    "a heading in other capitals": Case(GUIDE, {"docs/guide.md": Replace("Install it", "Install It!")}),
    "a heading that keeps its anchor": Case(
        GUIDE, {"docs/guide.md": Replace("## Install it", '<a id="install-it"></a>\n\n## Setup')}
    ),
    "a heading with an explicit anchor": Case(
        GUIDE, {"docs/guide.md": Replace("Install it", "Setup {#install-it}")}
    ),
}


@pytest.mark.parametrize("case", REPORTED.values(), ids=REPORTED)
def test_a_use_that_lost_its_meaning_is_one_finding(project, case):
    (finding,) = certain(review(project, case.before, case.changed_files()))
    assert sorted(places(finding)) == sorted(case.places)
    assert case.says in finding["message"]


@pytest.mark.parametrize("case", QUIET.values(), ids=QUIET)
def test_a_use_that_keeps_a_meaning_is_not_reported(project, case):
    assert certain(review(project, case.before, case.changed_files())) == []


@pytest.mark.parametrize(
    ("statement", "is_reported"),
    [
        ("console.log(cart.items);", True),
        ("console.log({ cart });", True),
        ("console.log('items:', cart.items);", True),
        ("console.log('Saved', cart.id);", False),
        ("console.log(cart.message);", False),
        ("console.log(error);", False),
    ],
)
def test_a_print_of_bare_values_is_a_slip_even_where_other_files_print(project, statement, is_reported):
    printing = {"server.ts": "export function start() {\n  console.log('Listening on port 80.');\n}\n"}
    case = edit(
        "cart.ts",
        "export function save(cart) {\n  store(cart);\n}\n",
        "  store",
        f"  {statement}\n  store",
        others=printing,
    )
    found = certain(review(project, case.before, case.changed_files()))
    assert list(map(places, found)) == [["cart.ts:2"]] * is_reported
