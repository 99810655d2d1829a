"""Reading manifests, the packages that they name, and the tasks that they and Makefiles declare."""

import json
import re
import tomllib
from typing import Any

from cadre.base.text.patterns import lazy_pattern
from cadre.syntax.jsonc import plain_json

TARGET, SCRIPT = "make target", "script"
TASK_FILES = ("*makefile", "*.mk", "*package.json")
PACKAGE_FILES = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "requirements.txt")
MAKE_RULE = lazy_pattern(r"([^\s:=#][^:=#]*)::?(?![:=])(.*)")
_REQUIREMENT = lazy_pattern(r"\s*([A-Za-z0-9][\w.-]*)")


def read_manifest(path: str, text: str) -> dict[str, Any]:
    """Parses TOML, or JSON that may have comments. A broken manifest gives an empty table."""
    try:
        if path.endswith(".toml"):
            return tomllib.loads(text)
        return table(json.loads(plain_json(text)))
    except (ValueError, RecursionError):
        return {}


def table(value: object, *keys: str) -> dict[str, Any]:
    """The table under these keys of a manifest, or an empty one if it has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    """Every string in a manifest's value, in order, however it is nested."""
    texts, pending = [], [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            texts.append(item)
        elif isinstance(item, dict | list):
            pending.extend(reversed(item.values() if isinstance(item, dict) else item))
    return texts


def task_kind(path: str) -> str:
    """The kind of task that a file declares: `TARGET`, `SCRIPT`, or an empty string for neither."""
    name = path.rpartition("/")[2].lower()
    if name in ("makefile", "gnumakefile") or name.endswith(".mk"):
        return TARGET
    return SCRIPT if name == "package.json" else ""


def tasks(path: str, text: str) -> dict[str, str]:
    """The recipe or command of each make target or package script, by its name."""
    if task_kind(path) == SCRIPT:
        return {name: str(command) for name, command in table(read_manifest(path, text), "scripts").items()}
    recipes: dict[str, list[str]] = {}
    recipe: list[str] = []
    for line in text.replace("\\\n", " ").split("\n"):
        if rule := MAKE_RULE.match(line):
            recipe = [rule[2]]
            recipes |= dict.fromkeys(rule[1].split(), recipe)
        elif line.startswith("\t"):
            recipe.append(line)
    return {name: "\n".join(lines) for name, lines in recipes.items()}


def _requirements(lines: Any) -> list[str]:
    matches = map(_REQUIREMENT.match, map(str, lines)) if isinstance(lines, list) else ()
    return [match[1] for match in matches if match]


def packages(name: str, text: str) -> tuple[list[str], list[str]]:
    """The names that one of `PACKAGE_FILES` gives its package, and its dependencies. A broken file raises."""
    if name == "requirements.txt":
        return [], _requirements(text.split("\n"))
    if name == "go.mod":
        modules = re.findall(r"(?m)^module\s+(\S+)", text)
        return modules, re.findall(r"(?m)^(?:require)?[ \t]+(\S+)[ \t]+v\d", text)
    manifest = table(json.loads(text)) if name == "package.json" else tomllib.loads(text)
    project = table(manifest, "project")
    sections = [manifest, project, table(manifest, "package"), table(manifest, "tool", "poetry")]
    groups = (table(section, key) for section in sections for key in section if "dependencies" in key.lower())
    dependencies = [dependency for group in groups for dependency in group]
    for group in (project.get("dependencies"), *table(project, "optional-dependencies").values()):
        dependencies += _requirements(group)
    return [package for section in sections for package in strings(section.get("name"))], dependencies
