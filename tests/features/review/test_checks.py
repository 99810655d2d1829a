"""Each half-done change names its leftover, and each finished one is silent."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadre.features.review import pipeline
from cadre.features.review.change import line_before
from cadre.graph.diffs.change import FileChange, Version


def edit(files, path, old, new):
    assert old in files[path]
    return {path: files[path].replace(old, new)}


def case(files, path, old, new, *places, says=""):
    return files, edit(files, path, old, new), list(places), says


METER = {
    "meter.py": "class Meter:\n    def recalibrate(self):\n        pass\n\n    def reset(self):\n        self.recalibrate()\n",
    "run.py": "from meter import Meter\n\n\ndef run(meter: Meter, other):\n    meter.recalibrate()\n    meter.reset()\n    other.reset()\n",
    "clock.py": "class Clock:\n    def reset(self):\n        pass\n\n\nClock().reset()\n",
    "README.md": "Call `recalibrate()` daily. To recalibrate is good.\n",
    "CHANGELOG.md": "Added `recalibrate()`.\n",
}
STATUS = {
    "status.py": "class Status(Enum):\n    OPEN = 1\n    CLOSED = 2\n",
    "a.py": "from status import Status\n\nx = Status.CLOSED\ny = door.CLOSED\n",
    "door.py": "CLOSED = 0\n",
}
FIELD = {
    "cart.py": "class Cart(Model):\n    gift_note: str = ''\n\n    def show(self):\n        return self.gift_note + self.gift_note\n",
    "Cart.vue": "<template>\n  <p>{{ cart.giftNote }}</p>\n</template>\n",
    "migrations/0001_first.py": "add_column('gift_note')\n",
    "notes.py": "# Orders print the gift_note.\n\n\n# It is no longer the gift_note.\n",
}
PACKAGE = {
    "shop/__init__.py": "from shop.money import total\n",
    "shop/money.py": "def total(items):\n    return sum(items)\n",
    "app.py": "from shop import total\n\ntotal([])\n",
    "direct.py": "from shop.money import total\n",
    "docs/a.md": "See `shop/money.py`.\n",
}
SCRIPTS = {
    "lib/money.ts": "export function total(a: number) {\n  return a;\n}\n",
    "lib/index.ts": "export { total } from './money';\n",
    "app.ts": "import { total } from './lib';\ntotal(1);\n",
}
ENV = {
    "app/settings.py": 'import os\n\nOPEN = os.environ.get("ALLOW_SIGNUP")\n',
    "compose.yml": "services:\n  app:\n    environment:\n      ALLOW_SIGNUP: 1\n",
    ".github/workflows/ci.yml": "env:\n  ALLOW_SIGNUP: 1\n",
    "AGENTS.md": "Set `ALLOW_SIGNUP` first.\n",
}
ROUTE = {
    "api.py": '@app.get("/api/orders/{id}/receipt")\ndef receipt(id):\n    pass\n',
    "web.ts": "export const get = (id) => fetch(`/api/orders/${id}/receipt`);\n",
    "docs/api.md": "GET /api/orders/7/receipt\n",
}
NAMED_ROUTE = {
    "urls.py": 'urlpatterns = [path("cart/", views.cart, name="cart_page")]\n',
    "templates/a.html": "<a href=\"{% url 'cart_page' %}\">x</a>\n",
}
TEXTS = {
    "locales/en.json": '{\n  "cart": {\n    "empty": "Nothing",\n    "items_one": "One"\n  }\n}\n',
    "locales/de.json": '{"cart": {"empty": "Nichts"}}\n',
    "Cart.vue": "<template>\n  <p>{{ $t('cart.empty') }}</p>\n</template>\n",
}
FLAG = {"cli.py": 'parser.add_argument("--dry-run")\n', "README.md": "Try `tool --dry-run`.\n"}
SETTING = {"mail.py": 'host = config.get("mail.host")\n', "config.yml": "mail:\n  host: x\nhost: y\n"}
BLOCK = "    price = parcel.weight * RATE\n    price += insurance(parcel.value)\n    return round(price, 2)\n"
COPIES = {"air.py": f"def by_air(parcel):\n{BLOCK}", "sea.py": f"def by_sea(parcel):\n{BLOCK}"}
THREE = {f"{name}.py": f"def {name}():\n    return get(url, timeout=30)\n" for name in "abc"}
TESTS = {
    "money.py": "def total():\n    return 1\n",
    "tests/test_money.py": "from money import total\n\n\ndef test_total():\n    assert total() == 1\n",
    "a.test.ts": "it('adds up', () => {\n  expect(total()).toBe(1);\n});\n",
    "a_test.go": "package a\n\nfunc TestTotal(t *testing.T) {\n\tassert.Equal(t, 1, Total())\n}\n",
}
CALLS = {
    "pay.py": "def pay_out(amount, fast=False):\n    pass\n",
    "a.py": "from pay import pay_out\n\npay_out(1)\npay_out(\n    1,\n    fast=True,\n)\npay_out(*args)\n",
}
RUBY = {
    "app/mailer.rb": "class Mailer\n  def self.deliver(to)\n  end\nend\n",
    "app/a.rb": "Mailer.deliver(1)\n",
}
GO = {
    "go.mod": "module a\n",
    "a.go": "package a\n\nfunc Pay(a int) {}\n",
    "b.go": "package a\n\nfunc b() { Pay(1) }\n",
}
PROPS = {
    "Card.tsx": "interface Props {\n  title: string;\n}\nexport function Card({ title }: Props) {}\n",
    "App.tsx": "import { Card } from './Card';\nconst a = <Card title='a' />;\n",
}
STORE_GO = {
    "go.mod": "module a\n",
    "api.go": "package a\n\ntype Store interface {\n\tLoadAll() int\n\tClose()\n}\n",
    "disk.go": "package a\n\ntype Disk struct{}\n\nfunc (d Disk) LoadAll() int {\n\treturn 1\n}\n\nfunc (d Disk) Close() {}\n",
}
STORE_TS = {
    "api.ts": "export interface Store {\n  loadAll(): number;\n}\n",
    "disk.ts": "import { Store } from './api';\nexport class Disk implements Store {\n  loadAll() {\n    return 1;\n  }\n}\n",
}
ADAPTERS = {"base.py": "class Base:\n    pass\n"} | {
    f"{name}.py": f"from base import Base\n\n\nclass {name.upper()}(Base):\n    def fetch(self, key):\n        pass\n"
    for name in "abc"
}
LOCALS = {
    f"{name}.py": f"def {name}():\n    items = load_all()\n    return (\n        sorted(items) or None)\n"
    for name in "abc"
}
OLD_FUNCTION = {"a.py": "def slug_of(a):\n    pass\n"}

HALF_DONE = {
    "a keyword of a Ruby constructor": ({"app/cart.rb": "class Cart\n  def initialize(to:)\n  end\nend\n", "app/a.rb": "Cart.new(to: 1, via: 2)\nCart.new(to: 1)\nCart.all\n"}, {"app/cart.rb": "class Cart\n  def initialize(to:, via:)\n  end\nend\n"}, ["app/a.rb:2"], "lacks `via`"),
    "a command that a test is named after": ({"lib/cli.rb": "class Cli\n  def clear_host_folder\n  end\nend\n", "test/cli_test.rb": 'class CliTest < Test\n  test "clear_host_folder" do\n    run("clear_host_folder")\n  end\nend\n'}, {"lib/cli.rb": "class Cli\nend\n"}, ["test/cli_test.rb:2", "test/cli_test.rb:3"], ""),
    "a signature in two of three subclasses": (ADAPTERS, edit(ADAPTERS, "a.py", "key)", "key, fresh=False)") | edit(ADAPTERS, "b.py", "key)", "key, fresh=False)"), ["c.py:5"], "fresh=False"),
    "two lines about a local variable": (LOCALS, {path: LOCALS[path].replace("items", "orders") for path in ("a.py", "b.py")}, ["c.py:2"], "orders"),
    "a method that calls another of its base": ({"a.py": "import lib\n\n\nclass A(lib.Model):\n    def safety_filter(self):\n        return super().all()\n", "b.py": "def b(status):\n    status.safety_filter()\n"}, {"a.py": "import lib\n\n\nclass A(lib.Model):\n    pass\n"}, ["b.py:2"], ""),
    "the last implementation": case(STORE_GO, "disk.go", "LoadAll", "ReadAll", "api.go:4", says="renamed to `ReadAll`"),
    "a method of a Go interface": case(STORE_GO, "api.go", "LoadAll", "ReadAll", "disk.go:5"),
    "a method of a TypeScript interface": case(STORE_TS, "api.ts", "loadAll", "readAll", "disk.ts:3"),
    "a guard in one of two copies": case(COPIES, "air.py", "    price +=", "    if not price:\n        return 0\n    price +=", "sea.py:2"),
    "a method": case(METER, "meter.py", "    def recalibrate(self):\n        pass\n\n", "", "meter.py:3", "run.py:5", "README.md:1", says="was removed from meter.py"),
    "a method that another class has": case(METER, "meter.py", "def reset", "def restart", "run.py:6", says="renamed to `restart`"),
    "an enum member": case(STATUS, "status.py", "    CLOSED = 2\n", "", "a.py:3"),
    "a field": case(FIELD, "cart.py", "gift_note: str", "gift_text: str", "Cart.vue:2", "cart.py:5", "notes.py:1", says="renamed to `gift_text`"),
    "a moved module": (PACKAGE, {"shop/money.py": None, "shop/cash.py": PACKAGE["shop/money.py"]}, ["direct.py:1", "shop/__init__.py:1", "docs/a.md:1"], "moved to shop/cash.py"),
    "a name in __init__": (PACKAGE, {"shop/__init__.py": "\n"}, ["app.py:1", "app.py:3"], "no longer passes on `total`"),
    "a name in an index file": (SCRIPTS, {"lib/index.ts": "export {};\n"}, ["app.ts:1", "app.ts:2"], ""),
    "an export": case(SCRIPTS, "lib/money.ts", "export ", "", "lib/index.ts:1", "app.ts:1", says="no longer exports"),
    "a moved script": (SCRIPTS, {"lib/money.ts": None, "cash.ts": SCRIPTS["lib/money.ts"]}, ["lib/index.ts:1"], ""),
    "an environment variable": case(ENV, "app/settings.py", "SIGNUP", "JOINING", ".github/workflows/ci.yml:2", "compose.yml:4", "AGENTS.md:1", says="renamed to `ALLOW_JOINING`"),
    "a route": case(ROUTE, "api.py", '/receipt"', '/invoice"', "web.ts:1", "docs/api.md:1", says="became `GET /api/orders/*/invoice`"),
    "a route's name": case(NAMED_ROUTE, "urls.py", "cart_page", "basket_page", "templates/a.html:1"),
    "a new request": (ROUTE, {"web.ts": ROUTE["web.ts"] + "fetch(`/api/orders/1/refund`);\n"}, ["web.ts:2"], "No route answers"),
    "a new use of a route's name": (NAMED_ROUTE, {"templates/b.html": "{% url 'till_page' %}\n"}, ["templates/b.html:1"], ""),
    "a key in the language file": case(TEXTS, "locales/en.json", '"empty"', '"blank"', "Cart.vue:2", says="renamed to `cart.blank`"),
    "a key in code": case(TEXTS, "Cart.vue", "empty", "blank", "locales/en.json:3", "Cart.vue:2"),
    "an unknown key": (TEXTS, {"a.ts": "t('cart.full');\nt('cart.items');\nt('cart.' + a);\n"}, ["a.ts:1"], "No language file"),
    "a flag": case(FLAG, "cli.py", "dry-run", "preview", "README.md:1", says="renamed to `--preview`"),
    "a setting": case(SETTING, "mail.py", "mail.host", "mail.server", "config.yml:2"),
    "a make target": ({"Makefile": "lint:\n\truff\n", "README.md": "Run `make lint`.\n"}, {"Makefile": "check:\n\truff\n"}, ["README.md:1"], "`check`"),
    "one of two copies": case(COPIES, "air.py", "price, 2", "price, 3", "sea.py:4", says="copy of the lines"),
    "two of three places": (THREE, edit(THREE, "a.py", "30", "60") | edit(THREE, "b.py", "30", "60"), ["c.py:2"], "timeout=60"),
    "a skipped test": case(TESTS, "tests/test_money.py", "def test", "@pytest.mark.skip\ndef test", "tests/test_money.py:4"),
    "an emptied test": case(TESTS, "tests/test_money.py", "assert total() == 1", "pass", "tests/test_money.py:4"),
    "a skipped script test": case(TESTS, "a.test.ts", "it(", "it.skip(", "a.test.ts:1"),
    "a test crossed out": case(TESTS, "a.test.ts", "it(", "xit(", "a.test.ts:1"),
    "a skipped Go test": case(TESTS, "a_test.go", "\tassert", '\tt.Skip("later")\n\tassert', "a_test.go:4"),
    "a new import": (SCRIPTS, {"b.ts": "import { total, tax } from './lib/money';\n"}, ["b.ts:1"], "`tax`"),
    "a new parameter": case(CALLS, "pay.py", "amount,", "amount, to,", "a.py:3", "a.py:4", says="lacks `to`"),
    "a renamed keyword": case(CALLS, "pay.py", "fast", "quick", "a.py:4", says="passes `fast`"),
    "a required Ruby keyword": case(RUBY, "app/mailer.rb", "(to)", "(to, via:)", "app/a.rb:1"),
    "a Go parameter": case(GO, "a.go", "a int", "a, b int", "b.go:3"),
    "a TypeScript parameter": case(SCRIPTS, "lib/money.ts", "a: number", "a: number, b: Map<A, B>", "app.ts:2"),
}  # fmt: skip

FINISHED = {
    "an optional parameter": (CALLS, edit(CALLS, "pay.py", "False", "False, note=''")),
    "a Ruby keyword with a default": (RUBY, edit(RUBY, "app/mailer.rb", "(to)", "(to, via: :mail)")),
    "an optional prop": (PROPS, {"Card.tsx": PROPS["Card.tsx"].replace("string;", "string;\n  wide?: boolean;").replace("title }", "title, wide }")}),
    "a move behind a star": (SCRIPTS, {"lib/money.ts": "export * from './sums';\n", "lib/sums.ts": SCRIPTS["lib/money.ts"]}),
    "new code without tests": (TESTS, {"errors.py": "class Refused(Exception):\n    pass\n", "migrations/0002_a.py": "def up():\n    pass\n"}),
    "a whole rename": (ENV, {path: text.replace("SIGNUP", "JOINING") for path, text in ENV.items()}),
    "a skip with a condition": (TESTS, edit(TESTS, "tests/test_money.py", "def test", "@pytest.mark.skipif(WINDOWS)\ndef test")),
    "a removed override": ({"a.py": "import lib\n\n\nclass A(lib.View):\n    def get_context(self):\n        return super().get_context()\n\n    def b(self):\n        self.get_context()\n"}, {"a.py": "import lib\n\n\nclass A(lib.View):\n    def b(self):\n        self.get_context()\n"}),
    "a library's function in place of ours": ({"a.py": "def slug_of(a):\n    pass\n\n\nslug_of(1)\n", "README.md": "`slug_of`\n"}, {"a.py": "from lib import slug_of\n\nslug_of(1)\n"}),
    "a library's class of the same name": ({"a.py": "class TlsContext:\n    pass\n", "b.py": "import ssl\n\nssl.TlsContext()\n"}, {"a.py": ""}),
    "a made-up password in a test": (TESTS, {"tests/test_url.py": "URL = 'https://tom:pa55word-of-some-length@example.org'\n"}),
    "a Go field of the same name": ({"a.go": "package a\n\nvar slash = 1\n", "b.go": "package a\n\nvar b []struct {\n\tslash bool\n}\n"}, {"a.go": "package a\n"}),
    "a library's constant of the same name": ({"A.java": "class A {\n  static final int DAY_OF_MONTH = 1;\n}\n", "B.java": "import java.util.Calendar;\nclass B {\n  int b = Calendar.DAY_OF_MONTH;\n}\n"}, {"A.java": "class A {\n}\n"}),
    "an edit beside an old password": ({"run.sh": "SECRET_KEY=Qx7vTTm29LpzRw4 serve\n"}, {"run.sh": "SECRET_KEY=Qx7vTTm29LpzRw4 serve --fast\n"}),
    "a placeholder": ({"public/cache/.gitkeep": "", "a.py": "# Writes to public/cache/pages.\n"}, {"public/cache/.gitkeep": None}),
    "a package that moves into src": ({"shop/a.py": "A = 1\n", "b.py": "# See shop.a for more.\n"}, {"shop/a.py": None, "src/shop/a.py": "A = 1\n"}),
    "an interface that becomes a type": ({"a.ts": "interface Step {\n  dropped: number;\n}\n"}, {"a.ts": "type Step = Base & {\n  dropped: number;\n};\n"}),
    "a method that leaves an interface": (STORE_GO, edit(STORE_GO, "api.go", "\tLoadAll() int\n", "")),
    "a finished ticket": (OLD_FUNCTION | {"work/7.md": "---\nstatus: Done\n---\nUse `slug_of`.\n", "NOTES.md": "- [x] Write `slug_of`\n"}, {"a.py": ""}),
    "a baseline of a type checker": (OLD_FUNCTION | {".types-baseline.json": '["slug_of is untyped"]\n'}, {"a.py": ""}),
    "a translation with a long code": (TEXTS | {"locales/bar.json": '{"cart.empty": "Nix"}\n', "Cart.vue": ""}, edit(TEXTS, "locales/en.json", '"empty"', '"blank"')),
    "a constructor that is now derived": ({"a.rs": "pub struct Shop;\nimpl Shop {\n    pub fn new() -> Self { Shop }\n}\nfn main() { Shop::new(); }\n"}, {"a.rs": "#[derive(Constructor)]\npub struct Shop;\nfn main() { Shop::new(); }\n"}),
    "a method that is now spread in": ({"a.ts": "export const store = {\n  byId() {},\n  all() { this.byId() },\n};\n"}, {"a.ts": "export const store = {\n  ...vault(),\n  all() { this.byId() },\n};\n"}),
    "a function named like a library's method": ({"a.rs": "pub fn to_pairs() {}\n", "b.rs": "fn b() { make().to_pairs(); }\n"}, {"a.rs": ""}),
    "a helper of another test": ({"a.spec.ts": "import 'x';\nconst mockGet = 1;\n", "b.spec.ts": "const { mockGet } = make();\nmockGet();\n"}, {"a.spec.ts": "import 'x';\n"}),
    "a word with a digit": ({"a.ts": "export const md5 = () => 1;\n", "api.yml": "format: md5\n"}, {"a.ts": ""}),
    "another program's variable": ({"a.py": 'T = os.environ["GH_TOKEN"]\n', "ci.yml": "env:\n  GH_TOKEN: x\n"}, {"a.py": ""}),
    "a route that changes its case": (ROUTE | {"web.ts": ""}, edit(ROUTE, "api.py", "receipt\"", "Receipt\"")),
    "a request to another server": (ROUTE, {"sms.ts": "fetch(`${gateway}/api/sessions/${id}/text`);\n"}),
    "a feature of one copy": (COPIES, {"air.py": "FUEL = 2\n" + COPIES["air.py"].replace("* RATE", "* RATE * FUEL")}),
    "a common line of markup": ({f"{name}/a.html": '<div class="flex row">\n' for name in ("views", "pages", "components")}, {f"{name}/a.html": '<div class="flex wide row">\n' for name in ("views", "pages")}),
    "a key for tests": (TESTS, {"tests/certs/server.key": "Qx7vTTm29LpzRw4\n"}),
    "a type and a member that look like secrets": (TESTS, {"a.rs": "fn a(\n    encryption_key: &PasetoV4Key,\n) {}\n", "a.js": "const token = this.$parent.form.Chat360messengerAuthToken;\n"}),
    "a method of another component": ({"A.vue": "<script>\nexport default {\n  methods: {\n    checkStatus() {},\n  },\n};\n</script>\n", "B.vue": "<script>\nconst pay = ({ checkStatus }) => checkStatus;\n</script>\n"}, {"A.vue": "<script>\nexport default {};\n</script>\n"}),
    "properties that move into the parameter": ({"a.tsx": "type Props = {\n  groupId: string;\n};\nexport function A({ groupId }: Props) {\n  return groupId;\n}\n"}, {"a.tsx": "export function A({ groupId }: { groupId: string }) {\n  return groupId;\n}\n"}),
    "a variable whose name is now put together": (ENV, {"app/settings.py": 'import os\n\nOPEN = [os.environ.get(f"{verb}_SIGNUP") for verb in VERBS]\n'}),
    "a variable's name beside a secret's": (TESTS, {"a.ts": 'oauth(Auth0Provider, "AUTH0_CLIENT_ID", "AUTH0_CLIENT_SECRET");\n'}),
    "a key in a dictionary with an unusual name": (TEXTS | {"locales/en.words.ts": "export default {\n  'cart.full': 'Full',\n};\n"}, {"a.ts": "t('cart.full');\n"}),
    "a move where imports are automatic": ({"nuxt.config.ts": "", "A.vue": "<script setup>\nconst toColor = (a) => a;\n</script>\n<template>{{ toColor(1) }}</template>\n"}, {"A.vue": "<template>{{ toColor(1) }}</template>\n", "utils/a.ts": "export const toColor = (a) => a;\n"}),
    "a method of a library's module": ({"app/cell.rb": "class Cell\n  def self.load_groups\n  end\nend\n", "app/a.rb": "Rails.load_groups\n"}, {"app/cell.rb": "class Cell\nend\n"}),
    "a silenced line": (FLAG | {"README.md": "<!-- cf:ignore -->\nTry `tool --dry-run`.\n", "a.sh": "tool --dry-run # cf:ignore\n"}, edit(FLAG, "cli.py", "dry-run", "preview")),
    "a check that is turned off": (FLAG | {".cadre.toml": 'review_skip = ["left-behind"]\n'}, edit(FLAG, "cli.py", "dry-run", "preview")),
}  # fmt: skip


def review(project, before, after):
    project.commit(before)
    project.write(after)
    outcome = project.ask("smart_review")
    assert outcome.data["unfinished"] == []
    return outcome


def places(finding):
    return [f"{place['path']}:{place['line']}" for place in finding["places"]]


def certain(outcome):
    return [finding for finding in outcome.data["findings"] if finding["certain"]]


@pytest.mark.parametrize(("before", "after", "expected", "says"), HALF_DONE.values(), ids=HALF_DONE)
def test_a_half_done_change_is_one_finding_with_its_places(project, before, after, expected, says):
    outcome = review(project, before, after)
    assert [sorted(places(finding)) for finding in certain(outcome)] == [sorted(expected)]
    assert says in certain(outcome)[0]["message"]
    assert outcome.data["concerns"] == 1
    project.commit()
    assert certain(project.ask("smart_review", ref="HEAD^!")) == certain(outcome)


@pytest.mark.parametrize(("before", "after"), FINISHED.values(), ids=FINISHED)
def test_a_finished_change_is_quiet_and_says_what_was_checked(project, before, after):
    outcome = review(project, before, after)
    assert certain(outcome) == []
    assert outcome.text.startswith("Found nothing to fix")
    assert "Nothing was built or run." in outcome.text


def test_a_copied_function_and_a_new_field_are_hints(project):
    before = COPIES | {
        "model.py": "class Cart:\n    coupon_code = ''\n",
        "types.ts": "interface Cart {\n  couponCode: string;\n}\n",
    }
    after = {
        "rail.py": "def by_rail(box):\n" + BLOCK.replace("parcel", "box"),
        "model.py": before["model.py"] + "    gift_note = ''\n",
    }
    outcome = review(project, before, after)
    hints = {finding["kind"]: finding for finding in outcome.data["findings"]}
    assert outcome.data["concerns"] == 0
    assert "repeats `by_air` in air.py:1" in hints["duplicate"]["message"]
    assert "types.ts:2  `gift_note` was added beside `coupon_code`" in outcome.text


@pytest.fixture
def ruled(project):
    project.commit({"api/cart.py": "def cart():\n    db.query(1)\n", "models.py": "A = 1\n", "db/1.sql": ""})
    project.cf(
        "decision",
        "add",
        "No queries in routes",
        "They bypass the tenant filter.",
        "--anchor",
        "api",
        "--forbid",
        r"db\.query\(",
    )
    project.cf(
        "decision",
        "add",
        "Models need migrations",
        "Deploys break.",
        "--anchor",
        "models.py",
        "--requires",
        "db",
    )
    return project  # fmt: skip


@pytest.mark.parametrize("is_exported", [False, True])
def test_a_rule_is_broken_by_added_code_and_gives_its_rationale(ruled, is_exported):
    if is_exported:
        ruled.cf("decision", "export")
        ruled.commit()
        (ruled.root / ".git/cadre").rename(ruled.root / ".git/elsewhere")
    ruled.write(
        {
            "api/cart.py": "def cart():\n    # no db.query(2)\n    if a:\n        db.query(1)\n",
            "b.py": "db.query(1)\n",
        }
    )
    assert certain(ruled.ask("smart_review")) == []
    ruled.write({"api/new.py": "x = 1\ndb.query(3)\n", "models.py": "A = 2\n"})
    forbidden, lacking = certain(ruled.ask("smart_review"))
    assert (places(forbidden), places(lacking)) == (["api/new.py:2"], ["models.py:1"])
    assert "They bypass the tenant filter." in forbidden["message"]
    ruled.write({"db/2.sql": "ALTER TABLE a;\n"})
    assert certain(ruled.ask("smart_review")) == [forbidden]


def test_a_slow_pattern_says_that_it_did_not_finish(ruled):
    ruled.ask("cf_log_decision", title="Slow", rationale="Why not", anchors=["api"], forbid=[r"(a|aa)+\1$"])
    ruled.write({"api/new.py": f"x = '{'a' * 80}b'\n"})
    assert "Not finished: Rule #3 was not checked" in ruled.ask("smart_review").text


@pytest.mark.parametrize(("pattern", "error"), [("(", "not a valid regular"), ("a*", "matches every line")])
def test_a_bad_pattern_is_refused(ruled, pattern, error):
    assert (
        error
        in ruled.call("cf_log_decision", title="A", rationale="B", anchors=["api"], forbid=[pattern]).text
    )


def test_every_printer_gives_the_same_places_and_check_fails(project):
    review(project, ENV, edit(ENV, "app/settings.py", "SIGNUP", "JOINING"))
    assert project.cf("review", "--check").returncode == 1
    results = json.loads(project.cf("review", "--format", "sarif").stdout)["runs"][0]["results"]
    found = [result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in results]
    assert {"compose.yml", "AGENTS.md"} <= set(found)
    assert (
        "::warning file=compose.yml,line=4,title=left-behind::"
        in project.cf("review", "--format", "github").stdout
    )
    project.git("checkout", ".")
    assert project.cf("review", "--check").returncode == 0


def test_a_check_that_crashes_says_so_and_the_others_still_run(project, monkeypatch):
    monkeypatch.setattr(
        pipeline, "CHECKS", (pipeline.Check("slips", (lambda change: 1 / 0,)), *pipeline.CHECKS[2:])
    )
    project.commit(FLAG)
    project.write(edit(FLAG, "cli.py", "dry-run", "preview"))
    text = project.ask("smart_review").text
    assert "Not finished: The check slips stopped: ZeroDivisionError" in text
    assert "README.md:1" in text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "name",
    [
        "a method",
        "an environment variable",
        "a key in the language file",
        "a new parameter",
        "one of two copies",
    ],
)
def test_files_as_windows_saves_them_give_the_same_places(project, name, encoding):
    *sides, expected, _ = HALF_DONE[name]
    before, after = (
        {path: text.replace("\n", "\r\n").encode(encoding) for path, text in side.items()} for side in sides
    )
    assert [sorted(places(finding)) for finding in certain(review(project, before, after))] == [
        sorted(expected)
    ]


def test_a_moved_image_is_said_to_have_moved(project):
    before = {"img/app_logo.png": b"\x89PNG\0", "README.md": "![](img/app_logo.png)\n"}
    (finding,) = certain(
        review(project, before, {"img/app_logo.png": None, "static/app_logo.png": b"\x89PNG\0"})
    )
    assert "moved to static/app_logo.png" in finding["message"]


@given(*[st.lists(st.sampled_from("abcd"), min_size=1, max_size=10)] * 2)
def test_an_unchanged_line_is_traced_to_its_old_self(old, new):
    file = FileChange(
        *(Version("a.txt", plain="".join(f"{line}\n" for line in lines)) for lines in (old, new))
    )
    kept = [number for number in range(1, len(new) + 1) if number not in file.added]
    assert [old[line_before(file, number)[0] - 1] for number in kept] == [new[number - 1] for number in kept]
    assert not {line_before(file, number)[0] for number in kept} & set(file.removed)
