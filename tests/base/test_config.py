import re
from dataclasses import fields
from pathlib import Path

import pytest

from cadre.base import config
from cadre.base.errors import CadreError
from cadre.syntax.roles import skip_unread

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "settings.md"


@pytest.fixture
def load(tmp_path):
    """Settings and warnings from the user's file and the repository's."""

    def load(user="", repository=""):
        config.user_file().parent.mkdir(parents=True, exist_ok=True)
        config.user_file().write_text(user)
        (tmp_path / ".cadre.toml").write_bytes(
            repository.encode() if isinstance(repository, str) else repository
        )
        warnings = []
        return config.load(tmp_path, warnings.append), warnings

    return load


SETTINGS = [setting for setting in fields(config.Settings) if setting.metadata]


def test_variables_win_over_the_repository_which_narrows_the_user(load, monkeypatch):
    files = ("shell_timeout = 90\nshell_deny = ['make']", "shell_timeout = 30\nshell_deny = ['npm']")
    settings, warnings = load(*files)
    assert (settings.shell_timeout, settings.shell_deny, warnings) == (30, ("make", "npm"), [])
    monkeypatch.setenv("CF_SHELL_TIMEOUT", "60")
    monkeypatch.setenv("CF_MODELS", "Local=32000, big=64000")
    monkeypatch.setenv("DEVCTX_SHELL_DISABLED", "yes")
    settings, _ = load(*files)
    assert (settings.shell_timeout, settings.shell_disabled) == (60, True)
    assert settings.models == {"local": 32_000, "big": 64_000}
    monkeypatch.setenv("CF_SHELL_DISABLED", "0")
    assert not load(*files)[0].shell_disabled


@pytest.mark.parametrize(
    "line",
    [
        "allow_edits = true",
        "allow_project_server = true",
        "global_memory = true",
        "shell_allow = ['curl']",
        "shell_timeout = 9999",
        "max_file_bytes = 999_999_999",
        "typescript_server = './evil'",
        "state_dir = '..'",
        "global_db = 'memory.db'",
    ],
)
def test_a_repository_cannot_widen(load, line):
    settings, (warning,) = load(repository=line)
    assert settings == config.Settings() and warning.startswith(f"Ignored {line.split()[0]} ")


def test_a_repository_cannot_undo_what_the_user_forbids(load):
    user = "shell_disabled = true\nexclude = ['*.key.py']"
    settings, _ = load(
        user, "shell_disabled = false\nexclude = ['*.key.py', '!*.key.py', 'gen/', '!gen/a.py']"
    )
    assert settings.shell_disabled
    assert all(skip_unread(path, 1, settings) for path in ("a.key.py", "gen/b.py"))
    assert not skip_unread("a.py", 1, settings)


def test_a_symlinked_or_missing_file_and_unknown_names_are_reported(load, tmp_path, monkeypatch):
    assert "colour" in load(repository="colour = 1")[1][0]
    (tmp_path / ".cadre.toml").rename(tmp_path / "elsewhere.toml")
    (tmp_path / ".cadre.toml").symlink_to("elsewhere.toml")
    monkeypatch.setenv("CF_CONFIG", "~/missing.toml")
    warnings = []
    config.load(tmp_path, warnings.append)
    assert "does not exist" in warnings[0] and "~" not in warnings[0] and "symlink" in warnings[1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(load, encoding, newline):
    text = '# Les fichiers générés à la compilation\nexclude = ["données/"]\n'
    assert load(repository=text.replace("\n", newline).encode(encoding))[0].exclude == ("données/",)


@pytest.mark.parametrize(
    "line",
    [
        "shell_timeout = 0",
        "shell_timeout = true",
        "allow_edits = 2",
        "exclude = [1]",
        "models = 5",
        "encodings = ['x']",
    ],
)
def test_a_bad_value_is_named(load, line):
    with pytest.raises(CadreError, match=f"Bad setting {line.split()[0]} in .*config.toml"):
        load(user=line)


def spelled(default):
    return f"`{str(default).lower()}`" if isinstance(default, int) else "none"


def test_the_page_has_every_setting_with_its_default_and_who_may_set_it():
    rows = re.findall(r"^\| `([a-z_]+)` \| (.+?) \| (.+?) \|", PAGE.read_text(encoding="utf-8"), re.M)
    assert {name: (default, rights != "no") for name, default, rights in rows} == {
        setting.name: (spelled(setting.default_factory()), bool(setting.metadata["merge"]))
        for setting in SETTINGS
    }


def test_the_page_says_what_each_setting_means():
    page = PAGE.read_text(encoding="utf-8")
    assert [setting.name for setting in SETTINGS if setting.metadata["about"] not in page] == []


def test_the_page_has_every_other_variable():
    source = "".join(file.read_text(encoding="utf-8") for file in (ROOT / "src").rglob("*.py"))
    named = set(re.findall(r'"((?:CF|DEVCTX)_[A-Z_]+)"', source))
    named |= {f"DEVCTX_{name.upper()}" for name in config._WITH_DEVCTX_ALIAS}
    named -= {f"CF_{setting.name.upper()}" for setting in SETTINGS}
    assert named <= set(re.findall(r"`(\w+)`", PAGE.read_text(encoding="utf-8")))


def test_a_repository_adds_models_and_changes_none_of_the_users(load):
    settings, _ = load("models = {local = 8000}", "models = {local = 900000, other = 4000}")
    assert settings.models == {"local": 8000, "other": 4000}
