"""Finished changes that leave something which only looks like a leftover or a slip. None gets a certain finding."""

from textwrap import dedent

from features.review.cases import TRANSLATIONS, Case, Replace

_UNRELATED_WORK = "".join(f"step_{number} = compute({number})\n" for number in range(12))
_MANY_PARAMETERS = "".join(f"  option_number_{number}?: string,\n" for number in range(30))


def _handler(name):
    return dedent(f"""\
        def delete_{name}(target):
            check_permission(target.owner)
            record(Operation.DeleteRepo, target)
            return notify_watchers(target.id)
    """)


def _new_print(statement, function="save"):
    return Case(
        before={"src/cart.ts": f"export function {function}(cart) {{\n  store(cart);\n}}\n"},
        after={"src/cart.ts": Replace("  store(cart);\n", f"  store(cart);\n  {statement}\n")},
    )


def _comment_on_a_removed_class(comment):
    return Case(
        before={
            "tabs.ts": "export class TabStore {}\nexport const A = 1;\n",
            "view.ts": f"{comment}\nrun();\n",
        },
        after={"tabs.ts": "export const A = 1;\n"},
    )


LOOK_ALIKES = {
    # Names.
    "a comment that names a predecessor": _comment_on_a_removed_class("// Replaces TabStore."),
    "a comment on legacy behaviour": _comment_on_a_removed_class("// As the legacy code did\n// (TabStore)."),
    "code that was commented out": _comment_on_a_removed_class("// const tabs = new TabStore();"),
    "a class that a library now supplies": Case(
        before={
            "ui.py": "class LiveView:\n    def print_intro_text(self):\n        pass\n",
            "run.py": "def run(view):\n    view.print_intro_text()\n",
        },
        after={"ui.py": "from termkit import LiveView\n"},
    ),
    "a private function that is named like a library's matcher": Case(
        before={
            "a.ts": "import x from 'x';\nfunction toFuzzy(item) {\n  return item;\n}\nexport const A = x;\n",
            "b.test.ts": "expect(name).not.toFuzzy('a');\n",
        },
        after={"a.ts": "import x from 'x';\nexport const A = x;\n"},
    ),
    "a method of one word that a library's object has too": Case(
        before={
            "src/channel.rs": "pub struct Channel;\nimpl Channel {\n    pub fn wobble(&self) {}\n}\n",
            "src/app.rs": "fn run() {\n    let timer = clock::every(5);\n    timer.wobble();\n}\n",
        },
        after={"src/channel.rs": "pub struct Channel;\n"},
    ),
    "a method that is named like a function of Go": Case(
        before={
            "index.go": dedent("""\
                package shop

                type index struct{ items []int }

                func (i *index) len() (n int) {
                \treturn len(i.items)
                }
            """)
        },
        after={"index.go": Replace("func (i *index) len() (n int)", "func (i *index) size() (n int)")},
    ),
    "a variable of a template's loop": Case(
        before={
            "List.vue": dedent("""\
                <script setup>
                const user = useUser()
                </script>
                <template><p v-for="user in users">{{ user.name }}</p></template>
            """)
        },
        after={"List.vue": Replace("const user = useUser()", "")},
    ),
    "a method that is now derived": Case(
        before={
            "src/lib.rs": dedent("""\
                pub struct Mode;
                impl Default for Mode {
                    fn default() -> Self { Mode }
                }
                fn mode() -> Mode { Mode::default() }
            """)
        },
        after={"src/lib.rs": "#[derive(Default)]\npub struct Mode;\nfn mode() -> Mode { Mode::default() }\n"},
    ),
    "a monkey patch of a library's module": Case(
        before={
            "spec/support/browser.rb": "# Monkeypatch.\nmodule ActionDispatch\n  A = 1\nend\n",
            "README.md": "Use `ActionDispatch::Flash`.\n",
        },
        after={"spec/support/browser.rb": None},
    ),
    "the alias of a table": Case(
        before={
            "shop.py": "def kit_items():\n    pass\n\n\nA = 1\n",
            "report.py": 'SQL = "SELECT kit_items.id FROM items AS kit_items"\n',
        },
        after={"shop.py": "A = 1\n"},
    ),
    "a proposal that is known only by its headings": Case(
        before={
            "rates.py": "def air_rate():\n    pass\n\n\nA = 1\n",
            "docs/shipping.md": "# Shipping\n\nAdd `air_rate`.\n\n## Non-goals\n\nRail.\n",
        },
        after={"rates.py": "A = 1\n"},
    ),
    "a client's page with the path of a removed route": Case(
        before={
            "urls.py": "from django.urls import path\n\nurlpatterns = [\n    path('guide/', guide),\n]\n",
            "App.jsx": 'export const page = <Route path="/guide" element={<Guide />} />;\n',
        },
        after={"urls.py": None},
    ),
    "a comment with commas among many parameters": Case(
        before={
            "run.ts": f"export function run(\n{_MANY_PARAMETERS}) {{}}\n",
            "use.ts": "import { run } from './run';\nrun();\n",
        },
        after={
            "run.ts": Replace(
                ") {}", "  /**\n   * Kept, from before, for resuming.\n   */\n  last?: string,\n) {}"
            )
        },
    ),
    "a function that moves into a script that is a template": Case(
        before={
            "map.js": "function isDarkTheme() {\n  return 1;\n}\nstart();\n",
            "page.js": "draw(OSM.isDarkTheme());\n",
            "osm.js.erb": "OSM = {\n};\n",
        },
        after={"map.js": "start();\n", "osm.js.erb": "OSM = {\n  isDarkTheme: function () {},\n};\n"},
    ),
    "a variable that a makefile has too": Case(
        before={
            "lint.sh": "LINT_BASE=main\nlint\n",
            "Makefile": "# Compares with LINT_BASE.\nLINT_BASE ?= main\n",
        },
        after={"lint.sh": "lint\n"},
    ),
    "a private variable whose name is also prose": Case(
        before={"main.go": "package main\n\nvar redirectURIs = 1\n", "README.md": "Add the redirectURIs.\n"},
        after={"main.go": "package main\n"},
    ),
    "the key of a hash": Case(
        before={
            "app/note.rb": "class Note\n  def short_note_text\n    1\n  end\nend\n",
            "app/views/_note.html.erb": '<%= t("a", :short_note_text => 1) %>\n',
        },
        after={"app/note.rb": "class Note\nend\n"},
    ),
    "a program that is named like its old folder": Case(
        before={"shop/a.txt": "A\n", "shop/b.txt": "B\n", "README.md": "Run `./shop add`.\n"},
        after={"shop/a.txt": None, "shop/b.txt": None, "a.txt": "A\n", "b.txt": "B\n"},
    ),
    "a route that moves into a named scope": Case(
        before={
            "config/routes.rb": "Rails.application.routes.draw do\n  get '/auth/failure' => 'users#fail'\nend\n",
            "app/views/a.html.erb": "<%= link_to 'Back', auth_failure_path %>\n",
        },
        after={
            "config/routes.rb": Replace(
                "get '/auth/failure' => 'users#fail'",
                "scope '/auth', as: :auth do\n    get '/failure' => 'users#fail'\n  end",
            )
        },
    ),
    "a dropped import of a name that Rust has itself": Case(
        before={
            "Cargo.toml": '[package]\nname = "shop"\n',
            "src/lib.rs": "mod cart;\npub type Result<T, E = ()> = std::result::Result<T, E>;\n",
            "src/cart.rs": "use crate::Result;\n\nfn total() -> Result<u32, ()> {\n    Ok(1)\n}\n",
        },
        after={"src/cart.rs": Replace("use crate::Result;\n", "")},
    ),
    "a helper that Go now has itself": Case(
        before={
            "a.go": "package a\n\nfunc min(a, b int) int { return a }\n\nfunc f() int { return min(1, 2) }\n"
        },
        after={"a.go": Replace("func min(a, b int) int { return a }\n", "")},
    ),
    "a module that moves into a file of its own": Case(
        before={"src/lib.rs": "pub use self::utf8::*;\nmod utf8 {\n    pub fn check() {}\n}\n"},
        after={"src/lib.rs": "pub use self::utf8::*;\nmod utf8;\n", "src/utf8.rs": "pub fn check() {}\n"},
    ),
    "a variable that is named like its package": Case(
        before={"actions/a.go": "package actions\n\nvar actions = 1\n"},
        after={"actions/a.go": "package actions\n"},
    ),
    "a key that is only no longer declared": Case(
        before={
            "config.py": "class Profile(TypedDict):\n    display_rows: int\n    theme: str\n",
            "cli.py": 'rows = values.pop("display_rows")\n',
        },
        after={"config.py": Replace("    display_rows: int\n", "")},
    ),
    "a function that is named like a part of an address": Case(
        before={
            "a.py": "def oauth_callback():\n    pass\n\n\nA = 1\n",
            "b.py": 'URL = "http://a.io/oauth_callback"\n',
        },
        after={"a.py": "A = 1\n"},
    ),
    "a placeholder of a test that is removed": Case(
        before={"spec/a_spec.rb": 'RSpec.describe Cart do\n  pending "add some examples"\nend\n'},
        after={"spec/a_spec.rb": "RSpec.describe Cart do\nend\n"},
    ),
    "a formatter's comma in one copy": Case(
        before={"repo.py": _handler("repo"), "sync.py": _handler("sync")},
        after={"sync.py": Replace("(target.id)", "(target.id,)")},
    ),
    "a migration with a short number": Case(
        before={
            "db/migration/V3__notes.sql": "-- For `gift_note`.\n",
            "cart.py": "class Cart:\n    gift_note = ''\n    total = 0\n",
        },
        after={"cart.py": Replace("    gift_note = ''\n", "")},
    ),
    "a manager that the framework supplies again": Case(
        before={
            "models.py": dedent("""\
                from django.db import models


                class Order(models.Model):
                    objects = OrderManager()
                    total = models.IntegerField()
            """),
            "views.py": "from models import Order\n\nOrder.objects.all()\n",
        },
        after={"models.py": Replace("    objects = OrderManager()\n", "")},
    ),
    "a script's helper that is named like a library's method": Case(
        before={
            "a.js": "async function waitForNavigation() {\n  return 1;\n}\nrun();\n",
            "b.js": "async function open(page) {\n  await page.waitForNavigation();\n}\n",
        },
        after={"a.js": "run();\n"},
    ),
    "a method that is named like a view helper": Case(
        before={
            "app/services/tracker.rb": "class Tracker\n  def capture(event)\n    event\n  end\nend\n",
            "app/views/shared/_modal.html.erb": "<% body = capture do %>x<% end %>\n",
        },
        after={"app/services/tracker.rb": "class Tracker\nend\n"},
    ),
    "a stub of another class's method": Case(
        before={
            "app/fetch.rb": "class Fetch\n  def self.call\n    1\n  end\nend\n",
            "app/find.rb": "class Find\n  def self.call\n    2\n  end\nend\n",
            "spec/fetch_spec.rb": dedent("""\
                RSpec.describe Fetch do
                  it "finds" do
                    allow(Find).to receive(:call)
                  end
                end
            """),
        },
        after={"app/fetch.rb": "class Fetch\nend\n"},
    ),
    "a name with a sign that makes another name of it": Case(
        before={
            "syncer.rb": "class Syncer\n  def sync_holdings\n    1\n  end\nend\n",
            "plaid.rb": "class Plaid\n  def run\n    sync_holdings!\n  end\n\n  def sync_holdings!\n  end\nend\n",
        },
        after={"syncer.rb": Replace("sync_holdings", "store_holdings")},
    ),
    "a gem's module that a test opened": Case(
        before={
            "Gemfile": 'gem "factory_bot"\n',
            "spec/support/setup.rb": "module FactoryBot\n  LIMIT = 1\nend\n",
            "spec/factories/feeds.rb": "FactoryBot.define do\nend\n",
        },
        after={"spec/support/setup.rb": "LIMIT = 1\n"},
    ),
    "a Go field that a library's struct has too": Case(
        before={
            "go.mod": "module shop\n",
            "wire/folder.go": "package wire\n\ntype Folder struct {\n\tID string\n\tReadOnly bool\n}\n",
            "db/open.go": "package db\n\nfunc open() {\n\toptions := load()\n\toptions.ReadOnly = true\n}\n",
        },
        after={"wire/folder.go": Replace("ReadOnly bool", "ReadMode bool")},
    ),
    "props that now come from a library's type": Case(
        before={
            "Item.tsx": dedent("""\
                interface ItemProps {
                  margin: string;
                  index: number;
                }
                export const Item = (props: ItemProps) => draw(props.margin, props.index);
            """)
        },
        after={
            "Item.tsx": dedent("""\
                import { ImageProps } from 'gallery';
                interface ExtraProps {
                  maxHeight: number;
                }
                export const Item = (props: ImageProps & ExtraProps) => draw(props.margin, props.index);
            """)
        },
    ),
    "a comment about a variable of the same name": Case(
        before={
            "params.ts": "export interface Params {\n  tagsFromData: boolean;\n}\n",
            "cards.ts": "const { useTags: tagsFromData } = useList();\n// tagsFromData is the server's state.\n",
        },
        after={"params.ts": Replace("tagsFromData", "tagsAllowed")},
    ),
    "a short name that is a word in a table": Case(
        before={"a.js": "function tr() {\n  return 1;\n}\n", "README.md": "| `tr` | Turkish |\n"},
        after={"a.js": Replace("tr()", "lr()")},
    ),
    "Rust's test attribute, after a module of that name went": Case(
        before={"src/lib.rs": "#[cfg(test)]\nmod test {\n    #[test]\n    fn adds() {}\n}\n"},
        after={"src/lib.rs": "#[test]\nfn adds() {}\n"},
    ),
    "an old name that is kept as an alias": Case(
        before={
            "search.py": "SEARCH_TIMEOUT = 3\nKEPT = 1\n",
            "config.json": '{"aliases": ["SEARCH_TIMEOUT"]}\n',
        },
        after={"search.py": "KEPT = 1\n"},
    ),
    "a comment that lists what its function replaces": Case(
        before={
            "pid_utils.py": "KEPT = 1\n",
            "process.py": "# Replaces:\n# - the shell script\n# - pid_utils.py\nRUNNING = 1\n",
        },
        after={"pid_utils.py": None},
    ),
    "a man page that a tool wrote, an old migration and a hidden plan": Case(
        before={
            "app.py": "def read_only_mode():\n    pass\n\n\nKEPT = 1\n",
            "man/app.7": '.\\" Man page generated from reStructuredText.\nread_only_mode\n',
            "db/old_migrations/20120704_mode.py": "read_only_mode()\n",
            ".plan/modes.md": "Call `read_only_mode()`.\n",
        },
        after={"app.py": "KEPT = 1\n"},
    ),
    "a method that Rust's strings have too": Case(
        before={
            "src/cli.rs": "pub struct Color;\n\nimpl Color {\n    pub fn as_str(&self) -> u8 {\n        1\n    }\n}\n",
            "src/files.rs": "fn shell() {\n    let name = read();\n    name.as_str();\n}\n",
        },
        after={"src/cli.rs": "pub struct Color;\n"},
    ),
    "a controller's method that a library's response has too": Case(
        before={
            "app/controllers/bots.rb": "class Bots\n  def read_body\n    1\n  end\nend\n",
            "app/models/fetch.rb": "class Fetch\n  def run(response)\n    response.read_body\n  end\nend\n",
        },
        after={"app/controllers/bots.rb": "class Bots\nend\n"},
    ),
    "a deleted patch of a framework": Case(
        before={
            "lib/rails_ext/json.rb": "module ActiveRecord\n  class Base\n    def self.has_json\n    end\n  end\nend\n",
            "app/account.rb": "class Account < ActiveRecord::Base\n  has_json :settings\nend\n",
        },
        after={"lib/rails_ext/json.rb": None},
    ),
    "an association that is named like a renamed action": Case(
        before={
            "log.rb": "class Log\n  def notify_by_email\n  end\nend\n",
            "pushes.rb": dedent("""\
                class Pushes
                  def notify_by_email
                    head :ok
                  end

                  def find
                    includes(:notify_by_email)
                  end
                end
            """),
        },
        after={"pushes.rb": Replace("def notify_by_email", "def notify_emails")},
    ),
    "a constant that was named like its class": Case(
        before={"tabs.rb": "module Tabs\n  Set = Set.new([Home, Busy, Dead])\nend\n"},
        after={"tabs.rb": Replace("Set =", "All =")},
    ),
    "a long file that a tool saved": Case(
        before={
            "app.py": "def read_only_mode():\n    pass\n\n\nKEPT = 1\n",
            "App.CodeCanvas": '"node"\n' * 2_100 + '"read_only_mode"\n',
        },
        after={"app.py": "KEPT = 1\n"},
    ),
    "an interface that now spells a column in camel case": Case(
        before={
            "audit.ts": "export interface Entry {\n  entity_type: string;\n}\n",
            "schema.ts": "export const log = table({ kind: text('entity_type') });\n",
        },
        after={"audit.ts": Replace("entity_type", "entityType")},
    ),
    "numbered SQL files and their snapshot": Case(
        before={
            "cart.py": "class Cart:\n    gift_note = ''\n    total = 0\n",
            "drizzle/0001_cart.sql": "ALTER TABLE cart ADD gift_note text;\n",
            "drizzle/meta/0001_snapshot.json": '{"gift_note": {}}\n',
        },
        after={"cart.py": Replace("gift_note", "gift_text")},
    ),
    "a method that moves into the subclasses": Case(
        before={
            "base.py": "class Base:\n    def run(self):\n        self.stop_all()\n\n    def stop_all(self):\n        pass\n",
            "fork.py": "from base import Base\n\n\nclass Fork(Base):\n    pass\n",
        },
        after={
            "base.py": Replace("\n    def stop_all(self):\n        pass\n", ""),
            "fork.py": Replace("    pass", "    def stop_all(self):\n        pass"),
        },
    ),
    "a deleted class whose method sockets have too": Case(
        before={
            "util/net.py": "class Connection:\n    def sendall(self):\n        pass\n",
            "plugins/mpd.py": "# Connection to the player.\ndef play(sock):\n    sock.sendall()\n",
        },
        after={"util/net.py": None},
    ),
    "a Rust type that is named like an imported folder": Case(
        before={
            "src/voice.rs": "pub struct AudioRecorder;\npub struct Kept;\n",
            "web/dialog.ts": "import record from '../AudioRecorder/hook';\n",
        },
        after={"src/voice.rs": "pub struct Kept;\n"},
    ),
    "a test's inner helper that is named like a key in the docs": Case(
        before={
            "tests/test_auth.py": "class TestAuth:\n    def httpGet(self):\n        pass\n\n    KEPT = 1\n",
            "docs/probes.md": "Set `httpGet:` in the probe.\n",
        },
        after={"tests/test_auth.py": "class TestAuth:\n    KEPT = 1\n"},
    ),
    "a static that moves into its function": Case(
        before={"src/link.rs": "static HOST_NAME: u8 = 1;\n\nfn host() -> u8 {\n    HOST_NAME\n}\n"},
        after={"src/link.rs": "fn host() -> u8 {\n    static HOST_NAME: u8 = 1;\n    HOST_NAME\n}\n"},
    ),
    "a type that is now passed on from a library": Case(
        before={
            "types/rules.ts": "export type MatchedRouteRules = string;\n",
            "app.ts": "import type { MatchedRouteRules } from 'shop/types';\nlet a: MatchedRouteRules;\n",
            "types/index.ts": "export * from './rules';\n",
            "tsconfig.json": '{"compilerOptions": {"paths": {"shop/types": ["./types/index.ts"]}}}\n',
        },
        after={"types/rules.ts": "export type { MatchedRouteRules } from 'rules';\n"},
    ),
    "a field that only changes its case": Case(
        before={
            "client.ts": "export interface Client {\n  runId: string;\n}\n",
            "protocol.md": "Send `run_id` first.\n",
        },
        after={"client.ts": Replace("runId", "runID")},
    ),
    "a field that lives on with a small initial": Case(
        before={
            "stub.go": "package a\n\ntype Stub struct {\n\tID int\n\tDrillFilter string\n}\n",
            "state.go": "package a\n\n// DrillFilter narrows the list.\ntype state struct {\n\tdrillFilter string\n}\n",
        },
        after={"stub.go": Replace("\tDrillFilter string\n", "")},
    ),
    # Files.
    "a file that the build writes, and git now ignores": Case(
        before={"next-env.d.ts": "export {};\n", "tsconfig.json": '{"include": ["next-env.d.ts"]}\n'},
        after={"next-env.d.ts": None, ".gitignore": "next-env.d.ts\n"},
    ),
    "a folder whose name lives on as a module": Case(
        before={
            "pages/Admin/Merger.svelte": "<p>Merge</p>\n",
            "pages/Admin/Merger/One.svelte": "<p>One</p>\n",
            "pages/Admin/Merger/Two.svelte": "<b>Two</b>\n",
            "merger.rb": 'render(inertia: "Admin/Merger")\n',
        },
        after={"pages/Admin/Merger/One.svelte": None, "pages/Admin/Merger/Two.svelte": None},
    ),
    "a path below a folder, which was wrong before": Case(
        before={
            "src/sdk/grok/a.js": "one();\n",
            "src/sdk/grok/b.js": "two();\n",
            "src/main.js": "// See src/sdk/mcp/errors.js\n",
        },
        after={"src/sdk/grok/a.js": None, "src/sdk/grok/b.js": None},
    ),
    # Calls, keys and routes.
    "a parameter that is called params": Case(
        before={"a.rb": "def render(file, params: {}, **rest)\nend\n\nrender(1, params: 2)\n"},
        after={"a.rb": Replace("**rest", "prompt: nil")},
    ),
    "a script's parameter that is called self": Case(
        before={"a.ts": "function glob(a: string, b: string, c: string) {}\nglob('1', '2', '3');\n"},
        after={"a.ts": Replace("a: string", "self: string")},
    ),
    "a Rails scope that gets another body": Case(
        before={
            "sync.rb": dedent("""\
                class Sync < ApplicationRecord
                  scope :incomplete, -> { where(status: 1) }
                  scope :visible, -> { incomplete.limit(3) }
                end
            """)
        },
        after={"sync.rb": Replace("where(status: 1)", 'where("status IN (?)", OPEN)')},
    ),
    "a new test that a call is rejected": Case(
        before={"chat.py": "def with_headers(headers=None):\n    pass\n"},
        after={
            "chat.py": Replace("=None", ""),
            "tests/test_chat.py": dedent("""\
                from chat import with_headers


                def test_needs_headers():
                    with pytest.raises(TypeError):
                        with_headers()
            """),
        },
    ),
    "a handler that ignores its last argument": Case(
        before={
            "tool.ts": "export const tool = define({\n  handler: async (request, context) => request,\n});\n",
            "run.ts": "import { tool } from './tool';\ntool.handler(1, 2);\n",
        },
        after={"tool.ts": Replace(", context", "")},
    ),
    "a key in a namespace that the loader adds": Case(
        before=TRANSLATIONS,
        after={"Alert.vue": "<template>\n  <p>{{ $t('ui.cart.empty') }}</p>\n</template>\n"},
    ),
    "a key that is asked for with its plural ending": Case(
        before=TRANSLATIONS,
        after={"Count.vue": "<template>\n  <p>{{ $t('cart.items_one') }}</p>\n</template>\n"},
    ),
    "a renamed key that is also a column": Case(
        before={
            "locales/en.json": '{\n  "gift_note": "Note"\n}\n',
            "repo.ts": "type Column = 'gift_note';\n",
        },
        after={"locales/en.json": Replace("gift_note", "note")},
    ),
    "a Rails action inside a resource": Case(
        before={
            "config/routes.rb": dedent("""\
                Rails.application.routes.draw do
                  resources :stories do
                    post "unhide"
                  end
                end
            """)
        },
        after={"app/views/stories/show.html.erb": "<%= form_with url: story_unhide_path(1) %>\n"},
    ),
    # Half-applied edits.
    "an edit that is a part of reworking two files": Case(
        before={f"{name}.py": "rows = fetch(url, timeout=30)\n" for name in "abc"},
        after={f"{name}.py": f"rows = fetch(url, timeout=60)\n\n{_UNRELATED_WORK}" for name in "ab"},
    ),
    "a version in the manifests of two of three packages": Case(
        before={f"{name}/go.mod": f"module {name}\n\nrequire shop.io/text v2.3.0\n" for name in "abc"},
        after={f"{name}/go.mod": Replace("2.3", "2.5") for name in "ab"},
    ),
    "two files that import another type of a library": Case(
        before={
            f"src/{name}.rs": f"use core::num::NonZeroUsize;\n\nstruct {name}(NonZeroUsize);\n"
            for name in ("Cell", "Diff", "Cache")
        },
        after={f"src/{name}.rs": Replace("Usize", "U16") for name in ("Cell", "Diff")},
    ),
    "two files that a formatter went over": Case(
        before={f"{name}.py": _UNRELATED_WORK.replace(")", ", 'fast')") for name in "abc"},
        after={f"{name}.py": Replace("'", '"') for name in "ab"},
    ),
    "an edit within one package, with an equal line in another": Case(
        before={f"{name}/package.json": "{}\n" for name in ("web", "site")}
        | {f"{name}.ts": "show(user.name.charAt(0));\n" for name in ("web/a", "web/b", "site/a")},
        after={f"web/{name}.ts": Replace("user.name.charAt(0)", "initials(user)") for name in "ab"},
    ),
    "two lines of one file that choose another member, while a third keeps its own": Case(
        before={
            "modes.py": "class Header:\n    Spaced = 1\n    Tight = 2\n",
            "grep.py": "".join(f"def {name}():\n    return draw(Header.Spaced)\n\n\n" for name in "abc"),
        },
        after={
            "grep.py": "".join(
                f"def {name}():\n    return draw(Header.{member})\n\n\n"
                for name, member in zip("abc", ("Tight", "Tight", "Spaced"), strict=True)
            )
        },
    ),
    "an addition in two of many changed files": Case(
        before={f"{name}.py": "settings = load_settings(folder)\n" for name in "abc"},
        after={f"{name}.py": Replace("(folder)", "(folder, strict=True)") for name in "ab"}
        | {f"notes/{number}.txt": "New.\n" for number in range(12)},
    ),
    "the fix of a slip in copying": Case(
        before={"repo.py": _handler("repo"), "sync.py": _handler("sync")},
        after={"sync.py": Replace("DeleteRepo", "DeleteSync")},
    ),
    # Slips.
    "a print that reports an error": _new_print('console.log("Unable to save", e);'),
    "a print of a status": _new_print("console.log('Web Push notifications configured');"),
    "a print of a result": _new_print("console.log('Peer added successfully:', cart.id);"),
    "a print with a component's tag": _new_print("console.log('[Cart] saved', cart.id);"),
    "a password for the developer's own database": Case(
        before={"a.py": "A = 1\n"},
        after={"setup.sh": "DATABASE_URL=postgres://app:Tr0ub4dor77@db:5432/app_development\n"},
    ),
    "a print of progress": _new_print("console.log('getting latest version...');"),
    "a rule and a field's name for a password": Case(
        before={"a.ts": "export {};\n"},
        after={
            "a.ts": "export const a = { password: 'required|string|min:8', socks5_password: 'socks5Password' };\n"
        },
    ),
    "a key that is already committed": Case(
        before={"a.py": 'CLIENT_SECRET = "Qx7vTTm29LpzRw4Hk81b"\n'},
        after={"b.yml": "client_secret: Qx7vTTm29LpzRw4Hk81b\n"},
    ),
    "a print that a flag turns on": _new_print("if (debug) console.log(cart);"),
    "a print in a logger": _new_print("console.log(cart);", function="consoleLogger"),
    "names of variables, and a made-up address in a Rust test": Case(
        before={"a.py": "A = 1\n"},
        after={
            "a.py": 'keys = read("R2_ACCESS_KEY_ID", "R2_SECRET_ACCESS_KEY", "R2_BUCKET")\n',
            "src/url.rs": dedent("""\
                mod tests {
                    fn hides() {
                        let url = "https://user:password@shop.io/v1?api_key=secret#private";
                    }
                }
            """),
        },
    ),
    "the type of a password in a schema": Case(
        before={"a.py": "A = 1\n"},
        after={"workflow_schema.json": '{\n  "password": "non-empty-string"\n}\n'},
    ),
    "a test user's password": Case(
        before={"a.ts": "export {};\n"},
        after={"playwright/config.ts": "export const TEST_USER_PASSWORD = 'amazingpassword123';\n"},
    ),
}
