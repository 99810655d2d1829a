import json
import random
import shlex
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadre.base.errors import CadreError
from cadre.features.shell import words
from cadre.tools.playbooks import library, placeholders

CART = "def total(prices):\n    return sum(prices[1:])\n"
READ = """\
# Zeigt die Änderungen für größere Übersichten, schön und übersichtlich
description: Größere Änderungen prüfen
defaults:
  file: shop/cart.py

steps:
  - label: Übersicht
    tool: smart_read
    args:
      filePath: {{args.file}}
"""
RUN = "steps:\n  - tool: smart_shell\n    args: {command: 'cat README.md'}\n"


@pytest.fixture
def shop(project):
    project.commit(
        {
            "shop/cart.py": CART,
            "shop/checkout.py": "from shop.cart import total\n\n\ndef pay(prices):\n    return total(prices)\n",
            "tests/test_cart.py": "from shop.cart import total\n\n\ndef test_total():\n    assert total([2, 3]) == 5\n",
            "pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['.']\n",
            "README.md": "# Shop\n\nIt sells teapots.\n",
            "docs/adr/0001-cents.md": "# 1. Keep prices in cents\n\n## Decision\nPrices are integers.\n",
            ".gitignore": "__pycache__\n.pytest_cache\n",
        }
    )
    return project


def play(project, name="mine", **arguments):
    return project.call("smart_playbook", name=name, **arguments)


def define(project, *steps, **fields):
    project.write({".cadre/playbooks/mine.json": json.dumps({"steps": steps, **fields}, indent="\t")})


def statuses(outcome):
    return [step["status"] for step in outcome.data["steps"]]


def read(path, **fields):
    return {"tool": "smart_read", "args": {"filePath": path}, **fields}


def test_preflight_reviews_lists_tests_and_keeps_the_next_step(shop):
    shop.git("switch", "-qc", "discount")
    shop.ask("smart_turn", phase="end", update={"goal": "Add a discount"}, nextStep="Merge it")
    shop.commit({"shop/cart.py": CART.replace("(prices)", "(prices, discount)")})
    outcome = play(shop, "preflight-merge", args={"ref": "main"})
    assert statuses(outcome) == ["done", "done", "skipped", "done"]
    assert "shop/checkout.py" in outcome.text
    assert "tests/test_cart.py" in outcome.text
    saved = shop.ask("smart_resume").data
    assert (saved["nextStep"], saved["completed"]) == ("Merge it", ["Reviewed the changes before merging"])


def test_a_failed_test_run_stops_preflight_and_leads_debug_flake_to_the_code(shop):
    shop.write({"shop/cart.py": CART + "\n\nLIMIT = 3\n", "tests/test_new.py": "def test_new():\n    pass\n"})
    assert statuses(play(shop, "debug-flake")) == ["done", "skipped", "done", "done"]
    shop.write({"shop/cart.py": CART.replace("1:", "2:")})
    failed = play(shop, "preflight-merge", args={"run": True})
    assert (statuses(failed), failed.exit_code) == (["done", "skipped", "failed", "not run"], 1)
    debugged = play(shop, "debug-flake")
    assert statuses(debugged) == ["done", "done", "skipped", "done"]
    assert "assert 0 == 5" in debugged.text
    assert "return sum(prices[2:])" in debugged.text
    assert "def test_new" not in debugged.text


@pytest.mark.parametrize("args", [{"symbol": "total"}, {"task": "simplify the cart total"}])
def test_refactor_safe_shows_the_code_and_its_callers(shop, args):
    outcome = play(shop, "refactor-safe", args=args)
    assert statuses(outcome).count("done") == 3
    context, impact = outcome.text.split("# impact", 1)
    assert "def total(prices)" in context
    assert "shop/checkout.py" in impact
    assert shop.ask("smart_resume").data["touchedFiles"] == ["shop/cart.py"]


def test_doc_sync_and_ramp_up(shop):
    shop.ask("cf_log_decision", title="Skip the first price", rationale="A gift", anchors=["shop/cart.py"])
    synced, ramped = play(shop, "doc-sync", args={"topic": "prices"}), play(shop, "ramp-up")
    assert (statuses(synced), statuses(ramped)) == (["done"] * 3, ["done"] * 4)
    assert "docs/adr/0001-cents.md" in synced.text.split("# docs")[0]
    for part in ("No open task", "Healthy", "README.md", "[fresh] Skip the first price"):
        assert part in ramped.text


@pytest.mark.parametrize("budget", [100, 250, 700, 3000])
def test_all_steps_share_one_budget_and_each_cut_is_marked(project, budget):
    project.commit({f"{name}.txt": "".join(f"{name} line {n}\n" for n in range(2000)) for name in "abc"})
    define(
        project,
        *({"tool": "smart_read", "args": {"filePath": f"{name}.txt", "mode": "full"}} for name in "abc"),
    )
    outcome = play(project, maxTokens=budget)
    assert outcome.tokens <= budget
    assert outcome.text.count("left out") + outcome.text.count("startLine") >= 3
    if budget >= 700:
        assert outcome.tokens > budget * 0.75
        assert all(f"{name} line 3\n" in outcome.text for name in "abc")


@pytest.mark.parametrize(
    "saved",
    [
        READ.encode(),
        READ.encode("utf-8-sig"),
        READ.replace("\n", "\r\n").encode("utf-16"),
        READ.replace("\n", "\r\n").encode("cp1252"),
        READ.replace("\n", "\r").encode(),
        f"\n\n---\n{READ}\n\n".encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(project, saved):
    project.commit({"shop/cart.py": CART, ".devctx/playbooks/mine.yml": saved})
    assert "# Übersicht (smart_read)" in (text := play(project).text)
    assert "sum(prices[1:])" in text
    assert "mine(file?) in .devctx/playbooks/mine.yml: Größere Änderungen prüfen" in play(project, "").text


def test_a_project_overrides_a_built_in_one_even_with_a_broken_file(shop):
    shop.write({".devctx/playbooks/other.yaml": f"name: ramp-up\n{READ}"})
    assert "(.devctx/playbooks/other.yaml): 1 done" in play(shop, "ramp-up").text
    shop.write({".cadre/playbooks/ramp-up.yaml": "steps: ["})
    assert play(shop, "ramp-up").text.startswith(".cadre/playbooks/ramp-up.yaml:1: ")
    listed = shop.cf("playbook")
    assert listed.returncode == 1
    assert "ramp-up is broken" in listed.stdout
    assert "Ignored .devctx/playbooks/other.yaml" in listed.stderr


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("a.yaml", "", "1: A playbook must be a mapping"),
        ("a.yaml", "name: a\nsteps: []", "2: A playbook needs steps"),
        ("a.yaml", "steps:\n  - tool: cf_drift\n\t- tool: cf_drift", "3: This is not valid YAML"),
        ("a.yaml", 'steps:\n  - tool: "cf_drift\n  - tool: cf_drift\n\n', "2: This is not valid YAML"),
        ("a.yaml", "steps:\n  - tool: cf_drift\n\n  - tool: bash", "4: There is no tool 'bash'"),
        ("a.yaml", "steps:\n  - label: x", "2: A step needs a tool"),
        ("a.yaml", "steps:\n  - tool: smart_playbook", "2: A step cannot be smart_playbook"),
        ("a.yaml", "steps:\n  - tool: cf_query", "2: cf_query needs query"),
        ("a.yaml", "steps:\n  - tool: cf_drift\n    lable: x", "3: A step has no 'lable'. Use label."),
        ("a.yaml", "steps:\n  - tool: cf_drift\n    tool: cf_health", "3: Each key must"),
        ("a.yaml", "stopOnFail: maybe\nsteps: [{tool: cf_drift}]", "1: stopOnFail must be true or false"),
        ("a.yaml", "steps:\n  - tool: smart_read\n    args:\n      mode: all", "4: mode must be one of"),
        ("a.yaml", "steps:\n  - tool: cf_drift\n    args:\n      maxTokens: 5", "4: The token budget must"),
        ("a.yaml", "steps:\n  - tool: cf_drift\n    when: len(args.x) > 1", "3: when must be"),
        ("a.yaml", "steps:\n  - tool: cf_drift\n    when: steps.x.failed", "2: No earlier step"),
        (
            "a.yaml",
            "steps:\n  - tool: cf_query\n    args:\n      query: '{{args.x|upper}}'",
            "4: A placeholder is",
        ),
        ("a.yaml", "steps:\n  - tool: cf_drift\n    when: {{args.x}} == a", "placeholder in quotes"),
        ("a.yaml", "name: a\nsteps: !!python/name:os.getcwd", "2: Tags are not allowed"),
        ("a.yaml", "name: a\nsteps: &again [*again]", "2: This is nested too deeply"),
        ("a.json", "[" * 5000, "1: This is nested too deeply"),
        ("a.yaml", "#" * 70_000, "1: A playbook is a text file of at most 64 KiB"),
        ("a.json", '{\n"steps": [\n{"tool": "cf_drift"},\n]}', "This is not valid JSON"),
        (
            "a.json",
            '{\n\t"steps": [\n\t\t{"tool": "cf_drift"},\n\t\t{"tool": "rm"}]}',
            "4: There is no tool 'rm'",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_playbook_is_reported_with_file_and_line(project, name, text, complaint):
    project.write({f".cadre/playbooks/{name}": text})
    outcome = play(project, "a")
    assert outcome.error
    assert outcome.text.startswith(f".cadre/playbooks/{name}:")
    assert complaint in outcome.text


def test_symlinks_are_not_followed(project, tmp_path):
    (tmp_path / "playbooks").mkdir()
    (tmp_path / "playbooks" / "mine.yaml").write_text(READ)
    (project.root / ".devctx").symlink_to(tmp_path)
    assert "There is no playbook 'mine'" in play(project).text
    (project.root / ".cadre" / "playbooks").mkdir(parents=True)
    (project.root / ".cadre" / "playbooks" / "mine.yaml").symlink_to(tmp_path / "playbooks" / "mine.yaml")
    assert "no symlink" in play(project).text


@pytest.mark.parametrize(
    ("when", "value", "runs"),
    [
        ("{{args.x}}", "yes", True),
        ("{{ args.x }}", "false", False),
        ("args.x", "no", False),
        ("args.x", None, False),
        ("args.x", [], False),
        ("not args.x", "", True),
        ("!args.x", True, False),
        ("{{args.x}} == 'a b'", "a b", True),
        ("{{args.x != main}}", "main", False),
        ("args.x == 2", 2, True),
    ],
)
def test_when(when, value, runs):
    assert placeholders.parse_condition(when).holds({"args.x": value}) is runs


def test_stop_on_fail_of_the_playbook_the_step_and_the_call(shop):
    define(shop, read("missing.py"), read("README.md"))
    assert statuses(play(shop)) == ["failed", "not run"]
    assert statuses(play(shop, stopOnFail=False)) == ["failed", "done"]
    define(
        shop,
        read("missing.py", label="first", stopOnFail=False),
        read("README.md", when="steps.first.failed"),
    )
    assert (statuses(outcome := play(shop)), outcome.exit_code) == (["failed", "done"], 1)
    define(shop, read("missing.py"), read("README.md"), stopOnFail=False)
    assert statuses(play(shop)) == ["failed", "done"]


def test_a_dry_run_or_a_missing_argument_runs_nothing(shop):
    note = {"tool": "smart_turn", "args": {"phase": "end", "summary": "Read {{args.what}}"}}
    define(shop, note, read("{{args.file}}"))
    assert '"summary": "Read it"' in play(shop, dryRun=True, args={"what": "it"}).text
    missing = shop.cf("playbook", "mine", "what=it", "flie=README.md")
    assert missing.returncode == 2
    assert "needs args.file" in missing.stderr
    assert "does not use the args flie" in missing.stderr
    define(shop, note, dryRun=True)
    assert play(shop, args={"what": "it"}).data["dryRun"]
    assert not shop.ask("smart_resume").data["found"]
    play(shop, args={"what": "{{args.what}} {{ 7*7 }}"}, dryRun=False)
    assert shop.ask("smart_resume").data["completed"] == ["Read {{args.what}} {{ 7*7 }}"]


def test_commands_run_only_while_the_content_is_approved(shop):
    shop.write({".cadre/playbooks/mine.yaml": RUN})
    assert "teapots" not in (refused := play(shop)).text
    assert "cf playbook mine --approve" in refused.text
    assert "cat README.md" in shop.cf("playbook", "mine", "--approve").stdout
    shop.write({".cadre/playbooks/mine.yaml": RUN.replace("\n", "\r\n")})
    assert "teapots" in play(shop).text
    through_call = shop.call("cf_call", name="smart_playbook", arguments={"name": "mine"})
    assert "teapots" not in through_call.text
    assert "cf_call never edits or runs" in through_call.text
    shop.write({".cadre/playbooks/mine.yaml": RUN.replace("cat", "head")})
    assert statuses(play(shop)) == ["failed"]
    shop.write({".cadre/playbooks/mine.yaml": RUN})
    assert shop.cf("playbook", "mine", "--revoke").returncode == 0
    assert statuses(play(shop)) == ["failed"]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("smart_edit", {"pattern": "total", "replacement": "x", "files": ["shop/cart.py"], "dryRun": False}),
        ("smart_code", {"action": "rename", "symbol": "total", "newName": "x", "dryRun": False}),
        ("smart_shell", {"command": "ls", "background": True}),
        ("smart_test", {"action": "run", "files": ["tests/test_cart.py"]}),
        ("global_memory", {"action": "list"}),
        ("smart_summary", {"action": "{{args.action}}"}),
    ],
)
def test_what_an_unapproved_playbook_cannot_do(shop, monkeypatch, tool, arguments):
    monkeypatch.setenv("CF_ALLOW_EDITS", "1")
    monkeypatch.setenv("CF_GLOBAL_MEMORY", "1")
    define(shop, {"tool": tool, "args": arguments}, defaults={"action": "reset"})
    assert "needs the user's approval" in play(shop).text
    assert (shop.root / "shop/cart.py").read_text() == CART


@given(
    st.text(st.sampled_from("ab '\"\\$;|*`{}\n"), min_size=1),
    st.sampled_from(["x={{args.v}}", "'x={{args.v}}'", '"x={{args.v}}"', "\"\"x'='{{args.v}}"]),
)
def test_a_value_in_a_command_stays_one_word(value, word):
    command = placeholders.fill({"command": f'rg "it\'s" {word} .'}, {"args.v": value})["command"]
    assert words.split(command, Path(__file__).parent, Path(__file__).parent) == [
        "rg",
        "it's",
        f"x={value}",
        ".",
    ]


def test_a_list_becomes_words_in_a_command_and_items_in_a_list():
    template = {
        "command": "pytest {{args.v}}",
        "files": ["c", "{{args.v}}", "{{args.none}}"],
        "diff": "{{args.none}}",
    }
    filled = placeholders.fill(template, {"args.v": ["a b", "b"]})
    assert filled == {"command": shlex.join(["pytest", "a b", "b"]), "files": ["c", "a b", "b"]}


PIECES = [
    *"\n\t :-[]{},\"'&*!|>#?%\\\x01",
    "\n  ",
    "{{args.x}}",
    "when: ",
    "null",
    "\\ud800",
    "\ud800",
    '"\\U99999999"',
]
AS_JSON = json.dumps({"defaults": {"x": 1}, "steps": [read("{{args.x}}", when="args.x")]}, indent=1)


@pytest.mark.parametrize(("path", "text"), [("a.yaml", READ), ("a.json", AS_JSON)], ids=["yaml", "json"])
def test_a_damaged_file_loads_or_names_one_of_its_lines(path, text):
    assert library.parse_file("a", path, text).load().steps
    chance = random.Random(0)
    for _ in range(300):
        damaged = text
        for at in chance.sample(range(len(text)), chance.randint(1, 3)):
            damaged = damaged[:at] + chance.choice(PIECES) + damaged[at + chance.choice([0, 1, 9]) :]
        try:
            assert library.parse_file("a", path, damaged).load().steps
        except CadreError as error:
            name, line, _ = str(error).split(":", 2)
            assert name == path
            assert 1 <= int(line) <= damaged.count("\n") + 1


def test_a_lone_surrogate_is_reported_with_its_line():
    with pytest.raises(CadreError, match=r"a\.json:3: This holds half a character"):
        library.parse_file("a", "a.json", AS_JSON.replace('"x": 1', '"x": "\ud800"')).load()
