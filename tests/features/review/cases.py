"""The changes that test_checks.py reviews: half-done ones, which get one certain finding, and finished ones."""

from collections.abc import Sequence
from textwrap import dedent
from typing import NamedTuple


class Replace(NamedTuple):
    """An edit of a file, which replaces every `old` by `new`."""

    old: str
    new: str


class Case(NamedTuple):
    before: dict[str, str]
    """The committed files."""
    after: dict[str, str | Replace | None]
    """The change under review: for each path, its new text, an edit, or None to delete the file."""
    places: Sequence[str] = ()
    """Every `path:line` that the finding must name, in any order."""
    says: str = ""
    """Text that the finding's message must contain."""

    def changed_files(self):
        """`after`, with each edit applied to its file."""
        files = dict(self.after)
        for path, edit in self.after.items():
            if isinstance(edit, Replace):
                assert edit.old in self.before[path]
                files[path] = self.before[path].replace(edit.old, edit.new)
        return files


# The repositories that several cases start from.

METER_CLASS = {
    "meter.py": dedent("""\
        class Meter:
            def recalibrate(self):
                pass

            def reset(self):
                self.recalibrate()
    """),
    "run.py": dedent("""\
        from meter import Meter


        def run(meter: Meter, other):
            meter.recalibrate()
            meter.reset()
            other.reset()
    """),
    "clock.py": dedent("""\
        class Clock:
            def reset(self):
                pass


        Clock().reset()
    """),
    "README.md": "Call `recalibrate()` daily. To recalibrate is good.\n",
    "CHANGELOG.md": "Added `recalibrate()`.\n",
}

PYTHON_PACKAGE = {
    "shop/__init__.py": "from shop.money import total\n",
    "shop/money.py": dedent("""\
        def total(items):
            return sum(items)
    """),
    "app.py": dedent("""\
        from shop import total

        total([])
    """),
    "direct.py": "from shop.money import total\n",
    "docs/a.md": "See `shop/money.py`.\n",
}

TYPESCRIPT_LIBRARY = {
    "lib/money.ts": dedent("""\
        export function total(a: number) {
          return a;
        }
    """),
    "lib/index.ts": "export { total } from './money';\n",
    "app.ts": dedent("""\
        import { total } from './lib';
        total(1);
    """),
}

ENVIRONMENT_VARIABLE = {
    "app/settings.py": dedent("""\
        import os

        OPEN = os.environ.get("ALLOW_SIGNUP")
    """),
    "compose.yml": dedent("""\
        services:
          app:
            environment:
              ALLOW_SIGNUP: 1
    """),
    ".github/workflows/ci.yml": dedent("""\
        env:
          ALLOW_SIGNUP: 1
    """),
    "AGENTS.md": "Set `ALLOW_SIGNUP` first.\n",
}

HTTP_ROUTE = {
    "api.py": dedent("""\
        @app.get("/api/orders/{id}/receipt")
        def receipt(id):
            pass
    """),
    "web.ts": "export const get = (id) => fetch(`/api/orders/${id}/receipt`);\n",
    "docs/api.md": "GET /api/orders/7/receipt\n",
}

NAMED_ROUTE = {
    "urls.py": 'urlpatterns = [path("cart/", views.cart, name="cart_page")]\n',
    "templates/a.html": "<a href=\"{% url 'cart_page' %}\">x</a>\n",
}

TRANSLATIONS = {
    "locales/en.json": dedent("""\
        {
          "cart": {
            "empty": "Nothing",
            "items_one": "One"
          }
        }
    """),
    "locales/de.json": '{"cart": {"empty": "Nichts"}}\n',
    "Cart.vue": dedent("""\
        <template>
          <p>{{ $t('cart.empty') }}</p>
        </template>
    """),
}

CLI_FLAG = {
    "cli.py": 'parser.add_argument("--dry-run")\n',
    "README.md": "Try `tool --dry-run`.\n",
}

COPIED_FUNCTIONS = {
    "air.py": dedent("""\
        def by_air(parcel):
            price = parcel.weight * RATE
            price += insurance(parcel.value)
            return round(price, 2)
    """),
    "sea.py": dedent("""\
        def by_sea(parcel):
            price = parcel.weight * RATE
            price += insurance(parcel.value)
            return round(price, 2)
    """),
}

TESTED_CODE = {
    "money.py": dedent("""\
        def total():
            return 1
    """),
    "tests/test_money.py": dedent("""\
        from money import total


        def test_total():
            assert total() == 1
    """),
    "a.test.ts": dedent("""\
        it('adds up', () => {
          expect(total()).toBe(1);
        });
    """),
    "a_test.go": dedent("""\
        package a

        func TestTotal(t *testing.T) {
        \tassert.Equal(t, 1, Total())
        }
    """),
}

PYTHON_CALLS = {
    "pay.py": dedent("""\
        def pay_out(amount, fast=False):
            pass
    """),
    "a.py": dedent("""\
        from pay import pay_out

        pay_out(1)
        pay_out(
            1,
            fast=True,
        )
        pay_out(*args)
    """),
}

RUBY_CALL = {
    "app/mailer.rb": dedent("""\
        class Mailer
          def self.deliver(to)
          end
        end
    """),
    "app/a.rb": "Mailer.deliver(1)\n",
}

GO_INTERFACE = {
    "go.mod": "module a\n",
    "api.go": dedent("""\
        package a

        type Store interface {
        \tLoadAll() int
        \tClose()
        }
    """),
    "disk.go": dedent("""\
        package a

        type Disk struct{}

        func (d Disk) LoadAll() int {
        \treturn 1
        }

        func (d Disk) Close() {}
    """),
}

HALF_DONE = {
    "a disabled JUnit test": Case(
        before={
            "src/test/java/ATest.java": "class ATest {\n  @Test\n  void adds() {\n    assertTrue(a());\n  }\n}\n"
        },
        after={"src/test/java/ATest.java": Replace("  @Test\n", "  @Test\n  @Disabled\n")},
        places=["src/test/java/ATest.java:3"],
    ),
    "a function of another crate": Case(
        before={
            "disk/src/a.rs": "pub fn init_locks() {}\n",
            "app/src/b.rs": "fn b() { disk::init_locks(); }\n",
        },
        after={"disk/src/a.rs": ""},
        places=["app/src/b.rs:1"],
    ),
    "a path in two of three imports": Case(
        before={f"{name}.rs": "use term::tty::Screen;\n" for name in "abc"},
        after={f"{name}.rs": Replace("term::tty", "tty") for name in "ab"},
        places=["c.rs:1"],
    ),
    "a helper of Ruby specs": Case(
        before={
            "spec/support/waiting.rb": "module Waiting\n  def wait_for_report\n  end\nend\n",
            "spec/a_spec.rb": "it 'waits' do\n  wait_for_report\nend\n",
        },
        after={"spec/support/waiting.rb": "module Waiting\nend\n"},
        places=["spec/a_spec.rb:2"],
    ),
    # Left behind: a definition.
    "a method": Case(
        before=METER_CLASS,
        after={"meter.py": Replace("    def recalibrate(self):\n        pass\n\n", "")},
        places=["meter.py:3", "run.py:5", "README.md:1"],
        says="was removed from meter.py",
    ),
    "a method that another class has": Case(
        before=METER_CLASS,
        after={"meter.py": Replace("def reset", "def restart")},
        places=["run.py:6"],
        says="renamed to `restart`",
    ),
    "a method that calls another of its base": Case(
        before={
            "a.py": dedent("""\
                import lib


                class A(lib.Model):
                    def safety_filter(self):
                        return super().all()
            """),
            "b.py": dedent("""\
                def b(status):
                    status.safety_filter()
            """),
        },
        after={
            "a.py": dedent("""\
                import lib


                class A(lib.Model):
                    pass
            """),
        },
        places=["b.py:2"],
    ),
    "an enum member": Case(
        before={
            "status.py": dedent("""\
                class Status(Enum):
                    OPEN = 1
                    CLOSED = 2
            """),
            "a.py": dedent("""\
                from status import Status

                x = Status.CLOSED
                y = door.CLOSED
            """),
            "door.py": "CLOSED = 0\n",
        },
        after={"status.py": Replace("    CLOSED = 2\n", "")},
        places=["a.py:3"],
    ),
    "a field": Case(
        before={
            "cart.py": dedent("""\
                class Cart(Model):
                    gift_note: str = ''

                    def show(self):
                        return self.gift_note + self.gift_note
            """),
            "Cart.vue": dedent("""\
                <template>
                  <p>{{ cart.giftNote }}</p>
                </template>
            """),
            "migrations/0001_first.py": "add_column('gift_note')\n",
            "notes.py": dedent("""\
                # Orders print the gift_note.


                # It is no longer the gift_note.
            """),
        },
        after={"cart.py": Replace("gift_note: str", "gift_text: str")},
        places=["Cart.vue:2", "cart.py:5", "notes.py:1"],
        says="renamed to `gift_text`",
    ),
    "a command that a test is named after": Case(
        before={
            "lib/cli.rb": dedent("""\
                class Cli
                  def clear_host_folder
                  end
                end
            """),
            "test/cli_test.rb": dedent("""\
                class CliTest < Test
                  test "clear_host_folder" do
                    run("clear_host_folder")
                  end
                end
            """),
        },
        after={
            "lib/cli.rb": dedent("""\
                class Cli
                end
            """),
        },
        places=["test/cli_test.rb:2", "test/cli_test.rb:3"],
    ),
    "the last implementation": Case(
        before=GO_INTERFACE,
        after={"disk.go": Replace("LoadAll", "ReadAll")},
        places=["api.go:4"],
        says="renamed to `ReadAll`",
    ),
    "a method of a Go interface": Case(
        before=GO_INTERFACE,
        after={"api.go": Replace("LoadAll", "ReadAll")},
        places=["disk.go:5"],
    ),
    "a method of a TypeScript interface": Case(
        before={
            "api.ts": dedent("""\
                export interface Store {
                  loadAll(): number;
                }
            """),
            "disk.ts": dedent("""\
                import { Store } from './api';
                export class Disk implements Store {
                  loadAll() {
                    return 1;
                  }
                }
            """),
        },
        after={"api.ts": Replace("loadAll", "readAll")},
        places=["disk.ts:3"],
    ),
    # Left behind: a file or an export.
    "a moved module": Case(
        before=PYTHON_PACKAGE,
        after={
            "shop/money.py": None,
            "shop/cash.py": PYTHON_PACKAGE["shop/money.py"],
        },
        places=["direct.py:1", "shop/__init__.py:1", "docs/a.md:1"],
        says="moved to shop/cash.py",
    ),
    "a moved script": Case(
        before=TYPESCRIPT_LIBRARY,
        after={
            "lib/money.ts": None,
            "cash.ts": TYPESCRIPT_LIBRARY["lib/money.ts"],
        },
        places=["lib/index.ts:1"],
    ),
    "a name in __init__": Case(
        before=PYTHON_PACKAGE,
        after={"shop/__init__.py": "\n"},
        places=["app.py:1", "app.py:3"],
        says="no longer passes on `total`",
    ),
    "a name in an index file": Case(
        before=TYPESCRIPT_LIBRARY,
        after={"lib/index.ts": "export {};\n"},
        places=["app.ts:1", "app.ts:2"],
    ),
    "an export": Case(
        before=TYPESCRIPT_LIBRARY,
        after={"lib/money.ts": Replace("export ", "")},
        places=["lib/index.ts:1", "app.ts:1"],
        says="no longer exports",
    ),
    # Left behind: a name in a string.
    "an environment variable": Case(
        before=ENVIRONMENT_VARIABLE,
        after={"app/settings.py": Replace("SIGNUP", "JOINING")},
        places=[".github/workflows/ci.yml:2", "compose.yml:4", "AGENTS.md:1"],
        says="renamed to `ALLOW_JOINING`",
    ),
    "a flag": Case(
        before=CLI_FLAG,
        after={"cli.py": Replace("dry-run", "preview")},
        places=["README.md:1"],
        says="renamed to `--preview`",
    ),
    "a setting": Case(
        before={
            "mail.py": 'host = config.get("mail.host")\n',
            "config.yml": dedent("""\
                mail:
                  host: x
                host: y
            """),
        },
        after={"mail.py": Replace("mail.host", "mail.server")},
        places=["config.yml:2"],
    ),
    "a make target": Case(
        before={
            "Makefile": dedent("""\
                lint:
                \truff
            """),
            "README.md": "Run `make lint`.\n",
        },
        after={
            "Makefile": dedent("""\
                check:
                \truff
            """),
        },
        places=["README.md:1"],
        says="`check`",
    ),
    "a route": Case(
        before=HTTP_ROUTE,
        after={"api.py": Replace('/receipt"', '/invoice"')},
        places=["web.ts:1", "docs/api.md:1"],
        says="became `GET /api/orders/*/invoice`",
    ),
    "a route's name": Case(
        before=NAMED_ROUTE,
        after={"urls.py": Replace("cart_page", "basket_page")},
        places=["templates/a.html:1"],
    ),
    "a key in the language file": Case(
        before=TRANSLATIONS,
        after={"locales/en.json": Replace('"empty"', '"blank"')},
        places=["Cart.vue:2"],
        says="renamed to `cart.blank`",
    ),
    "a key in code": Case(
        before=TRANSLATIONS,
        after={"Cart.vue": Replace("empty", "blank")},
        places=["locales/en.json:3", "Cart.vue:2"],
    ),
    # Does not fit.
    "a new request": Case(
        before=HTTP_ROUTE,
        after={
            "web.ts": dedent("""\
                export const get = (id) => fetch(`/api/orders/${id}/receipt`);
                fetch(`/api/orders/1/refund`);
            """),
        },
        places=["web.ts:2"],
        says="No route answers",
    ),
    "a new use of a route's name": Case(
        before=NAMED_ROUTE,
        after={"templates/b.html": "{% url 'till_page' %}\n"},
        places=["templates/b.html:1"],
    ),
    "an unknown key": Case(
        before=TRANSLATIONS,
        after={
            "a.ts": dedent("""\
                t('cart.full');
                t('cart.items');
                t('cart.' + a);
            """),
        },
        places=["a.ts:1"],
        says="No language file",
    ),
    "a new import": Case(
        before=TYPESCRIPT_LIBRARY,
        after={"b.ts": "import { total, tax } from './lib/money';\n"},
        places=["b.ts:1"],
        says="`tax`",
    ),
    "a new parameter": Case(
        before=PYTHON_CALLS,
        after={"pay.py": Replace("amount,", "amount, to,")},
        places=["a.py:3", "a.py:4"],
        says="lacks `to`",
    ),
    "a renamed keyword": Case(
        before=PYTHON_CALLS,
        after={"pay.py": Replace("fast", "quick")},
        places=["a.py:4"],
        says="passes `fast`",
    ),
    "a required Ruby keyword": Case(
        before=RUBY_CALL,
        after={"app/mailer.rb": Replace("(to)", "(to, via:)")},
        places=["app/a.rb:1"],
    ),
    "a keyword of a Ruby constructor": Case(
        before={
            "app/cart.rb": dedent("""\
                class Cart
                  def initialize(to:)
                  end
                end
            """),
            "app/a.rb": dedent("""\
                Cart.new(to: 1, via: 2)
                Cart.new(to: 1)
                Cart.all
            """),
        },
        after={
            "app/cart.rb": dedent("""\
                class Cart
                  def initialize(to:, via:)
                  end
                end
            """),
        },
        places=["app/a.rb:2"],
        says="lacks `via`",
    ),
    "a Go parameter": Case(
        before={
            "go.mod": "module a\n",
            "a.go": dedent("""\
                package a

                func Pay(a int) {}
            """),
            "b.go": dedent("""\
                package a

                func b() { Pay(1) }
            """),
        },
        after={"a.go": Replace("a int", "a, b int")},
        places=["b.go:3"],
    ),
    "a TypeScript parameter": Case(
        before=TYPESCRIPT_LIBRARY,
        after={"lib/money.ts": Replace("a: number", "a: number, b: Map<A, B>")},
        places=["app.ts:2"],
    ),
    "several names that one file lost and another still has": Case(
        before={
            "rates.py": "def air_rate():\n    pass\n\n\ndef sea_rate():\n    pass\n\n\nKEPT = 1\n",
            "README.md": "Call `air_rate`.\n\nOr call `sea_rate`.\n",
        },
        after={"rates.py": "KEPT = 1\n"},
        places=["README.md:1", "README.md:3"],
        says="The same goes for `sea_rate`.",
    ),
    "a Ruby method that goes while its class gains a validation and a mixin": Case(
        before={
            "app/models/token.rb": "module Token\nend\n",
            "app/models/story.rb": "class Story\n  def self.title_minimum_length\n    3\n  end\nend\n",
            "app/views/form.html.erb": "<%= Story.title_minimum_length %>\n",
        },
        after={"app/models/story.rb": "class Story\n  include Token\n  validates :title\nend\n"},
        places=["app/views/form.html.erb:1"],
    ),
    "a short member in a template that does not name its type": Case(
        before={
            "shop/models.py": "class Cart:\n    total = 0\n    gift_note = ''\n",
            "templates/detail.html": "<p>{{ object.gift_note }}</p>\n",
        },
        after={"shop/models.py": Replace("    gift_note = ''\n", "")},
        places=["templates/detail.html:1"],
    ),
    # Half applied.
    "a value that changed twice in one file, and not in another": Case(
        before={
            "a.py": "def a():\n    return get(url, timeout=30)\n\n\ndef b():\n    return get(url, timeout=30)\n",
            "c.py": "def c():\n    return get(url, timeout=30)\n",
        },
        after={"a.py": Replace("30", "60")},
        places=["c.py:2"],
    ),
    "one of two copies": Case(
        before=COPIED_FUNCTIONS,
        after={"air.py": Replace("price, 2", "price, 3")},
        places=["sea.py:4"],
        says="copy of the lines",
    ),
    "a guard in one of two copies": Case(
        before=COPIED_FUNCTIONS,
        after={"air.py": Replace("    price +=", "    if not price:\n        return 0\n    price +=")},
        places=["sea.py:2"],
    ),
    "another library in two of three imports": Case(
        before={f"{name}.ts": f"import _debug from 'debug'\nexport const {name} = 1\n" for name in "abc"},
        after={f"{name}.ts": Replace("_debug from 'debug'", "{ createDebug } from 'obug'") for name in "ab"},
        places=["c.ts:1"],
    ),
    "a method of a dispatcher, which is named like a gem": Case(
        before={
            "Gemfile": 'gem "redis"\n',
            "lib/dispatcher.rb": "class Dispatcher\n  def run\n    redis.ping\n  end\n\n  def redis\n  end\nend\n",
        },
        after={"lib/dispatcher.rb": Replace("\n  def redis\n  end\n", "")},
        places=["lib/dispatcher.rb:3"],
    ),
    "a moved file in a bundler's alias": Case(
        before={
            "src/shop/money.js": "export const total = 1;\n",
            "vite.config.js": "export default { alias: { money: './src/shop/money.js' } };\n",
        },
        after={"src/shop/money.js": None, "src/shop/cash.js": "export const total = 1;\n"},
        places=["vite.config.js:1"],
    ),
    "two of three places": Case(
        before={
            "a.py": dedent("""\
                def a():
                    return get(url, timeout=30)
            """),
            "b.py": dedent("""\
                def b():
                    return get(url, timeout=30)
            """),
            "c.py": dedent("""\
                def c():
                    return get(url, timeout=30)
            """),
        },
        after={
            "a.py": Replace("30", "60"),
            "b.py": Replace("30", "60"),
        },
        places=["c.py:2"],
        says="timeout=60",
    ),
    "a signature in two of three subclasses": Case(
        before={
            "base.py": dedent("""\
                class Base:
                    pass
            """),
            "a.py": dedent("""\
                from base import Base


                class A(Base):
                    def fetch(self, key):
                        pass
            """),
            "b.py": dedent("""\
                from base import Base


                class B(Base):
                    def fetch(self, key):
                        pass
            """),
            "c.py": dedent("""\
                from base import Base


                class C(Base):
                    def fetch(self, key):
                        pass
            """),
        },
        after={
            "a.py": Replace("key)", "key, fresh=False)"),
            "b.py": Replace("key)", "key, fresh=False)"),
        },
        places=["c.py:5"],
        says="fresh=False",
    ),
    "two lines about a local variable": Case(
        before={
            "a.py": dedent("""\
                def a():
                    items = load_all()
                    return (
                        sorted(items) or None)
            """),
            "b.py": dedent("""\
                def b():
                    items = load_all()
                    return (
                        sorted(items) or None)
            """),
            "c.py": dedent("""\
                def c():
                    items = load_all()
                    return (
                        sorted(items) or None)
            """),
        },
        after={
            "a.py": Replace("items", "orders"),
            "b.py": Replace("items", "orders"),
        },
        places=["c.py:2"],
        says="orders",
    ),
    # Weakened tests.
    "a skipped test": Case(
        before=TESTED_CODE,
        after={"tests/test_money.py": Replace("def test", "@pytest.mark.skip\ndef test")},
        places=["tests/test_money.py:4"],
    ),
    "an emptied test": Case(
        before=TESTED_CODE,
        after={"tests/test_money.py": Replace("assert total() == 1", "pass")},
        places=["tests/test_money.py:4"],
    ),
    "a skipped script test": Case(
        before=TESTED_CODE,
        after={"a.test.ts": Replace("it(", "it.skip(")},
        places=["a.test.ts:1"],
    ),
    "a test crossed out": Case(
        before=TESTED_CODE,
        after={"a.test.ts": Replace("it(", "xit(")},
        places=["a.test.ts:1"],
    ),
    "a skipped Go test": Case(
        before=TESTED_CODE,
        after={"a_test.go": Replace("\tassert", '\tt.Skip("later")\n\tassert')},
        places=["a_test.go:4"],
    ),
}

FINISHED = {
    # The old calls still fit.
    "an optional parameter": Case(
        before=PYTHON_CALLS,
        after={"pay.py": Replace("False", "False, note=''")},
    ),
    "a Ruby keyword with a default": Case(
        before=RUBY_CALL,
        after={"app/mailer.rb": Replace("(to)", "(to, via: :mail)")},
    ),
    "an optional prop": Case(
        before={
            "Card.tsx": dedent("""\
                interface Props {
                  title: string;
                }
                export function Card({ title }: Props) {}
            """),
            "App.tsx": dedent("""\
                import { Card } from './Card';
                const a = <Card title='a' />;
            """),
        },
        after={
            "Card.tsx": dedent("""\
                interface Props {
                  title: string;
                  wide?: boolean;
                }
                export function Card({ title, wide }: Props) {}
            """),
        },
    ),
    # The removed name still works.
    "a move behind a star": Case(
        before=TYPESCRIPT_LIBRARY,
        after={
            "lib/money.ts": "export * from './sums';\n",
            "lib/sums.ts": TYPESCRIPT_LIBRARY["lib/money.ts"],
        },
    ),
    "a removed override": Case(
        before={
            "a.py": dedent("""\
                import lib


                class A(lib.View):
                    def get_context(self):
                        return super().get_context()

                    def b(self):
                        self.get_context()
            """),
        },
        after={
            "a.py": dedent("""\
                import lib


                class A(lib.View):
                    def b(self):
                        self.get_context()
            """),
        },
    ),
    "a library's function in place of ours": Case(
        before={
            "a.py": dedent("""\
                def slug_of(a):
                    pass


                slug_of(1)
            """),
            "README.md": "`slug_of`\n",
        },
        after={
            "a.py": dedent("""\
                from lib import slug_of

                slug_of(1)
            """),
        },
    ),
    "an interface that becomes a type": Case(
        before={
            "a.ts": dedent("""\
                interface Step {
                  dropped: number;
                }
            """),
        },
        after={
            "a.ts": dedent("""\
                type Step = Base & {
                  dropped: number;
                };
            """),
        },
    ),
    "a method that leaves an interface": Case(
        before=GO_INTERFACE,
        after={"api.go": Replace("\tLoadAll() int\n", "")},
    ),
    "a constructor that is now derived": Case(
        before={
            "a.rs": dedent("""\
                pub struct Shop;
                impl Shop {
                    pub fn new() -> Self { Shop }
                }
                fn main() { Shop::new(); }
            """),
        },
        after={
            "a.rs": dedent("""\
                #[derive(Constructor)]
                pub struct Shop;
                fn main() { Shop::new(); }
            """),
        },
    ),
    "a method that is now spread in": Case(
        before={
            "a.ts": dedent("""\
                export const store = {
                  byId() {},
                  all() { this.byId() },
                };
            """),
        },
        after={
            "a.ts": dedent("""\
                export const store = {
                  ...vault(),
                  all() { this.byId() },
                };
            """),
        },
    ),
    "properties that move into the parameter": Case(
        before={
            "a.tsx": dedent("""\
                type Props = {
                  groupId: string;
                };
                export function A({ groupId }: Props) {
                  return groupId;
                }
            """),
        },
        after={
            "a.tsx": dedent("""\
                export function A({ groupId }: { groupId: string }) {
                  return groupId;
                }
            """),
        },
    ),
    "a move where imports are automatic": Case(
        before={
            "nuxt.config.ts": "",
            "A.vue": dedent("""\
                <script setup>
                const toColor = (a) => a;
                </script>
                <template>{{ toColor(1) }}</template>
            """),
        },
        after={
            "A.vue": "<template>{{ toColor(1) }}</template>\n",
            "utils/a.ts": "export const toColor = (a) => a;\n",
        },
    ),
    "a package that moves into src": Case(
        before={
            "shop/a.py": "A = 1\n",
            "b.py": "# See shop.a for more.\n",
        },
        after={
            "shop/a.py": None,
            "src/shop/a.py": "A = 1\n",
        },
    ),
    "a variable whose name is now put together": Case(
        before=ENVIRONMENT_VARIABLE,
        after={
            "app/settings.py": dedent("""\
                import os

                OPEN = [os.environ.get(f"{verb}_SIGNUP") for verb in VERBS]
            """),
        },
    ),
    "a route that changes its case": Case(
        before=HTTP_ROUTE | {"web.ts": ""},
        after={"api.py": Replace('receipt"', 'Receipt"')},
    ),
    # The remaining mentions mean something else.
    "a library's class of the same name": Case(
        before={
            "a.py": dedent("""\
                class TlsContext:
                    pass
            """),
            "b.py": dedent("""\
                import ssl

                ssl.TlsContext()
            """),
        },
        after={"a.py": ""},
    ),
    "a Go field of the same name": Case(
        before={
            "a.go": dedent("""\
                package a

                var slash = 1
            """),
            "b.go": dedent("""\
                package a

                var b []struct {
                \tslash bool
                }
            """),
        },
        after={"a.go": "package a\n"},
    ),
    "a library's constant of the same name": Case(
        before={
            "A.java": dedent("""\
                class A {
                  static final int DAY_OF_MONTH = 1;
                }
            """),
            "B.java": dedent("""\
                import java.util.Calendar;
                class B {
                  int b = Calendar.DAY_OF_MONTH;
                }
            """),
        },
        after={
            "A.java": dedent("""\
                class A {
                }
            """),
        },
    ),
    "a function named like a library's method": Case(
        before={
            "a.rs": "pub fn to_pairs() {}\n",
            "b.rs": "fn b() { make().to_pairs(); }\n",
        },
        after={"a.rs": ""},
    ),
    "a method of a library's module": Case(
        before={
            "app/cell.rb": dedent("""\
                class Cell
                  def self.load_groups
                  end
                end
            """),
            "app/a.rb": "Rails.load_groups\n",
        },
        after={
            "app/cell.rb": dedent("""\
                class Cell
                end
            """),
        },
    ),
    "a helper of another test": Case(
        before={
            "a.spec.ts": dedent("""\
                import 'x';
                const mockGet = 1;
            """),
            "b.spec.ts": dedent("""\
                const { mockGet } = make();
                mockGet();
            """),
        },
        after={"a.spec.ts": "import 'x';\n"},
    ),
    "a method of another component": Case(
        before={
            "A.vue": dedent("""\
                <script>
                export default {
                  methods: {
                    checkStatus() {},
                  },
                };
                </script>
            """),
            "B.vue": dedent("""\
                <script>
                const pay = ({ checkStatus }) => checkStatus;
                </script>
            """),
        },
        after={
            "A.vue": dedent("""\
                <script>
                export default {};
                </script>
            """),
        },
    ),
    "a word with a digit": Case(
        before={
            "a.ts": "export const md5 = () => 1;\n",
            "api.yml": "format: md5\n",
        },
        after={"a.ts": ""},
    ),
    "another program's variable": Case(
        before={
            "a.py": 'T = os.environ["GH_TOKEN"]\n',
            "ci.yml": dedent("""\
                env:
                  GH_TOKEN: x
            """),
        },
        after={"a.py": ""},
    ),
    "a placeholder": Case(
        before={
            "public/cache/.gitkeep": "",
            "a.py": "# Writes to public/cache/pages.\n",
        },
        after={"public/cache/.gitkeep": None},
    ),
    # The remaining mentions are in files that need not keep up.
    "a finished ticket": Case(
        before={
            "a.py": dedent("""\
                def slug_of(a):
                    pass
            """),
            "work/7.md": dedent("""\
                ---
                status: Done
                ---
                Use `slug_of`.
            """),
            "NOTES.md": "- [x] Write `slug_of`\n",
        },
        after={"a.py": ""},
    ),
    "a baseline of a type checker": Case(
        before={
            "a.py": dedent("""\
                def slug_of(a):
                    pass
            """),
            ".types-baseline.json": '["slug_of is untyped"]\n',
        },
        after={"a.py": ""},
    ),
    "a translation with a long code": Case(
        before=TRANSLATIONS
        | {
            "locales/bar.json": '{"cart.empty": "Nix"}\n',
            "Cart.vue": "",
        },
        after={"locales/en.json": Replace('"empty"', '"blank"')},
    ),
    # No secret was added.
    "a made-up password in a test": Case(
        before=TESTED_CODE,
        after={"tests/test_url.py": "URL = 'https://tom:pa55word-of-some-length@example.org'\n"},
    ),
    "an edit beside an old password": Case(
        before={"run.sh": "SECRET_KEY=Qx7vTTm29LpzRw4 serve\n"},
        after={"run.sh": "SECRET_KEY=Qx7vTTm29LpzRw4 serve --fast\n"},
    ),
    "a key for tests": Case(
        before=TESTED_CODE,
        after={"tests/certs/server.key": "Qx7vTTm29LpzRw4\n"},
    ),
    "a type and a member that look like secrets": Case(
        before=TESTED_CODE,
        after={
            "a.rs": dedent("""\
                fn a(
                    encryption_key: &PasetoV4Key,
                ) {}
            """),
            "a.js": "const token = this.$parent.form.Chat360messengerAuthToken;\n",
        },
    ),
    "a variable's name beside a secret's": Case(
        before=TESTED_CODE,
        after={"a.ts": 'oauth(Auth0Provider, "AUTH0_CLIENT_ID", "AUTH0_CLIENT_SECRET");\n'},
    ),
    # Nothing is wrong, or there is only a hint.
    "a whole rename": Case(
        before=ENVIRONMENT_VARIABLE,
        after={
            "app/settings.py": Replace("SIGNUP", "JOINING"),
            "compose.yml": Replace("SIGNUP", "JOINING"),
            ".github/workflows/ci.yml": Replace("SIGNUP", "JOINING"),
            "AGENTS.md": Replace("SIGNUP", "JOINING"),
        },
    ),
    "new code without tests": Case(
        before=TESTED_CODE,
        after={
            "errors.py": dedent("""\
                class Refused(Exception):
                    pass
            """),
            "migrations/0002_a.py": dedent("""\
                def up():
                    pass
            """),
        },
    ),
    "a skip with a condition": Case(
        before=TESTED_CODE,
        after={"tests/test_money.py": Replace("def test", "@pytest.mark.skipif(WINDOWS)\ndef test")},
    ),
    "a request to another server": Case(
        before=HTTP_ROUTE,
        after={"sms.ts": "fetch(`${gateway}/api/sessions/${id}/text`);\n"},
    ),
    "a key in a dictionary with an unusual name": Case(
        before=TRANSLATIONS
        | {
            "locales/en.words.ts": dedent("""\
                export default {
                  'cart.full': 'Full',
                };
            """),
        },
        after={"a.ts": "t('cart.full');\n"},
    ),
    "a feature of one copy": Case(
        before=COPIED_FUNCTIONS,
        after={
            "air.py": dedent("""\
                FUEL = 2
                def by_air(parcel):
                    price = parcel.weight * RATE * FUEL
                    price += insurance(parcel.value)
                    return round(price, 2)
            """),
        },
    ),
    "a common line of markup": Case(
        before={
            "views/a.html": '<div class="flex row">\n',
            "pages/a.html": '<div class="flex row">\n',
            "components/a.html": '<div class="flex row">\n',
        },
        after={
            "views/a.html": '<div class="flex wide row">\n',
            "pages/a.html": '<div class="flex wide row">\n',
        },
    ),
    "a method that a new trait supplies": Case(
        before={
            "a.rs": "struct Job;\nimpl Job {\n    fn percent(self) {}\n}\nfn a(job: Job) { job.percent(); }\n",
            "b.rs": "trait Progress {\n    fn percent(self) {}\n}\n",
        },
        after={"a.rs": "struct Job;\nimpl Progress for Job {\n}\nfn a(job: Job) { job.percent(); }\n"},
    ),
    "a variable that the settings read": Case(
        before={
            "Kernel.php": "<?php\n$a = getenv('STORE_URL');\n",
            "config.yml": 'url: "%env(STORE_URL)%"\n',
        },
        after={"Kernel.php": "<?php\n", "other.yml": 'secret: "%env(APP_SECRET)%"\n'},
    ),
    "a variable that was set for another program": Case(
        before={
            "build.rs": 'fn a() { cmd.env("ALLOC_PAGE_SIZE", "16"); }\n',
            "ci.yml": "ALLOC_PAGE_SIZE: 16\n",
        },
        after={"build.rs": ""},
    ),
    "properties that move into a parameter of several lines": Case(
        before={
            "a.ts": "type Sent = {\n  url: string;\n};\nexport function a({\n  url,\n}: Sent) {\n  return url;\n}\n"
        },
        after={"a.ts": "export function a({\n  url,\n}: { url: string }) {\n  return url;\n}\n"},
    ),
    "a route that moves into another file's table": Case(
        before=HTTP_ROUTE,
        after={"api.py": "", "table.py": 'register(receipt, path="/api/orders/{id}/receipt")\n'},
    ),
    "a function that shares its name with a translation key": Case(
        before={
            "a.ts": "export function uploadImage() {}\n",
            "locales/en.json": '{"uploadImage": "Upload"}\n',
        },
        after={"a.ts": ""},
    ),
    "a type of another package with the same name": Case(
        before={f"{name}/a.go": f"package {name}\n\ntype client struct {{\n}}\n" for name in "abc"},
        after={f"{name}/a.go": Replace("client", "Client") for name in "ab"},
    ),
    "a made-up password in a translation": Case(
        before=TRANSLATIONS,
        after={"locales/es.json": '{"hint": "smtp://usuario:contrasena9@host:25"}\n'},
    ),
    "a function that was named like its module": Case(
        before={
            "shop/by_name.py": "def by_name():\n    pass\n",
            "a.py": "from shop.by_name import by_name\n",
        },
        after={
            "shop/by_name.py": Replace("by_name", "find"),
            "a.py": Replace("import by_name", "import find"),
        },
    ),
    # What is left has another meaning, or stays on purpose.
    "a member whose short name another package uses as a key": Case(
        before={
            "cache/entry.go": "package cache\n\ntype slot struct {\n\tkey string\n\tcreatedAt int\n}\n",
            "api/post.go": 'package api\n\nvar fields = []string{"createdAt"}\n',
        },
        after={"cache/entry.go": Replace("\tcreatedAt int\n", "")},
    ),
    "a column that a query now computes": Case(
        before={
            "db/schema.sql": "CREATE TABLE visits (\n  id int,\n  load_median float\n);\n",
            "report.py": 'QUERY = "select avg(load) as load_median from visits"\n',
        },
        after={"db/schema.sql": Replace(",\n  load_median float", "")},
    ),
    "a script's variable that is now set in branches": Case(
        before={"log.sh": 'COMMIT_LIST=$(git log)\necho "$COMMIT_LIST"\n'},
        after={"log.sh": Replace("COMMIT_LIST=$(git log)", "if true; then\n  COMMIT_LIST=$(git log)\nfi")},
    ),
    "a patch of a library's module": Case(
        before={"config/initializers/js.rb": "module JsRoutes\n  ALL = 1\nend\nJsRoutes.configure\n"},
        after={"config/initializers/js.rb": "JsRoutes.configure\n"},
    ),
    "a file that is read only if it exists": Case(
        before={
            "state/pre.json": "{}\n",
            "state/a": "",
            "ci.sh": "[ -f state/pre.json ] &&\n  cat state/pre.json\n",
        },
        after={"state/pre.json": None},
    ),
    "the last file of a folder that a generator fills": Case(
        before={"app/listeners/mail.py": "A = 1\n", "app/main.py": 'GENERATE_INTO = "app/listeners"\n'},
        after={"app/listeners/mail.py": None},
    ),
    "a new key with a default on the next line": Case(
        before=TRANSLATIONS,
        after={"bar.ts": "t('cart.count', {\n  count,\n  defaultValue: 'Some',\n});\n"},
    ),
    "an edit of one file's declarations, with an equal line in another file": Case(
        before={
            "a.go": "package c\n\nvar a = Cmd{\n\tArgs: cobra.AtLeast(2),\n}\nvar b = Cmd{\n\tArgs: cobra.AtLeast(2),\n}\n",
            "c.go": "package c\n\nvar c = Cmd{\n\tArgs: cobra.AtLeast(2),\n}\n",
        },
        after={"a.go": Replace("AtLeast(2)", "Between(2, 3)")},
    ),
    "a sentence that is printed for users": Case(
        before={"shop/update.py": "def update():\n    pass\n"},
        after={"shop/update.py": Replace("pass", 'print("Update complete.")')},
    ),
    "a message and a variable that only stand beside a word for secrets": Case(
        before={"a.ts": "export {};\n"},
        after={
            "a.ts": "throw toAuthError(error, 'Session refresh failed');\n",
            "b.go": "package b\n\nfunc f() {\n\treq.IsSecret = &templateVarsUpdateSecret\n}\n",
        },
    ),
    "a Rails route with a dash in its path": Case(
        before={
            "config/routes.rb": 'Rails.application.routes.draw do\n  get "setup/step-two", to: "users#two"\nend\n',
            "app/controllers/users_controller.rb": "class UsersController\n  def one\n    nil\n  end\nend\n",
        },
        after={"app/controllers/users_controller.rb": Replace("nil", "redirect_to setup_step_two_path")},
    ),
    "placeholders, limits and made-up keys": Case(
        before={"a.py": "A = 1\n"},
        after={
            "a.py": 'LIMITS = {"change_password": "5/m/user"}\nHINT = "ghp_' + "x" * 36 + '"\n',
            "tests/test_a.py": 'KEY = "sk-or-v1-deadbeefdeadbeef"\n',
        },
    ),
    "a module's own constant, whose name is also a key elsewhere": Case(
        before={
            "grid.ts": "import a from 'a';\nconst gridColumns = 2;\nexport const B = a;\n",
            "form.ts": "export const label = 'field.gridColumns';\n",
        },
        after={"grid.ts": Replace("const gridColumns = 2;\n", "")},
    ),
    "a Svelte variable that is now declared by its assignment": Case(
        before={
            "Page.svelte": "<script>\n  let dayEvents = [];\n  $: dayEvents = load();\n</script>\n{dayEvents}\n"
        },
        after={"Page.svelte": Replace("  let dayEvents = [];\n", "")},
    ),
    "a function whose parameters now come from its variable's type": Case(
        before={"a.ts": "const get = (url: string, more?: More) => fetch(url, more);\nget('a');\n"},
        after={"a.ts": Replace("get = (url: string, more?: More)", "get: typeof fetch = (url, more)")},
    ),
    "a renamed method whose old name is another service's parameter": Case(
        before={
            "agent.rb": "class Agent\n  def safety_identifier\n    @user\n  end\nend\n",
            "api.rb": "# Sends safety_identifier.\ndef payload(user)\n  { safety_identifier: user }\nend\n",
        },
        after={"agent.rb": Replace("safety_identifier", "end_user")},
    ),
    "a name in a plan, and in a rule that forbids it": Case(
        before={
            "a.py": "def extract_step():\n    pass\n\n\nA = 1\n",
            "TODO_steps.md": "Call `extract_step`.\n",
            "AGENTS.md": "Steps are a table, never an `extract_step` call.\n",
        },
        after={"a.py": "A = 1\n"},
    ),
    "a test's compose file, whose name every project has": Case(
        before={"e2e/docker-compose.yml": "services: {}\n", "docs/run.md": "Edit your docker-compose.yml.\n"},
        after={"e2e/docker-compose.yml": None, "e2e/compose.yaml": "services: {}\n"},
    ),
    "a small bundle": Case(
        before={"a.js": "export {};\n"},
        after={"out/page.js": "var a=1;" * 200 + 'var b={password:"Xk9mQ2vLp8wRt5zN"};'},
    ),
    "a Vue value that is now only a prop": Case(
        before={
            "View.vue": "<template><p>{{ libraryId }}</p></template>\n<script>\nexport default {\n"
            "  props: { libraryId: { type: String } },\n  computed: {\n    libraryId() {\n      return 1;\n    },\n  },\n};\n</script>\n"
        },
        after={"View.vue": Replace("    libraryId() {\n      return 1;\n    },\n", "")},
    ),
    "a class that now comes from a library, through the project's index": Case(
        before={
            "utils/lock.ts": "export class FileLock {}\n",
            "outside/index.ts": "export {};\n",
            "app.ts": "import { FileLock } from './utils/lock';\nnew FileLock();\n",
        },
        after={
            "utils/lock.ts": None,
            "outside/index.ts": "export { FileLock } from 'locks';\n",
            "app.ts": Replace("utils/lock", "outside/index"),
        },
    ),
    "a link to another project's file of the same name": Case(
        before={"build_all.mjs": "// From https://example.com/other/blob/main/build_all.mjs\nrun();\n"},
        after={
            "build_all.mjs": None,
            "build_all.js": "// From https://example.com/other/blob/main/build_all.mjs\nrun();\n",
        },
    ),
    "a new key that has only plural forms": Case(
        before=TRANSLATIONS,
        after={
            "locales/en.json": Replace(
                '"empty"', '"someLeft_one": "One",\n    "someLeft_other": "Some",\n    "empty"'
            ),
            "bar.ts": "t('cart.someLeft', { count });\n",
        },
    ),
    "a function that is commented out, like its use": Case(
        before={"a.go": "package a\n\n// get(showArchive)\nvar A = 1\n\nfunc showArchive() {}\n"},
        after={"a.go": Replace("func show", "// func show")},
    ),
    "docs that define the name for themselves, or show the old code": Case(
        before={
            "a.py": "def api_client():\n    pass\n\n\nA = 1\n",
            "docs/testing.md": "```python\ndef api_client():\n    yield 1\n```\n",
            "docs/usage.md": "**Before:**\n```python\napi_client()\n```\n",
        },
        after={"a.py": "A = 1\n"},
    ),
    "a new test that a module is gone": Case(
        before={"shop/__init__.py": "", "shop/upgrade_tool.py": "A = 1\n"},
        after={
            "shop/upgrade_tool.py": None,
            "tests/test_gone.py": "def test_gone():\n    with pytest.raises(ImportError):\n        import shop.upgrade_tool\n",
        },
    ),
    "one command's flag, while another has the same": Case(
        before={
            "sheets.go": 'package c\n\nfunc a() {\n\tcmd.Flags().String("json", "", "")\n}\n',
            "root.go": 'package c\n\nfunc b() {\n\troot.Flags().Bool("json", false, "")\n}\n',
            "README.md": "Run `tool --json`.\n",
        },
        after={"sheets.go": Replace('"json"', '"values-json"')},
    ),
    "a test of whether there is a password": Case(
        before={"a.ts": "export {};\n"}, after={"a.ts": "this.hasPassword = !!password;\n"}
    ),
    "a Svelte variable that moved into the markup": Case(
        before={
            "List.svelte": "<script>\n  const sortedItems = load();\n</script>\n{#if ok}\n{sortedItems}\n{/if}\n"
        },
        after={
            "List.svelte": "<script>\n</script>\n{#if ok}\n{@const sortedItems = load()}\n{sortedItems}\n{/if}\n"
        },
    ),
    "a removed route that only ends like a request": Case(
        before={
            "server.js": "const app = express();\napp.get('/api/users/:id/groups', list);\napp.get('/up', up);\n",
            "client.js": "fetch('/api/groups');\n",
        },
        after={"server.js": Replace("app.get('/api/users/:id/groups', list);\n", "")},
    ),
    "routes whose file no longer names its framework": Case(
        before={"keys.ts": "import { Router } from 'express';\napp.get('/v1/access-keys/:id', show);\n"},
        after={"keys.ts": Replace("import { Router } from 'express';\n", "")},
    ),
    "a key that is read from the environment": Case(
        before={"a.ts": "export {};\n"},
        after={"a.ts": "const a = {\n  secretKey: process.env.S3_SECRET_KEY!,\n};\n"},
    ),
    "a short line that stands elsewhere by chance": Case(
        before={
            f"{name}/page.js": f"function {name}() {{\n  var lines = []\n  show{name}(lines)\n}}\n"
            for name in ("one", "two", "chart")
        },
        after={f"{name}/page.js": Replace("var", "const") for name in ("one", "two")},
    ),
    # The finding is silenced.
    "a silenced line": Case(
        before=CLI_FLAG
        | {
            "README.md": dedent("""\
                <!-- cf:ignore -->
                Try `tool --dry-run`.
            """),
            "a.sh": "tool --dry-run # cf:ignore\n",
        },
        after={"cli.py": Replace("dry-run", "preview")},
    ),
    "a check that is turned off": Case(
        before=CLI_FLAG | {".cadre.toml": 'review_skip = ["left-behind"]\n'},
        after={"cli.py": Replace("dry-run", "preview")},
    ),
}
