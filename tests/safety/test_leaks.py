"""A value from `.env` is masked before it is stored or shown, and the clients' rules hide what the clients hide."""

import json
import os
import sys
from pathlib import Path

import pytest

from cadre.base.secrets.values import MASK
from support import Project

VALUES = ["Qx7vTTm29" + "LpzRw4", "k9#Lm2!" + "xQ-77zz", "Maple" + "Harbour417"]
PRIVATE = "def payroll(rate):\n    total = rate * 'quince marmalade'\n    return 1 / 0\n"


@pytest.fixture(autouse=True)
def python_on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def files_holding(value, *folders):
    files = (file for folder in folders for file in folder.rglob("*") if file.is_file())
    return [file.name for file in files if value.lower().encode() in file.read_bytes().lower()]


@pytest.mark.parametrize("value", VALUES)
def test_a_value_from_env_is_in_no_reply_store_or_export(project, home, monkeypatch, value):
    monkeypatch.setenv("CF_GLOBAL_MEMORY", "1")
    project.write({".env": f"DB_PASSWORD={value}  # staging\n", ".gitignore": ".env\n"})
    project.commit(
        {"db.py": f"def connect():\n    # Try {value} first.\n    return 1\n"}, f"Connect with {value}"
    )
    calls = [
        ("smart_summary", {"action": "update", "goal": f"Rotate {value}", "pinnedContext": [value]}),
        ("smart_turn", {"phase": "start", "prompt": f"Move the billing database, use {value} for it"}),
        ("global_memory", {"action": "save", "content": f"Staging takes {value}"}),
        (
            "cf_log_decision",
            {"title": f"Use {value}", "rationale": f"`connect` sends {value}.", "tags": [value]},
        ),
        ("cf_log_decision", {"confirms": 1, "rationale": value}),
        ("smart_output", {"action": "save", "content": f"pushed with {value}"}),
        ("smart_shell", {"command": f"git log '--grep={value}'"}),
        ("smart_status", {}),
        ("global_memory", {"action": "list"}),
        ("cf_decisions", {"id": 1}),
        ("cf_query", {"query": "why does connect try first"}),
        ("smart_read", {"filePath": "db.py", "mode": "raw"}),
        ("smart_search", {"query": "first"}),
        ("git_blame", {"mode": "recent"}),
        ("git_blame", {"filePath": "db.py"}),
    ]
    outcomes = [project.ask(tool, **arguments) for tool, arguments in calls]
    outcomes.append(project.call("smart_read", filePath=f"{value}"))
    assert [outcome.text for outcome in outcomes if value in json.dumps(outcome)] == []
    assert project.cf("decision", "export").returncode == 0
    assert files_holding(value, project.root / ".git/cadre", project.root / "docs", home) == []
    project.write({"notes.md": f"Log in with {value}.\n", "more.py": f"x = 1  # {value}\n"})
    review = project.ask("smart_review")
    assert {each["path"] for each in review.data["findings"]} >= {"notes.md", "more.py"}
    assert value not in json.dumps(review)


@pytest.mark.parametrize("line", ["SALT={}", 'SALT="{}"', "export SALT={}", "SALT = {}"])
def test_a_value_from_env_is_masked_whatever_its_name(project, line):
    value = "k9#Lm2!xQ-77zz"
    project.write({".env": f"EMPTY=\n{line.format(value)}\n", ".gitignore": ".env\n"})
    project.commit({"notes.md": f"It is {value} for now.\n"})
    assert f"It is {MASK} for now." in project.ask("smart_read", filePath="notes.md", mode="raw").text


def test_ordinary_settings_from_env_are_neither_masked_nor_reported(project):
    settings = "PORT=3000\nAPI_VERSION=v1\nLANG=en_US.UTF-8\nTZ=Etc/GMT+3\nJAVA_OPTS=-Xmx2048m\n"
    project.commit({".gitignore": ".env\n"})
    project.write({".env": settings, "run.sh": settings})
    assert MASK not in project.ask("smart_read", filePath="run.sh", mode="raw").text
    assert project.ask("smart_review").data["concerns"] == 0


def test_a_value_that_becomes_known_later_is_masked_from_then_on(project):
    value = VALUES[0]
    project.commit({".gitignore": ".env\n"})
    project.commit({"db.py": f"def connect():\n    return 1  # {value}\n"}, f"Connect with {value}")
    project.ask("cf_log_decision", title="Log in", rationale=f"`connect` sends {value}.")
    project.write({".env": f"DB_PASSWORD={value}\n"})
    replies = [project.ask("cf_decisions"), project.ask("cf_query", query="connect")]
    assert all(value not in json.dumps(reply) and MASK in reply.text for reply in replies)
    project.cf("decision", "export")
    project.commit()
    project.ask("cf_capture")
    assert not files_holding(value, project.root / "docs")
    assert "index.db" not in files_holding(value, project.root / ".git/cadre")


@pytest.mark.parametrize(
    ("path", "text"),
    [(".envrc", "export DB_PASSWORD={}\n"), ("deploy/.env", "DB={}\n"), ("local/a/b/.env.prod", 'DB="{}"\n')],
)
def test_a_test_that_prints_a_value_from_an_ignored_file(project, path, text):
    test = f"def test_it():\n    print(open({path!r}).read().split('=')[1])\n"
    project.commit({".gitignore": ".env*\nlocal/\n", "test_a.py": test})
    project.write({path: text.format(VALUES[0])})
    printed = project.ask("smart_shell", command="python -m pytest -s", raw=True).text
    assert "1 passed" in printed and MASK in printed and VALUES[0] not in printed


@pytest.mark.parametrize("style", ["long", "short", "native"])
def test_a_traceback_through_a_file_that_git_ignores_and_the_user_hides(project, style):
    test = "from private.pay import payroll\n\n\ndef test_it():\n    payroll(1)\n"
    project.commit({".gitignore": "private/\n", ".cursorignore": "private/\n", "test_a.py": test})
    project.write({"private/pay.py": PRIVATE})
    printed = project.ask("smart_shell", command=f"python -m pytest --tb={style}", raw=True).text
    assert "ZeroDivisionError" in printed and "withheld" in printed
    assert "marmalade" not in printed and "1 / 0" not in printed


def denying(*patterns):
    return {
        ".claude/settings.json": json.dumps({"permissions": {"deny": [f"Read({each})" for each in patterns]}})
    }


def sandbox(**lists):
    return json.dumps({"sandbox": {"filesystem": lists}})


FILES = [
    "app/[id]/a.py",
    "app/(g)/a.py",
    "conf/a.py",
    "conf/keep.py",
    "gebühr/a.py",
    "Private/a.py",
    "top.py",
]


def hidden(project):
    with project.workspace() as workspace:
        withheld = [path for path in FILES if workspace.why_withheld(path)]
        assert withheld == [path for path in FILES if workspace.view.files[path].skip]
        return withheld


# The results for `Read(…)` are those of Claude Code 2.1.
@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (denying(r"./app/\[id\]/**"), ["app/[id]/a.py"]),
        (denying(r"app/\(g\)/**"), ["app/(g)/a.py"]),
        (denying("./gebühr/**"), ["gebühr/a.py"]),
        (denying("./private/**"), ["Private/a.py"]),
        (denying("conf/*", "!conf/keep.py"), ["conf/a.py"]),
        (denying("!conf/keep.py"), []),
        (denying("!conf/keep.py", "conf/*.py"), ["conf/a.py", "conf/keep.py"]),
        (denying("conf/**", "!conf/keep.py"), ["conf/a.py", "conf/keep.py"]),
        (denying("/conf/*.py", "!/conf/keep.py"), ["conf/a.py", "conf/keep.py"]),
        ({".claude/settings.json": '{"env": {"deny": ["Read(top.py)"]}}'}, []),
        ({".claude/settings.json": '{"permissions": {"deny": [ // mine ]\n"Read(top.py)",]}}'}, ["top.py"]),
        ({".claude/settings.json": sandbox(denyRead=["./conf"], allowRead=["conf/keep.py"])}, ["conf/a.py"]),
        ({".agentignore": "private\n"}, ["Private/a.py"]),
        ({"conf/.cursorignore": "a.py\n"}, ["conf/a.py"]),
        ({"conf/.cursorignore": "a.py\n", ".git/info/exclude": ".cursorignore\n"}, ["conf/a.py"]),
        (
            {
                ".qwen/settings.json": '{"context": {"fileFiltering": {"customIgnoreFiles": ["no"]}}}',
                "no": "top.py",
            },
            ["top.py"],
        ),
    ],
)
def test_a_clients_rules_are_read_as_the_client_reads_them(project, rules, expected):
    project.commit(dict.fromkeys(FILES, "x = 1\n"))
    project.write(rules)
    assert hidden(project) == expected


def test_a_denial_of_the_home_folder_that_allows_the_project(home):
    project = Project.create(home / "work/project")
    project.commit(dict.fromkeys(FILES, "x = 1\n"))
    Project(home).write({".claude/settings.json": sandbox(denyRead=["~/", "~/work/project/conf"])})
    assert hidden(project) == FILES
    doctor = project.cf("doctor")
    assert doctor.returncode == 1 and "every file is hidden" in doctor.stdout
    # The project's file makes the project readable, but cannot reopen what the user denies inside it.
    project.write({".claude/settings.json": sandbox(denyRead=["~/"], allowRead=[".", "./conf/keep.py"])})
    assert hidden(project) == ["conf/a.py", "conf/keep.py"]


def test_settings_that_deny_reads_and_are_not_json_are_an_error(project):
    project.commit(
        {"a.py": "x = 1\n", ".claude/settings.json": '{"permissions": {"deny": ["Read(a.py)" "x"]}}'}
    )
    refused = project.call("smart_read", filePath="a.py")
    assert refused.error and "settings.json says what to hide, but is not valid JSON" in refused.text


def test_no_setting_lifts_what_another_denies(project, home, monkeypatch):
    project.commit(
        dict.fromkeys(FILES, "x = 1\n") | {".cadre.toml": "exclude = ['conf/']\nshell_deny = ['git log']"}
    )
    Project(home).write({".config/cadre/config.toml": "exclude = ['top.py', '!conf/']"})
    monkeypatch.setenv("CF_EXCLUDE", "Private,!top.py")
    monkeypatch.setenv("CF_SHELL_DENY", "ls")
    assert hidden(project) == ["conf/a.py", "conf/keep.py", "Private/a.py", "top.py"]
    assert all(project.call("smart_shell", command=each).data["blocked"] for each in ("git log", "ls"))


@pytest.mark.parametrize("ignored", ["", "vault/\n"])
def test_a_file_that_moves_into_a_hidden_folder_is_withheld_under_its_old_name(project, ignored):
    project.commit({"pay.py": PRIVATE, "old.py": "def other():\n    return 'shown all the same'\n"})
    project.commit({".cursorignore": "vault/\n", ".gitignore": ignored})
    project.write({"pay.py": None, "old.py": None, "vault/pay.py": PRIVATE + "# Moved.\n"})
    for ref in ("HEAD", "HEAD~1"):
        replies = [project.ask("smart_context", diff=ref), project.ask("smart_review", ref=ref)]
        for command in (f"git diff --no-renames {ref}", "git log -p --graph", f"git show {ref}:pay.py"):
            replies.append(project.ask("smart_shell", command=command, raw=True))
        assert [reply.text for reply in replies if "marmalade" in reply.text or "payroll" in reply.text] == []
        assert "shown all the same" in replies[2].text
        project.commit()


def test_a_rename_says_that_a_hidden_file_uses_the_name(project):
    use = "from pay import payroll\n\npayroll(1)\n"
    project.commit({"pay.py": PRIVATE, "vault/use.py": use, ".cursorignore": "vault/\n"})
    text = project.ask("smart_code", action="rename", symbol="payroll", newName="wages").text
    assert "Hidden by the user" in text and "vault/use.py" in text


@pytest.mark.parametrize("name", ["make_token", "update_password"])
def test_our_own_lines_are_not_taken_for_secrets(project, name):
    caller = f"from auth import {name}\n\n\ndef log_in():\n    return {name}(1)\n"
    project.commit({"auth.py": f"def {name}(user):\n    return user\n", "web/views2.py": caller})
    project.write({"auth.py": f"def {name}(user, salt):\n    return user\n"})
    text = project.ask("smart_review").text
    assert "web/views2.py:5" in text and MASK not in text


@pytest.mark.parametrize("path", ["app.py", "untracked.py"])
def test_a_secret_that_is_not_committed_is_masked_where_it_is_repeated(project, path):
    project.commit({"app.py": "A = 1\n"})
    project.write(
        {path: f'password = "{VALUES[1]}"\ncopy = "{VALUES[1]}"\n', "other.py": f'again = "{VALUES[1]}"\n'}
    )
    for arguments in (
        ["read", path],
        ["read", "other.py"],
        ["search", "copy"],
        ["query", "copy again"],
        ["review"],
    ):
        shown = project.cf(*arguments).stdout
        assert shown.strip() and VALUES[1] not in shown
