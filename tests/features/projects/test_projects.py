import json

import pytest

from cadre.features.projects import registry
from support import Project

LIST = registry.LIST_FILE


def listing(**paths):
    return json.dumps(
        {"projects": [{"name": name, "path": path, "type": "lib"} for name, path in paths.items()]}
    )


def approve(project, *names):
    with project.workspace() as workspace:
        for name in names:
            registry.set_approval(workspace, name, True)


@pytest.fixture
def api(project, tmp_path):
    api = Project.create(tmp_path / "api")
    api.commit(
        {
            "pyproject.toml": '[project]\nname = "Shop-API"\n',
            "src/billing/__init__.py": "def issue_invoice(order):\n    return 'numbered'\n",
            ".env": "A=numbered\n",
        }
    )
    project.commit(
        {
            LIST: "\ufeff" + listing(api="../api", web="../web"),
            "pyproject.toml": '[project]\nname = "app"\ndependencies = ["shop_api>=1"]\n',
            "app.py": "import os\nfrom billing import issue_invoice\n",
        }
    )
    return api


def test_nothing_is_read_until_the_user_approves(project, api):
    assert "api (lib): " in project.ask("cross_project").text
    for mode in ("search", "read", "symbol", "deps", "stats"):
        outcome = project.call(
            "cross_project", mode=mode, project="api", query="invoice", filePath="pyproject.toml"
        )
        assert outcome.error
        assert "cf projects approve" in outcome.text
    assert project.call("cross_project", mode="approve", project="api").error
    assert not (api.root / ".git" / "cadre").exists()
    assert project.cf("projects", "approve", "api").returncode == 0
    assert project.cf_json("projects", "symbol", "issue_invoice")["results"][0]["line"] == 1
    project.cf("projects", "revoke", "api")
    assert project.call("cross_project", mode="stats").error


def test_an_approval_is_for_a_place_and_not_for_a_name(project, api, tmp_path):
    Project.create(tmp_path / "private").commit({"a.py": "x = 1\n"})
    approve(project, "api")
    project.write({LIST: listing(api="../private")})
    assert "Not approved" in project.call("cross_project", mode="stats").text
    project.write({LIST: listing(api="../api")})
    api.root.rename(tmp_path / "moved")
    api.root.symlink_to(tmp_path / "private")
    assert "Not approved" in project.call("cross_project", mode="stats").text


def test_the_modes(project, api):
    approve(project, "api")
    api.write({"draft.py": "def issue_invoice():\n    pass\n"})

    def ask(mode, **more):
        return project.ask("cross_project", mode=mode, **more)

    found = ask("search", query="numbered")
    assert [(each["project"], each["path"], each["line"]) for each in found.data["results"]] == [
        ("api", "src/billing/__init__.py", 2)
    ]
    assert "Not approved, so not read: web" in found.text
    assert "draft.py [untracked]:1" in ask("symbol", symbolName="issue_invoice").text
    assert "[1 more" in ask("symbol", symbolName="issue_invoice", maxResultsPerProject=1).text
    assert "Near matches: issue_invoice" in ask("symbol", symbolName="issueInvoice").text
    assert "return 'numbered'" in ask("read", project="api", filePath="src/billing/__init__.py").text
    assert ask("stats").data["results"][0]["languages"] == {"python": 2}
    deps = ask("deps")
    assert [(each["uses"], each["path"], each["line"]) for each in deps.data["results"]] == [
        ("api", "pyproject.toml", 3),
        ("api", "app.py", 2),
    ]
    for path in ("../project/app.py", str(project.root / "app.py"), ".git/config", ".env"):
        assert project.call("cross_project", mode="read", project="api", filePath=path).error


def test_a_folder_of_a_larger_repository_shows_only_itself(project, tmp_path, monkeypatch):
    Project.create(tmp_path / "mono").commit(
        {
            "ui/package.json": '{"name": "@shop/ui"}',
            "ui/button.ts": "export function paint() {}\n",
            "hidden/buttons.ts": "export function paintHidden() {}\n",
        }
    )
    project.commit({"a.ts": "import { paint } from '@shop/ui/button'\n"})
    monkeypatch.setenv("CF_PROJECTS", "../mono/ui")
    approve(project, "ui")
    assert "paint()" in project.ask("cross_project", mode="read", project="ui", filePath="button.ts").text
    assert "uses ui: 1 import, in no manifest" in project.ask("cross_project", mode="deps").text
    for arguments in (
        {"mode": "search", "query": "paint"},
        {"mode": "search", "query": "paintHiden"},
        {"mode": "symbol", "symbolName": "paintHiden"},
        {"mode": "read", "filePath": "buttons.ts"},
        {"mode": "read", "filePath": "button.ts", "symbolName": "paint,Hiden"},
    ):
        assert "hidden" not in project.call("cross_project", project="ui", **arguments).text.lower()
    assert project.call("cross_project", mode="read", project="ui", filePath="../hidden/buttons.ts").error


def test_one_broken_project_does_not_stop_the_others(project, api, tmp_path):
    (tmp_path / "web").mkdir()
    approve(project, "api", "web")
    outcome = project.ask("cross_project", mode="search", query="invoice", maxTokens=300)
    assert "billing" in outcome.text
    assert "not a git repository" in outcome.text
    assert outcome.tokens <= 300


@pytest.mark.parametrize("text", ["{", "[]", '{"projects": [1]}', '{"projects": [{"path": 3}]}'])
def test_a_bad_list_is_named(project, text):
    project.write({LIST: text})
    outcome = project.call("cross_project")
    assert outcome.error
    assert outcome.text.startswith(LIST)
