"""Settings. `CF_*` variables win over `.cadre.toml`, which wins over the user's file; a repository can only narrow."""

import codecs
import os
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from cadre.base.errors import CadreError
from cadre.base.hidden import Rule
from cadre.base.text.decoding import decode, unix_newlines

REPOSITORY_FILE = ".cadre.toml"
_LARGEST_FILE = 1 << 20
_WITH_DEVCTX_ALIAS = {
    "shell_disabled",
    "global_memory",
    "global_db",
    "output_max_bytes",
    "output_retention_days",
    "output_max_per_kind",
}
_DENY_LISTS = ("exclude", "shell_deny")
"""A variable adds to these lists instead of replacing them, so that it cannot lift a denial."""
_TRUE, _FALSE = ("1", "true", "yes", "on"), ("0", "false", "no", "off")


def _flag(value: object) -> bool:
    if (word := str(value).strip().lower()) not in _TRUE + _FALSE:
        raise ValueError("must be true or false")
    return word in _TRUE


def _positive(value: object) -> int:
    if not str(value).strip().isdecimal() or int(str(value)) < 1:
        raise ValueError("must be a whole number of 1 or more")
    return int(str(value))


def _string(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("must be a string")
    return value


def _strings(value: object) -> tuple[str, ...]:
    if isinstance(value, str):
        value = [part.strip() for part in value.split(",") if part.strip()]
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError("must be a list of strings")
    return tuple(value)


def _encodings(value: object) -> tuple[str, ...]:
    if names := _strings(value):
        decode(b"\xe9", names)  # An unusable name fails now, not during a capture.
        for name in names:
            codecs.lookup(name)
    return names


def _hook_moments(value: object) -> tuple[str, ...]:
    if not set(names := _strings(value)) <= {"start", "edit", "finish", "subagent"}:
        raise ValueError("must be a list of start, edit, finish and subagent")
    return names


def _context_windows(value: object) -> dict[str, int]:
    if isinstance(value, str):
        value = dict(pair.partition("=")[::2] for pair in _strings(value))
    if not isinstance(value, dict):
        raise ValueError("must be a table of model names and window sizes")
    return {name.lower(): _positive(size) for name, size in value.items()}


def _union(user: Any, repository: Any) -> Any:
    """Merges two tables, where the user's entries win, or two flags, where either can turn the setting on."""
    return repository | user


def _joined(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(first + second))


def _setting(
    default: Any, read: Callable[[object], Any], about: str, merge: Callable[[Any, Any], Any] | None = None
) -> Any:
    """Declares a setting. `merge` combines the user's value with a repository's; if None, only the user may set it."""
    return field(default_factory=lambda: default, metadata={"read": read, "about": about, "merge": merge})


@dataclass(frozen=True)
class Settings:
    exclude: tuple[str, ...] = _setting(
        (), _strings, "Paths that no tool may show, in gitignore syntax.", _joined
    )
    max_file_bytes: int = _setting(1 << 20, _positive, "A larger file is not indexed.", min)
    encodings: tuple[str, ...] = _setting(
        (), _encodings, "The encodings that your files use, if the guess goes wrong.", _joined
    )
    models: Mapping[str, int] = _setting({}, _context_windows, "Context window by model name.", _union)
    state_dir: str = _setting("", _string, "A folder for the databases, instead of the git dir.")
    allow_edits: bool = _setting(False, _flag, "Let `smart_edit` and rename write files.", min)
    shell_disabled: bool = _setting(False, _flag, "Refuse to run any command.", _union)
    shell_allow: tuple[str, ...] = _setting((), _strings, "More commands that may run, by their first words.")
    shell_deny: tuple[str, ...] = _setting(
        (), _strings, "Commands that may not run, by their first words.", _joined
    )
    shell_timeout: int = _setting(600, _positive, "The most seconds that a command may run.", min)
    output_max_bytes: int = _setting(5 << 20, _positive, "The most that is stored of one output.")
    output_retention_days: int = _setting(14, _positive, "How long stored outputs are kept.")
    output_max_per_kind: int = _setting(50, _positive, "How many outputs of each kind are kept.")
    global_memory: bool = _setting(False, _flag, "Turn on memory across projects.", min)
    global_db: str = _setting("", _string, "The file for memory across projects.")
    projects: tuple[str, ...] = _setting(
        (), _strings, "Folders of sibling projects. Each is read only once you approve it.", _joined
    )
    review_skip: tuple[str, ...] = _setting((), _strings, "The checks that a review leaves out.", _joined)
    hooks_off: tuple[str, ...] = _setting(
        (),
        _hook_moments,
        "The moments at which the agents' hooks stay silent: start, edit, finish, subagent.",
        _joined,
    )
    typescript_server: str = _setting("", _string, "The command of a TypeScript language server.")
    allow_project_server: bool = _setting(
        False,
        _flag,
        "Let language servers use the project's own programs, such as those in `node_modules`.",
        min,
    )
    hiding: tuple[Rule, ...] = ()
    """The rules that hide files, from each `exclude` and from the clients' own files. This is not a setting."""


_FIELDS = {setting.name: setting.metadata for setting in fields(Settings) if setting.metadata}
VARIABLES = (
    *(f"CF_{name.upper()}" for name in ("config", *_FIELDS)),
    *(f"DEVCTX_{name.upper()}" for name in sorted(_WITH_DEVCTX_ALIAS)),
)


def user_file() -> Path:
    import platformdirs

    if override := os.environ.get("CF_CONFIG"):
        return Path(override).expanduser()
    return platformdirs.user_config_path("cadre", False) / "config.toml"


def user_data_dir() -> Path:
    import platformdirs

    return platformdirs.user_data_path("cadre", False)


def _parse_setting(name: str, value: object, where: str) -> Any:
    try:
        return _FIELDS[name]["read"](value)
    except (ValueError, LookupError) as error:
        raise CadreError(f"Bad setting {name} in {where}: {error}. Correct or remove it.") from error


def _read_file(path: Path, warn: Callable[[str], None]) -> dict[str, Any]:
    if not path.is_file():
        return {}
    decoded = decode(path.read_bytes()) if path.stat().st_size <= _LARGEST_FILE else None
    if decoded is None:
        raise CadreError(f"{path} is not a text file of at most 1 MiB. Correct or remove it.")
    try:
        table = tomllib.loads(unix_newlines(decoded.text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CadreError(f"{path} is not valid TOML: {error}. Correct or remove it.") from error
    if unknown := sorted(table.keys() - _FIELDS.keys()):
        warn(f"Ignored unknown settings in {path}: {', '.join(unknown)}.")
    return {name: _parse_setting(name, value, str(path)) for name, value in table.items() if name in _FIELDS}


def _read_environment() -> dict[str, Any]:
    values = {}
    for name in _FIELDS:
        for prefix in ("DEVCTX_", "CF_") if name in _WITH_DEVCTX_ALIAS else ("CF_",):
            if value := os.environ.get(variable := prefix + name.upper()):
                values[name] = _parse_setting(name, value, variable)
    return values


def load(root: Path | None, warn: Callable[[str], None]) -> Settings:
    if os.environ.get("CF_CONFIG") and not user_file().exists():
        warn(f"CF_CONFIG names {user_file()}, which does not exist.")
    settings = Settings(**_read_file(user_file(), warn))
    excluded = [settings.exclude]
    if root is not None and (root / REPOSITORY_FILE).is_symlink():
        warn(f"Ignored {REPOSITORY_FILE}: it is a symlink.")
    elif root is not None:
        for name, value in _read_file(root / REPOSITORY_FILE, warn).items():
            excluded += [value] if name == "exclude" else []
            merge = _FIELDS[name]["merge"]
            merged = merge(getattr(settings, name), value) if merge else getattr(settings, name)
            if merge is None or (merge is min and merged != value):
                warn(
                    f"Ignored {name} in {REPOSITORY_FILE}: only {user_file()} or CF_{name.upper()} can widen it."
                )
            settings = replace(settings, **{name: merged})
    variables = _read_environment()
    excluded.append(variables.get("exclude", ()))
    variables |= {
        name: _joined(getattr(settings, name), variables[name]) for name in _DENY_LISTS if name in variables
    }
    hiding = tuple(Rule("setting exclude", patterns) for patterns in excluded if patterns)
    return replace(settings, **variables, hiding=hiding)
