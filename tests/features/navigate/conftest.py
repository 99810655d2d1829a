import shutil

import pytest

from cadre.features.navigate import servers
from support import Project


@pytest.fixture(scope="module")
def shared_folder(tmp_path_factory):
    yield tmp_path_factory.mktemp("navigate")
    servers.stop_all()


@pytest.fixture
def project(shared_folder, monkeypatch):
    """A new repository in the same place each time: servers stay warm, and must notice that all has changed."""
    monkeypatch.setitem(servers.PATIENCE, "mcp", 600)
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    shutil.rmtree(shared_folder / "project", ignore_errors=True)
    return Project.create(shared_folder / "project")


@pytest.fixture
def edits(monkeypatch):
    monkeypatch.setenv("CF_ALLOW_EDITS", "1")


@pytest.fixture
def code(project):
    return lambda action, symbol="", **more: project.ask("smart_code", action=action, symbol=symbol, **more)


@pytest.fixture
def places(code):
    """The results as `path:line`, with `?` after an uncertain one."""

    def ask(*arguments, **more):
        results = code(*arguments, **more).data["results"]
        return sorted(
            f"{each['path']}:{each['line']}{'' if each.get('sure', True) else '?'}" for each in results
        )

    return ask


@pytest.fixture
def refusal(project):
    def ask(symbol, new_name, **more):
        before = project.git("diff")
        outcome = project.call("smart_code", action="rename", symbol=symbol, newName=new_name, **more)
        assert outcome.error, outcome.text
        assert project.git("diff") == before
        return outcome.text

    return ask
