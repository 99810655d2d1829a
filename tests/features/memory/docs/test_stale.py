import json

import pytest

from cadre.drift.docs import scan
from cadre.drift.docs.stale import stale_mentions
from support import Project

AUTH = """def sign_cookie(value, key):
    digest = hmac.new(key, value, "sha256").hexdigest()
    return value + "." + digest


class Session:
    def save(self, store):
        store.put(self.id, self.data, ttl=3600)


class Draft:
    def save(self):
        pass
"""
RENAMED = AUTH.replace("sign_cookie", "seal_cookie")
MAKEFILE = "lint:\n\truff check src tests\n\ntest:\n\tpytest\n"


def package(**scripts):
    return json.dumps({"name": "shop", "scripts": scripts}, indent=2)


def found(project):
    docs = project.ask("cf_drift").data["docs"]
    return [(each["path"], each["line"], each["name"], each["commit"], each["successor"]) for each in docs]


@pytest.mark.parametrize("committed", [True, False])
def test_each_kind_has_its_line_commit_and_new_name(project, committed):
    doc = """# Notes
Cookies go through `sign_cookie()`, then `Session.save`.
Helpers are in `lib/util/dates.py` and in [the folder](lib/util/).
Run `make lint`, `make test` and `npm run e2e`.
`shop.legacy_api` serves old clients; never use `os.getcwd`, `never_ours` or `src/nothing.py`.
"""
    project.commit(
        {
            "AGENTS.md": doc,
            "auth.py": AUTH,
            "lib/util/dates.py": "def today():\n    return date.today()\n",
            "shop/legacy_api.py": "ROUTES = []\n",
            "shop/__init__.py": "",
            "Makefile": MAKEFILE,
            "package.json": package(e2e="playwright test --workers 2"),
        }
    )
    project.write(
        {
            "auth.py": RENAMED.replace("save(self, store)", "persist(self, store)"),
            "lib/util/dates.py": None,
            "lib/time/dates.py": "def today():\n    return date.today()\n",
            "shop/legacy_api.py": None,
            "Makefile": MAKEFILE.replace("lint", "check"),
            "package.json": package(browser="playwright test --workers 2"),
        }
    )
    commit = project.commit() if committed else None
    assert sorted(found(project)) == [
        ("AGENTS.md", line, name, commit, successor)
        for line, name, successor in [
            (2, "Session.save", "Session.persist"),
            (2, "sign_cookie", "seal_cookie"),
            (3, "lib/util/", "lib/time"),
            (3, "lib/util/dates.py", "lib/time/dates.py"),
            (4, "e2e", "browser"),
            (4, "lint", "check"),
            (5, "shop.legacy_api", None),
        ]
    ]


def test_which_files_and_lines_count(project):
    line = "Sign with `sign_cookie`, as the café's naïve façade does.\n"
    reported = {
        "CLAUDE.md": line.encode("utf-16"),
        "README.md": ("\ufeff" + line).replace("\n", "\r\n"),
        ".cursor/rules/auth.mdc": line,
        ".cursorrules": line,
        "docs/adr/0001-sign.md": line,
        "docs/決済 x.rst": line.encode("cp1252"),
    }
    quiet = {
        "CHANGELOG.md": line,
        "docs/releases/1.0.md": line,
        "docs/upgrading.md": line,
        "docs/marked.md": line.strip() + " <!-- cf:ignore -->\n",
        "docs/whole.md": "<!-- cf:ignore-file -->\n\nText.\n\n" + line,
        "docs/deprecated.rst": line,
        "docs/extension.rst": ".. module:: shop_contrib.auth\n\n" + line,
        "docs/reference.rst": ":func:`~shop_contrib.auth.sign_cookie`\n\n" + line,
        "proposals/auth.md": line,
        "docs/spelling_wordlist.txt": "sign_cookie\n",
        "docs/own.md": "```js\nconst sign_cookie: Signer = make()\n```\n" + line,
        "CHANGES_v2.md": line,
        "docs/pinned.md": "[`sign_cookie`](https://example.com/shop/blob/94ea67ef/auth.py)\n",
        "docs/past.md": "`sign_cookie` was renamed.\n",
        "docs/foreign.md": "```python\nfrom tornado.web import sign_cookie\n```\n" + line,
    }
    project.commit(reported | quiet | {"auth.py": AUTH})
    project.commit({"auth.py": "# Not sign_cookie any more.\n" + RENAMED})
    assert {(path, number) for path, number, *_ in found(project)} == {(path, 1) for path in reported}


def test_what_is_still_there_in_another_form_is_no_finding(project):
    doc = "`sign_cookie`, `Draft`, `dates.py`, `dist/app.js`, `make lint`. Please save your session.\n"
    project.commit(
        {"AGENTS.md": doc, "auth.py": AUTH, "a/dates.py": "", "dist/app.js": "", "Makefile": MAKEFILE}
    )
    project.commit(
        {
            "auth.py": "from vendor_kit import sign_cookie\n",
            "drafts.py": "class Draft: ...\n",
            "a/dates.py": None,
            "b/dates.py": "",
            "dist/app.js": None,
            ".gitignore": "dist/\n",
            "Makefile": "include rules.mk\n",
            "rules.mk": MAKEFILE,
        }
    )
    assert found(project) == []
    project.commit({"rules.mk": None})
    assert [name for _, _, name, *_ in found(project)] == ["lint"]


def test_a_name_that_a_package_exported_and_a_type_with_an_impl_are_found(project):
    rust = "pub struct Ansi<W>(W);\n\nimpl<W> Ansi<W> {\n    fn reset(&self) {}\n}\n"
    files = {"src/shop/__init__.py": "", "src/_shop/auth.py": AUTH, "color/src/lib.rs": rust}
    project.commit(files | {"README.md": "`shop.sign_cookie`\n`Ansi`\n`tornado.sign_cookie`\n"})
    project.commit({"src/_shop/auth.py": RENAMED, "color/src/lib.rs": ""})
    assert [name for _, _, name, *_ in found(project)] == ["shop.sign_cookie", "Ansi"]


def test_what_something_else_now_provides_is_no_finding(project):
    project.commit(
        {
            "CONTRIBUTING.rst": "Run ``make lint`` and edit :file:`activate`. Read with ``get_json``.\n",
            "docs/internals/plugins.md": "Add an entry point to your `setup.cfg`.\n",
            "README.md": "Words are split as TinySegmenter does it. Settings are in `conf/site.ini`.\n",
            "words.py": "class TinySegmenter: ...\n",
            "conf/site.ini": "",
            "web.py": "class Reply(Base):\n    def get_json(self): ...\n\ndef activate(): ...\n",
            "tests/test_web.py": "def test_reply():\n    assert Reply().get_json()\n",
            "Makefile": MAKEFILE,
            "setup.cfg": "",
        }
    )
    project.commit({"words.py": None, "conf/site.ini": None, "conf/site.ini.in": ""})
    project.commit({"web.py": "class Reply(Base): ...\n", "Makefile": "%:\n\tnox -s $@\n", "setup.cfg": None})
    assert found(project) == []
    project.commit({"tests/test_web.py": None, "Makefile": ""})
    assert [name for _, _, name, *_ in found(project)] == ["lint", "get_json"]


def test_a_manuals_line_that_was_written_later_is_meant_but_not_a_rule_files(project):
    line = "Sign with `sign_cookie`.\n"
    project.commit({"README.md": line, "auth.py": AUTH})
    project.commit({"auth.py": RENAMED})
    project.commit({"README.md": line + "Tornado has `sign_cookie` too.\n", "AGENTS.md": line})
    assert [each[:2] for each in found(project)] == [("AGENTS.md", 1), ("README.md", 1)]


def test_a_member_that_went_to_a_new_base_class_is_no_finding(project):
    before = (
        "class Page:\n    def first_link(self): ...\n\nclass Form(Model):\n    def all_fields(self): ...\n"
    )
    project.commit({"README.md": "`Page.first_link` and `Form.all_fields`\n", "web.py": before})
    project.commit({"web.py": "class Page(kit.Selector): ...\n\nclass Form(Model): ...\n"})
    assert [name for _, _, name, *_ in found(project)] == ["Form.all_fields"]


def test_a_move_into_src_matters_only_to_contributors(project):
    project.commit({"README.md": "`shop/auth.py`\n", "AGENTS.md": "`shop/auth.py`\n", "shop/auth.py": AUTH})
    commit = project.commit({"shop/auth.py": None, "src/shop/auth.py": AUTH})
    assert found(project) == [("AGENTS.md", 1, "shop/auth.py", commit, "src/shop/auth.py")]


def test_overridden_methods_inner_functions_and_names_left_in_a_docstring_are_found(project):
    doc = "Define `on_draw`, call `setCompiler`.\n```\nclass Mine(View):\n    def on_draw(self): ...\n```\n"
    view = '"""Hooks:\n\non_draw\n"""\nclass View:\n    def on_draw(self): ...\n'
    factory = "function build() {\n  function setCompiler(it) {}\n  return { setCompiler }\n}\n"
    project.commit({"README.md": doc, "view.py": view, "app.js": factory})
    project.commit({"view.py": view.replace("def on_draw", "def paint"), "app.js": "function build() {}\n"})
    assert sorted(each[1:3] for each in found(project)) == [
        (1, "on_draw"),
        (1, "setCompiler"),
        (4, "on_draw"),
    ]


def test_a_name_in_passing_counts_in_a_manual_only_if_it_was_renamed(project):
    doc = "```\nprint(sign_cookie(a), page_size, old_limit)\n```\nSet `old_limit`. Import `shop/v2`.\n"
    settings = "def page_size(): ...\ndef old_limit(): ...\n"
    project.commit({"README.md": doc, "auth.py": AUTH, "pkg/shop/v2/settings.py": settings})
    project.commit({"auth.py": RENAMED, "pkg/shop/v2/settings.py": None})
    assert [each[1:3] for each in found(project)] == [(2, "sign_cookie"), (2, "old_limit"), (4, "old_limit")]


def test_a_manual_means_the_test_helper_it_imports_the_example_it_runs_and_snake_case_in_prose(project):
    doc = "```\nfrom shop.test_utils import fake_cart\npython examples/demo.py\n```\nUse page_size here.\n"
    gone = {
        "shop/test_utils.py": "def fake_cart(): ...\n",
        "shop/pages.py": "def page_size(): ...\n",
    }
    project.commit(gone | {"README.md": doc, "examples/demo.py": ""})
    project.commit(dict.fromkeys(gone, "") | {"examples/demo.py": None})
    assert [each[2] for each in found(project)] == ["fake_cart", "examples/demo.py", "page_size"]


def test_renames_are_followed_to_the_end_and_other_branches_are_not_ours(project):
    project.commit({"AGENTS.md": "`sign_cookie`\n`side_only`\n", "auth.py": AUTH})
    project.git("switch", "-qc", "side")
    project.commit({"side.py": "def side_only(): ...\n"})
    project.commit({"side.py": None})
    assert [name for _, _, name, *_ in found(project)] == ["side_only"]
    project.git("switch", "-q", "main")
    project.commit({"auth.py": None, "core/auth.py": AUTH})
    commit = project.commit({"core/auth.py": RENAMED})
    project.commit({"core/auth.py": AUTH.replace("sign_cookie", "stamp_cookie")})
    assert found(project) == [("AGENTS.md", 1, "sign_cookie", commit, "stamp_cookie")]
    project.commit({"core/auth.py": AUTH})
    assert found(project) == []


def test_a_query_reads_recent_history_and_drift_the_rest(project, monkeypatch):
    monkeypatch.setattr(scan, "RECENT_COMMITS", 1)
    project.commit({"README.md": "`a/old.py`\n`a/older.py`\n", "a/old.py": "1", "a/older.py": "2"})
    project.commit({"a/older.py": None})
    project.commit({"a/old.py": None})

    def names():
        with project.workspace() as workspace:
            return [each.name for each in stale_mentions(workspace, ["README.md", "missing.md"])]

    assert names() == ["a/old.py"]
    with project.workspace() as workspace:
        assert "1 of 3 commits" in scan.scan_all(workspace, seconds=-1)[0]
    project.ask("cf_drift")
    assert names() == ["a/old.py", "a/older.py"]


def test_a_briefing_flags_the_passage(project):
    project.commit({"README.md": "# Cookies\n\nEach cookie is signed by `sign_cookie`.\n", "auth.py": AUTH})
    commit = project.commit({"auth.py": RENAMED})
    text = project.ask("cf_query", query="README docs on how a cookie is signed").text
    assert f"`sign_cookie` was removed in {commit[:8]}; likely now `seal_cookie`" in text


@pytest.mark.parametrize(
    ("option", "limit"), [("--depth=1", "shallow clone"), ("--filter=blob:none", "lacks the files")]
)
def test_an_incomplete_clone_says_what_it_cannot_know(project, tmp_path, option, limit):
    project.commit({"README.md": "`sign_cookie`\n", "auth.py": AUTH})
    project.commit({"auth.py": RENAMED})
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", option, project.root.as_uri(), tmp_path / "clone")
    assert limit in Project(tmp_path / "clone").ask("cf_drift").text


def test_a_function_that_became_a_module_of_its_name_is_not_gone(project):
    commands = "def send_digest():\n    pass\n\n\ndef purge_carts():\n    pass\n"
    doc = "Run `send_digest` and `purge_carts` each night.\n"
    project.commit({"README.md": doc, "shop/manage.py": commands, "shop/purge_carts.txt": "Carts\n"})
    moved = {"shop/manage.py": "", "shop/commands/send_digest.py": "class Command:\n    pass\n"}
    commit = project.commit(moved)
    assert found(project) == [("README.md", 1, "purge_carts", commit, None)]


def test_a_rule_that_forbids_a_removed_name_and_the_manuals_of_old_releases_are_right(project):
    rules = "Never call `sign_cookie()`.\n\nDo not use `os.system` or `sign_cookie`.\n\nDon't use `eval`; use `sign_cookie`.\n"
    frozen = {f"site/versioned_docs/version-{n}.0/api.md": "Call `sign_cookie()`.\n" for n in range(6)}
    project.commit({"auth.py": AUTH, "AGENTS.md": rules, **frozen})
    project.commit({"auth.py": RENAMED})
    assert [each[:3] for each in found(project)] == [("AGENTS.md", 5, "sign_cookie")]


def test_a_link_into_a_sites_public_folder_and_a_name_that_is_ruled_out_are_right(project):
    doc = "![shop](/shot.png)\n\nWe use sealing, not the old `sign_cookie`.\n"
    project.commit({"auth.py": AUTH, "site/shot.png": "x", "site/index.md": doc})
    project.commit({"auth.py": RENAMED, "site/shot.png": None, "site/public/shot.png": "x"})
    assert found(project) == []
    project.commit({"site/public/shot.png": None})
    assert [name for _, _, name, *_ in found(project)] == ["/shot.png"]
