import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support import Project

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A home folder of the test's own, so that no real settings are read or written."""
    # Rust's launchers find their toolchain through the home folder.
    for name, default in (("RUSTUP_HOME", ".rustup"), ("CARGO_HOME", ".cargo")):
        monkeypatch.setenv(name, os.environ.get(name, str(Path.home() / default)))
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("CF_", "DEVCTX_", "GIT_", "XDG_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", os.environ["PATH"])  # `needs` may change it, and this undoes that.
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (folder / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n[gc]\nauto = 0\n")
    return folder


@pytest.fixture
def project(tmp_path):
    """An empty repository."""
    return Project.create(tmp_path / "project")


@pytest.fixture
def anyio_backend():
    return "asyncio"
