"""What the user hid, and what is secret, reaches no reply and no file of ours."""

import json
import os
import sys
import tomllib
from pathlib import Path

import pytest

from cadre.base.secrets.file_kinds import text_kind_of
from cadre.base.secrets.masking import mask
from cadre.base.secrets.values import MASK
from support import Project, needs

PRIVATE = "def payroll():\n    return 'quince marmalade'\n"
VALUE = "Xk9fLq27" + "MzPa81Rt"


def stored(project):
    return b"".join(file.read_bytes() for file in (project.root / ".git/cadre").iterdir()).lower()


def denial(rule):
    return json.dumps({"permissions": {"allow": ["Read(open/**)"], "deny": ["Bash(rm:*)", f"Read({rule})"]}})


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".claude/settings.json", denial("./private/**")),
        (".claude/settings.local.json", denial("/private/pay.py")),
        ("../../home/.claude/settings.json", denial("/ROOT/private/**")),
        (".cursorignore", "\ufeff# mine\r\nprivate/\r\n"),
        (".geminiignore", "private\n"),
        ("private/.aiexclude", "*.py\n"),
        (".cadre.toml", "exclude = ['private/']"),
    ],
)
def test_a_hidden_file_is_withheld_by_every_tool(project, home, file, text):
    project.commit({"private/pay.py": PRIVATE, "open/pay.py": "def payroll_total():\n    return 'quince'\n"})
    project.ask("smart_read", filePath="private/pay.py")
    earlier = project.ask("smart_shell", command="cat private/pay.py").data["output_id"]
    Project(home if "home" in file else project.root).write(
        {file.removeprefix("../../home/"): text.replace("ROOT", str(project.root))}
    )
    project.commit({".qwenignore": "!private\n!private/**\n"})
    project.write({"private/pay.py": PRIVATE + "# more marmalade\n"})
    calls = [
        ("cf_query", {"query": "payroll quince"}),
        ("smart_read", {"filePath": "private/pay.py"}),
        ("smart_search", {"query": "quince"}),
        ("git_blame", {"filePath": "private/pay.py"}),
        ("smart_output", {"action": "excerpt", "id": earlier}),
        (
            "smart_edit",
            {"pattern": "quince", "replacement": "x", "files": ["private/pay.py"], "dryRun": True},
        ),
    ]
    commands = (
        "cat private/pay.py",
        "grep -r quince .",
        "git grep quince",
        "git log -p",
        "git diff",
        "git show HEAD:private/pay.py",
    )
    for tool, arguments in calls + [("smart_shell", {"command": each, "raw": True}) for each in commands]:
        text = project.call(tool, **arguments).text
        assert "marmalade" not in text and "withheld" in text, (arguments, text)
    assert "open/pay.py:" in project.ask("smart_shell", command="grep -r quince .").text
    assert "marmalade" not in project.ask("smart_review").text
    caches = b"".join(
        file.read_bytes() for file in (project.root / ".git/cadre").iterdir() if "state" not in file.name
    )
    assert b"marmalad" not in caches


def test_a_test_that_prints_a_hidden_file_or_a_withheld_value(project, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    body = (
        "def test_it():\n    print(open('private/pay.py').read(), open('a/b/c/.env').read().split('=')[1])\n"
    )
    project.commit(
        {
            "private/pay.py": PRIVATE,
            ".cursorignore": "private\n",
            ".gitignore": ".env\n",
            "test_a.py": body,
            "a/b/c/x": "",
        }
    )
    project.write({"a/b/c/.env": f"STRIPE={VALUE}\n"})
    text = project.ask("smart_shell", command="python -m pytest -s", raw=True).text
    assert "1 passed" in text and "marmalade" not in text and VALUE not in text
    assert VALUE.lower().encode() not in stored(project)


@pytest.mark.parametrize(
    ("path", "form", "value"),
    [
        ("a.js", 'const s = process.env.JWT_SECRET || "@@";', VALUE),
        ("a.yaml", "- name: DB_PASSWORD\n  value: @@\n", "Maple_417"),
        ("a.tf", 'variable "db_password" {\n  type = string\n  default = "@@"\n}', "Maple_417"),
        ("web.config", '<add key="SmtpPassword" value="@@"/>', "Maple_417"),
        ("a.yaml", "api_key: >-\n  @@\n", VALUE),
        ("a.py", 'API_SECRET = (\n    "@@"\n)', VALUE),
        ("a.ini", "pwd=@@\n", "Maple_417"),
        ("a.yaml", "SYSTEM_PASSWORD: @@\n", "Maple_417"),
        ("a.yaml", "bind_password: @@\n", "correct-horse-battery-staple"),
        ("a.go", 'dsn := "root:@@@tcp(db)/x"', "Maple_417"),
        ("a.sh", "mysqldump -u root -p@@ app", "Maple_417"),
        ("a.sql", "CREATE USER a IDENTIFIED BY '@@';", "Maple_417"),
        ("a.yaml", "command: redis-server --requirepass @@\n", "Maple_417"),
        ("a.json", '{"Jwt": {"Key": "@@"}}', VALUE),
        ("a.py", 'get(url, auth=("admin", "@@"))', "Maple_417"),
        ("a.yaml", "kind: Secret\ndata:\n  db: @@\n", "c3dvcmRmaXNo"),
    ],
)
def test_a_credential_is_masked_by_the_structure_of_its_file(path, form, value):
    assert mask(form.replace("@@", value), text_kind_of(path)) == form.replace("@@", MASK)


def test_most_made_up_credentials_are_masked():
    file = Path(__file__).parents[2] / "benchmarks/credentials/tuning.toml"
    cases = tomllib.loads(file.read_text(encoding="utf-8"))["case"]
    shown = [case for case in cases if case["secret"] in mask(case["text"], text_kind_of(case["path"]))]
    assert len(shown) <= 0.03 * len(cases)


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [
        ("a.js", "const base64Value = load();\nconst secret = base64Value;\n", "base64Value"),
        ("a.js", "let hashed2 = 1\nlet password = hashed2\n", "hashed2"),
        ("a.py", "settings.db_pw = 1\nDB_PASSWORD=settings.db_pw\n", "db_pw"),
        ("de.json", '{"a": "Client-Geheimnis",\n"client_secret": "Client-Geheimnis"}\n', "Geheimnis"),
    ],
)
def test_a_name_is_never_masked(project, path, text, name):
    project.commit({path: text})
    for outcome in (
        project.ask("smart_search", query=name, mode="needle"),
        project.ask("smart_shell", command=f"cat {path}"),
    ):
        assert outcome.text.count(name) == 2, outcome.text
    assert (
        "2 places" in project.ask("smart_edit", pattern=name, replacement="x", files=["."], dryRun=True).text
    )


def test_a_known_value_is_masked_where_its_name_is_gone(project):
    needs("jq")
    key = [VALUE[::-1] * 4, VALUE.swapcase() * 4]
    pem = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *key, "-----END " + "PRIVATE KEY-----"])
    settings = json.dumps({"db": {"password": VALUE}})
    project.commit(
        {
            "c.json": settings,
            "k.pem": pem,
            "wide.txt": f"x {VALUE}".encode("utf-16"),
            "b.py": f"x = '{VALUE}'\n",
            "a.ini": "password = Maple_417\n",
        }
    )
    project.write({"a.ini": "password = Birch_528\n"})
    for command in (
        "jq -r .db.password c.json",
        "sed -n 2,3p k.pem",
        "grep -o fLq.*1R c.json",
        "cat wide.txt",
        "git diff --word-diff",
    ):
        text = project.ask("smart_shell", command=command).text
        assert MASK in text and not any(
            part in text for part in (VALUE[4:12], key[0][:9], "Maple", "Birch")
        ), text
    assert VALUE not in project.ask("smart_read", filePath="b.py").text
    assert "masked values in" in project.ask("smart_search", query=VALUE, mode="needle").text
    assert VALUE.lower().encode() not in stored(project)
    project.commit({"c.json": None})
    assert VALUE in project.ask("smart_read", filePath="b.py").text


def test_codex_passes_our_settings_on(project):
    project.commit({"a.py": "\n"})
    assert "env_vars" in project.cf("init", "--client", "codex").stdout
    entry = tomllib.loads((project.root / ".codex/config.toml").read_text())["mcp_servers"]["cadre"]
    assert "CF_SHELL_DISABLED" in entry["env_vars"]
