"""Reading manifests, and the tasks that Makefiles and package.json declare."""

import json
import re
import tomllib
from typing import Any

TARGET, SCRIPT = "make target", "script"
TASK_FILES = ("*makefile", "*.mk", "*package.json")
MAKE_RULE = re.compile(r"([^\s:=#][^:=#]*)::?(?![:=])(.*)")
_JSON_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*"?)|//.*|/\*(?s:.*?)(?:\*/|\Z)')
_JSON_TRAILING_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*"?)|,(?=\s*[}\]])')


def read_manifest(path: str, text: str) -> dict[str, Any]:
    """TOML, or JSON that may have comments. A broken one is empty."""
    try:
        if path.endswith(".toml"):
            return tomllib.loads(text)
        return table(json.loads(_JSON_TRAILING_COMMA.sub(r"\1", _JSON_COMMENT.sub(r"\1", text))))
    except (ValueError, RecursionError):
        return {}


def table(value: object, *keys: str) -> dict[str, Any]:
    """The table under these keys of a manifest, or an empty one if it has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    """Every string in a manifest's value, in order, however it is nested."""
    found, pending = [], [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            found.append(item)
        elif isinstance(item, dict | list):
            pending.extend(reversed(item.values() if isinstance(item, dict) else item))
    return found


def task_kind(path: str) -> str:
    """What the file declares, if it declares tasks."""
    name = path.rpartition("/")[2].lower()
    if name in ("makefile", "gnumakefile") or name.endswith(".mk"):
        return TARGET
    return SCRIPT if name == "package.json" else ""


def tasks(path: str, text: str) -> dict[str, str]:
    """What each make target or package script does."""
    if task_kind(path) == SCRIPT:
        return {name: str(command) for name, command in table(read_manifest(path, text), "scripts").items()}
    recipes: dict[str, list[str]] = {}
    recipe: list[str] = []
    for line in text.replace("\\\n", " ").split("\n"):
        if found := MAKE_RULE.match(line):
            recipe = [found[2]]
            recipes |= dict.fromkeys(found[1].split(), recipe)
        elif line.startswith("\t"):
            recipe.append(line)
    return {name: "\n".join(lines) for name, lines in recipes.items()}
