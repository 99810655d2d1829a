"""The review names what a half-done change left, and is silent on a finished one. The changes are in cases.py."""

import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadre.base.text.terms import terms
from cadre.features.review import pipeline
from cadre.features.review.dangling import old_line_numbers
from cadre.graph.diffs.change import FileChange, Version
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace
from features.review.cases import COPIED_FUNCTIONS, FINISHED, HALF_DONE, TRANSLATIONS
from features.review.look_alikes import LOOK_ALIKES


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


@pytest.mark.parametrize("case", HALF_DONE.values(), ids=HALF_DONE)
def test_a_half_done_change_is_one_finding_with_its_places(project, case):
    outcome = review(project, case.before, case.changed_files())
    assert [sorted(places(finding)) for finding in certain(outcome)] == [sorted(case.places)]
    assert case.says in certain(outcome)[0]["message"]
    assert outcome.data["concerns"] == 1
    project.commit()
    assert certain(project.ask("smart_review", ref="HEAD^!")) == certain(outcome)


@pytest.mark.parametrize("case", (FINISHED | LOOK_ALIKES).values(), ids=FINISHED | LOOK_ALIKES)
def test_a_finished_change_is_quiet_and_says_what_was_checked(project, case):
    outcome = review(project, case.before, case.changed_files())
    assert certain(outcome) == []
    assert outcome.text.startswith("Found nothing to fix")
    assert "Nothing was built or run." in outcome.text


@pytest.mark.parametrize(("author", "expected"), [("docs[bot]", []), ("Ada", [["docs/api/rates.md:1"]])])
@pytest.mark.parametrize("other_commits", [0, 4])
def test_docs_that_a_bot_writes_are_left_to_it(project, author, expected, other_commits):
    project.commit({"rates.py": "def air_rate():\n    pass\n\n\nKEPT = 1\n"})
    for version in range(other_commits):
        project.commit({"docs/api/intro.md": f"Edition {version}\n"})
    for version in range(3):
        project.write({"docs/api/rates.md": f"`air_rate`, edition {version}\n"})
        project.git("add", "-A")
        project.git("commit", "-m", "Write the reference", f"--author={author} <a@example.com>")
    project.write({"rates.py": "KEPT = 1\n"})
    assert list(map(places, certain(project.ask("smart_review")))) == expected


def test_a_dropped_field_is_not_called_a_rename_of_its_new_neighbour(project):
    cart = "class Cart:\n    gift_note = ''\n    coupon_code = ''\n"
    before = {"cart.py": cart, "README.md": "Set `gift_note`.\n"}
    (finding,) = certain(review(project, before, {"cart.py": "class Cart:\n    max_items = ''\n"}))
    assert "`Cart.gift_note` was removed" in finding["message"]


def _client(**calls):
    function = (
        "export async function {}() {{\n  try {{\n    return await invoke('{}');\n  }} catch (error) {{\n"
    )
    rest = "    logger.error(error);\n    throw error;\n  }\n}\n"
    return "".join(function.format(*call) + rest for call in calls.items())


def test_shared_boilerplate_does_not_make_a_rename(project):
    before = {"api.ts": _client(getShares="load goal shares"), "README.md": "Call `getShares`.\n"}
    (finding,) = certain(review(project, before, {"api.ts": _client(deleteOldPlan="drop that plan")}))
    assert "`getShares` was removed" in finding["message"]


def test_only_one_of_two_removed_functions_was_renamed(project):
    before = {
        "api.ts": _client(runTrial="run", runTrialGrid="run grid"),
        "one.md": "Call `runTrial`.\n",
        "two.md": "Call `runTrialGrid`.\n",
    }
    removed, renamed = certain(review(project, before, {"api.ts": _client(runTrialMap="run grid")}))
    assert "`runTrial` was removed" in removed["message"]
    assert "`runTrialGrid` was renamed to `runTrialMap`" in renamed["message"]


def test_a_reworked_function_is_only_named_as_the_closest(project):
    before = {"api.ts": _client(runTrial="one trial"), "README.md": "Call `runTrial`.\n"}
    (finding,) = certain(review(project, before, {"api.ts": _client(runTrialSeries="many runs")}))
    assert "was removed from api.ts (the new `runTrialSeries` is most like it)" in finding["message"]


def test_one_implementation_that_lacks_a_new_parameter_is_named(project):
    reader = "class {}:\n    def read_bytes(self, path):\n        return fetch(path)\n"
    before = {f"{name}.py": reader.format(name.title()) for name in ("local", "remote", "cached")}
    after = {
        path: before[path].replace("self, path", "self, path, limit=None")
        for path in ("local.py", "remote.py")
    }
    assert list(map(places, certain(review(project, before, after)))) == [["cached.py:2"]]


@pytest.mark.parametrize(("was_defined_before", "expected"), [(False, []), (True, [["view.py:2"]])])
def test_a_name_that_is_older_than_its_definition_means_something_else(project, was_defined_before, expected):
    note = "class Note:\n    def to_partial_path(self):\n        return 1\n"
    view = "def show(record):\n    return record.to_partial_path()\n"
    project.commit({"view.py": view, "old.py": note if was_defined_before else "", "note.py": "A = 1\n"})
    project.commit({"old.py": "", "note.py": f"A = 1\n{note}"})
    project.write({"note.py": "A = 1\nclass Note:\n    pass\n"})
    assert list(map(places, certain(project.ask("smart_review")))) == expected


def test_a_member_that_is_spelled_like_a_variable_does_not_hide_a_missed_line(project):
    view = "def show(profile, key):\n    found = profile.pdf_set.get(id=key)\n"
    before = {"a.py": f"{view}    pdfs = [found]\n", "b.py": view, "c.py": view}
    after = {path: before[path].replace("pdf_set", "pdfs") for path in ("a.py", "b.py")}
    assert list(map(places, certain(review(project, before, after)))) == [["c.py:2"]]


def test_a_short_call_lacks_the_new_parameter_and_not_the_last(project):
    before = {
        "reply.ts": "export function reply({ data, status }: Body) {\n  return data;\n}\n",
        "cart.ts": "import { reply } from './reply';\nreply({ data: 1, status: 200 });\n",
    }
    after = {"reply.ts": before["reply.ts"].replace("reply({", "reply(res: Response, {")}
    (finding,) = certain(review(project, before, after))
    assert finding["message"].endswith("this call lacks `res`.")


def test_a_decision_on_removed_code_is_reported_where_that_code_was(project):
    project.commit({"rates.py": "import os\n\nA = 1\nB = 2\n\n\ndef air_rate():\n    return 3\n"})
    project.cf_json("decision", "add", "Air is flat", "Agreed.", "--anchor", "rates.py::air_rate")
    project.write({"rates.py": "import re\n\nA = 1\nB = 2\n"})
    assert list(map(places, certain(project.ask("smart_review")))) == [["rates.py:4"]]


def test_a_folder_is_not_said_to_have_moved_into_one_file(project):
    before = {
        "lib/sdk/a.py": "A = 1\n",
        "lib/sdk/b.py": "B = 2\n",
        "lib/c.py": "",
        "README.md": "See lib/sdk.\n",
    }
    after = {"lib/sdk/a.py": None, "lib/sdk/b.py": None, "lib/first.py": "A = 1\n"}
    (finding,) = certain(review(project, before, after))
    assert finding["message"].startswith("lib/sdk is gone, as its files moved")


def test_unknown_keys_in_several_files_are_one_finding(project):
    after = {
        f"{name}.vue": f"<template>{{{{ $t('cart.{name}') }}}}</template>\n" for name in ("full", "paid")
    }
    (finding,) = certain(review(project, TRANSLATIONS, after))
    assert finding["message"] == "No language file has the key `cart.full`. The same goes for `cart.paid`."
    assert places(finding) == ["full.vue:1", "paid.vue:1"]


def test_a_renamed_function_is_not_called_a_new_copy(project):
    project.commit(COPIED_FUNCTIONS)
    project.write({"air.py": COPIED_FUNCTIONS["air.py"].replace("by_air", "by_plane")})
    assert "duplicate" not in {finding["kind"] for finding in project.ask("smart_review").data["findings"]}


def test_a_copied_function_and_a_new_field_are_hints(project):
    before = COPIED_FUNCTIONS | {
        "model.py": "class Cart:\n    coupon_code = ''\n",
        "types.ts": "interface Cart {\n  couponCode: string;\n}\n",
    }
    after = {
        "rail.py": before["air.py"].replace("by_air", "by_rail").replace("parcel", "box"),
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
    no_queries = ("No queries in routes", "They bypass the tenant filter.")
    project.cf_json("decision", "add", *no_queries, "--anchor", "api", "--forbid", r"db\.query\(")
    migrations = ("Models need migrations", "Deploys break.")
    project.cf_json("decision", "add", *migrations, "--anchor", "models.py", "--requires", "db")
    return project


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
    outcome = ruled.call("cf_log_decision", title="A", rationale="B", anchors=["api"], forbid=[pattern])
    assert outcome.error
    assert error in outcome.text


def test_every_printer_gives_the_same_places_and_check_fails(project):
    case = HALF_DONE["an environment variable"]
    review(project, case.before, case.changed_files())
    assert project.cf("review", "--check").returncode == 1
    results = json.loads(project.cf("review", "--format", "sarif").stdout)["runs"][0]["results"]
    paths = [result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in results]
    assert {"compose.yml", "AGENTS.md"} <= set(paths)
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
    project.commit(HALF_DONE["a flag"].before)
    project.write(HALF_DONE["a flag"].changed_files())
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
    case = HALF_DONE[name]
    sides = case.before, case.changed_files()
    before, after = (
        {path: text.replace("\n", "\r\n").encode(encoding) for path, text in side.items()} for side in sides
    )
    findings = certain(review(project, before, after))
    assert [sorted(places(finding)) for finding in findings] == [sorted(case.places)]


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
    assert [old[old_line_numbers(file, number)[0] - 1] for number in kept] == [
        new[number - 1] for number in kept
    ]
    assert not {old_line_numbers(file, number)[0] for number in kept} & set(file.removed)


def test_a_secret_that_is_masked_after_parsing_does_not_shift_the_code_below_it(project):
    key = "Qx7vTTm29LpzRw4Hk81bVc3n"
    calls = (
        f'from mail import send\n# {key}\n\n\ndef run():\n    send("a, b", None)  # c, d, e and the rest\n'
    )
    project.commit({"mail.py": "def send(to):\n    pass\n", "old.py": "from mail import send\nsend(1)\n"})
    project.write(
        {"mail.py": "def send(to, copy):\n    pass\n", "run.py": calls, "keys.py": f'TOKEN = "{key}"\n'}
    )
    with Workspace(Caller(project.root)) as workspace:
        assert workspace.graph.modules.code_lines("run.py")[5].rstrip() == '    send("    ", None)'


def test_an_index_that_finds_a_removed_file_is_rebuilt(project):
    project.commit({"rates.py": "def air_rate():\n    pass\n\n\nA = 1\n", "README.md": "`air_rate`\n"})
    project.ask("cf_capture")
    with closing(sqlite3.connect(project.root / ".git/cadre/index.db")) as index, index:
        index.execute("INSERT INTO search (rowid, body) VALUES (999, ?)", [" ".join(terms("air_rate"))])
    project.write({"rates.py": "A = 1\n"})
    outcome = project.ask("smart_review")
    assert list(map(places, certain(outcome))) == [["README.md:1"]]


def test_a_ruby_class_that_changes_its_namespace_is_named_where_the_old_one_stays(project):
    before = {
        "app/destroy.rb": "class DevEnvironments::Destroy\n  def self.run\n    1\n  end\nend\n",
        "app/job.rb": "class Job\n  def perform\n    DevEnvironments::Destroy.run\n  end\nend\n",
    }
    after = {"app/destroy.rb": before["app/destroy.rb"].replace("DevEnvironments", "Workbenches")}
    (finding,) = certain(review(project, before, after))
    assert places(finding) == ["app/job.rb:3"]
    assert "was renamed to `Workbenches::Destroy`" in finding["message"]


def test_names_that_several_files_lost_are_one_finding_in_the_file_that_still_has_them(project):
    before = {
        "air.py": "def air_rate():\n    pass\n\n\nA = 1\n",
        "sea.py": "def sea_rate():\n    pass\n\n\nB = 1\n",
        "README.md": "Call `air_rate`.\nOr call `sea_rate`.\n",
    }
    (finding,) = certain(review(project, before, {"air.py": "A = 1\n", "sea.py": "B = 1\n"}))
    assert places(finding) == ["README.md:1", "README.md:2"]
    assert finding["message"].startswith("`air_rate` was removed from air.py")
    assert finding["message"].endswith("This file also has `sea_rate`, which the change removed elsewhere.")


def test_a_secret_on_equal_lines_of_several_files_is_one_finding(project):
    after = {f"{name}.py": f"API_TOKEN = 'Zk3vQ9xT2mLp{name}RwY5nBc7HsJ4dGa'\n" for name in "ab"}
    (finding,) = certain(review(project, {"c.py": "A = 1\n"}, after))
    assert places(finding) == ["a.py:1", "b.py:1"]


@pytest.mark.parametrize(("name", "expected"), [("USUAL_SHARE", ["b.py"]), ("_USUAL_SHARE", [])])
def test_a_private_constant_is_no_reason_to_look_at_its_namesake(project, name, expected):
    project.commit({"b.py": f"{name} = 2\n"})
    before = {"a.py": f"{name} = 1\n\n\ndef rate():\n    return 1\n"}
    outcome = review(project, before, {"a.py": f"{name} = 3\n\n\ndef rate():\n    return {name}\n"})
    assert [hint["path"] for hint in outcome.data["findings"] if name in hint["message"]] == expected


@pytest.mark.parametrize(("line", "expected"), [("from shop import {}\n", []), ("{} = 1\n", ["b.py"])])
def test_the_neighbour_of_a_new_import_is_no_reason_to_look_elsewhere(project, line, expected):
    old = line.format("coupon_code")
    project.commit({"b.py": old})
    outcome = review(project, {"a.py": old}, {"a.py": old + line.format("gift_note")})
    assert [hint["path"] for hint in outcome.data["findings"] if "coupon_code" in hint["message"]] == expected


@pytest.mark.parametrize(("statement", "expected"), [("unit_price = 2", []), ("show(unit_price)", ["b.py"])])
def test_a_local_variable_is_no_reason_to_look_at_its_namesake(project, statement, expected):
    project.commit({"b.py": "def other(unit_price):\n    pass\n"})
    outcome = review(
        project, {"a.py": "def rate():\n    pass\n"}, {"a.py": f"def rate():\n    {statement}\n"}
    )
    assert [hint["path"] for hint in outcome.data["findings"] if "unit_price" in hint["message"]] == expected


def test_the_conflicts_of_a_file_are_one_finding_and_a_guide_may_show_one(project):
    conflict = f"{'<' * 7} HEAD\nPrices\n{'=' * 7}\nRates\n{'>' * 7} rates\n"
    after = {"page.md": conflict * 2, "guide.md": f"# Resolving a conflict\n\n```\n{conflict}```\n"}
    outcome = review(project, {"page.md": "Shop\n"}, after)
    assert list(map(places, certain(outcome))) == [["page.md:1", "page.md:6"]]


def test_the_names_that_one_file_lost_are_one_finding_wherever_they_are_left(project):
    before = {
        "money.py": "def round_price():\n    pass\n\n\ndef add_tax():\n    pass\n",
        "cart.py": "import money\n\nmoney.round_price()\n",
        "order.py": "import money\n\nmoney.add_tax()\n",
    }
    (finding,) = certain(review(project, before, {"money.py": "RATE = 2\n"}))
    assert places(finding) == ["cart.py:3", "order.py:3"]
    assert "The same goes for `add_tax`." in finding["message"]


def test_the_skipped_tests_of_all_files_are_one_finding(project):
    test = "describe('cart', () => {\n  it('adds', () => {\n    expect(add()).toBe(1);\n  });\n});\n"
    before = dict.fromkeys(("a.test.ts", "b.test.ts"), test)
    (finding,) = certain(review(project, before, dict.fromkeys(before, test.replace("it(", "it.skip("))))
    assert places(finding) == ["a.test.ts:2", "b.test.ts:2"]


def test_using_an_existing_helper_says_nothing_about_its_other_users(project):
    user = "import money\n\n\ndef {}(price):\n    return money.round_price(price * money.TAX_RATE + money.BASE_FEE)\n"
    before = {
        "money.py": "TAX_RATE = 2\nBASE_FEE = 1\n\n\ndef round_price(price):\n    return round(price)\n",
        "order.py": user.format("bill"),
        "cart.py": "def total(price):\n    return price\n",
    }
    findings = review(project, before, {"cart.py": user.format("total")}).data["findings"]
    assert "order.py" not in [finding["path"] for finding in findings]


def test_methods_with_equal_code_are_paired_by_their_places(project):
    store = "class Store:\n    def {}(self):\n        raise Unsupported\n\n    def {}(self):\n        raise Unsupported\n"
    user = "from store import Store\n\nStore().open()\nStore().close()\n"
    before = {"store.py": store.format("open", "close"), "use.py": user}
    first, second = certain(review(project, before, {"store.py": store.format("connect", "stop")}))
    assert "`Store.open` was renamed to `connect`" in first["message"]
    assert "`Store.close` was renamed to `stop`" in second["message"]
