"""A playbook and its steps, built from a parsed file and checked as far as is possible without running them."""

import hashlib
import json
import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from cadre.base.errors import UsageError
from cadre.base.text import paths
from cadre.base.text.quoting import one_line
from cadre.tools.arguments import (
    coerce,
    ignored_arguments,
    parameters,
    resolve_synonym,
    snake_case,
    suggest_name,
    wire_name,
)
from cadre.tools.budget import split_budget
from cadre.tools.playbooks import placeholders
from cadre.tools.playbooks.document import KeyPath, PlaybookError
from cadre.tools.playbooks.placeholders import Condition
from cadre.tools.registry import find_tool
from cadre.tools.spec import Tool

_MAX_STEPS = 30
_VALID_NAME = re.compile(r"\w[\w .-]{0,79}")
_PLAYBOOK_KEYS = {
    "name": str,
    "description": str,
    "defaults": dict,
    "stopOnFail": bool,
    "dryRun": bool,
    "steps": list,
}
_STEP_KEYS = {"tool": str, "args": dict, "label": str, "when": str | bool, "stopOnFail": bool}
_TYPE_NAMES = {str: "text", dict: "a mapping of names to values", bool: "true or false", list: "a list"}
_TOOLS_THAT_CALL_TOOLS = ("smart_playbook", "cf_call")


class Step(NamedTuple):
    tool: Tool
    arguments: dict[str, Any]
    label: str
    when: Condition | bool
    stop_on_fail: bool | None

    @property
    def variables(self) -> list[str]:
        """The names, such as `args.ref`, that the step's placeholders and its condition look up."""
        tested = [self.when.name] if isinstance(self.when, Condition) else []
        return placeholders.names_in(self.arguments) + tested

    @property
    def title(self) -> str:
        label = paths.shown(one_line(self.label, 60))
        return label if label == self.tool.name else f"{label} ({self.tool.name})"

    def as_line(self, arguments: dict[str, Any]) -> str:
        return f"- {self.title} {json.dumps(arguments, ensure_ascii=False)}"


class Playbook(NamedTuple):
    name: str
    description: str
    defaults: dict[str, Any]
    stop_on_fail: bool
    dry_run: bool
    steps: list[Step]
    path: str
    """The file's path in the repository. Empty for a built-in playbook."""
    fingerprint: str

    @property
    def argument_names(self) -> list[str]:
        used = (name for step in self.steps for name in step.variables if name.startswith("args."))
        return list(dict.fromkeys(name.removeprefix("args.") for name in used))


def _unknown_key_message(name: str, valid_names: Collection[str], owner: str) -> str:
    return f"{owner} has no {one_line(name, 60)!r}. {suggest_name(name, valid_names)}"


def _checked_mapping(value: Any, keys: dict[str, Any], place: KeyPath, owner: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise PlaybookError(place, f"{owner} must be a mapping with the keys {', '.join(keys)}.")
    for key, item in value.items():
        if key not in keys:
            raise PlaybookError((*place, key), _unknown_key_message(key, keys, owner))
        if item is not None and not isinstance(item, keys[key]):
            raise PlaybookError((*place, key), f"{key} must be {_TYPE_NAMES.get(keys[key], 'text')}.")
    return {key: item for key, item in value.items() if item is not None}


def _check_arguments(tool: Tool, arguments: dict[str, Any], place: KeyPath) -> None:
    declared = {parameter.name: parameter for parameter in parameters(tool)}
    for written_name, value in arguments.items():
        if ignored_arguments(tool, [written_name]):
            continue
        where, key = (*place, "args", written_name), resolve_synonym(tool, written_name)
        if placeholders.has_malformed(value):
            raise PlaybookError(
                where, "A placeholder is {{args.NAME}} or {{steps.LABEL.FIELD}}, and nothing more."
            )
        if snake_case(key) not in (*declared, "max_tokens"):
            valid_names = [wire_name(tool, name) for name in declared]
            raise PlaybookError(where, _unknown_key_message(key, valid_names, tool.name))
        if value is not None and not placeholders.names_in(value):
            try:
                _, tool_arguments = split_budget({key: value})
                if tool_arguments:
                    coerce(declared[snake_case(key)].type, value, key)
            except UsageError as error:
                raise PlaybookError(where, str(error)) from error
    given = set(map(snake_case, arguments))
    required = [name for name, parameter in declared.items() if parameter.required]
    if missing := [wire_name(tool, name) for name in required if name not in given]:
        raise PlaybookError(place, f"{tool.name} needs {' and '.join(missing)} under args.")


def _step_tool(name: str, place: KeyPath) -> Tool:
    if name in _TOOLS_THAT_CALL_TOOLS:
        raise PlaybookError(place, f"A step cannot be {name}. Name the tools themselves.")
    try:
        return find_tool(name)
    except UsageError as error:
        raise PlaybookError(place, str(error) if name else "A step needs a tool.") from error


def _build_step(value: Any, place: KeyPath, earlier: Sequence[Step]) -> Step:
    fields = _checked_mapping(value, _STEP_KEYS, place, "A step")
    tool = _step_tool(fields.get("tool", ""), (*place, "tool"))
    arguments = fields.get("args", {})
    _check_arguments(tool, arguments, place)
    when = fields.get("when", True)
    if isinstance(when, str) and (when := placeholders.parse_condition(when)) is None:
        forms = "args.NAME, not args.NAME, args.NAME == VALUE or args.NAME != VALUE"
        raise PlaybookError((*place, "when"), f"when must be {forms}.")
    step = Step(tool, arguments, fields.get("label") or tool.name, when, fields.get("stopOnFail"))
    if len(step.variables) > placeholders.MAX_PER_STEP:
        raise PlaybookError(place, f"A step holds at most {placeholders.MAX_PER_STEP} placeholders.")
    for source, label, *_ in (name.split(".") for name in step.variables):
        if source == "steps" and label not in (previous.label for previous in earlier):
            raise PlaybookError(place, f"No earlier step has the label {one_line(label, 60)!r}.")
    return step


def playbook_name(document: Any, stem: str) -> str:
    name = document.get("name") if isinstance(document, dict) else None
    return name if isinstance(name, str) and _VALID_NAME.fullmatch(name) else stem


def build_playbook(document: Any, stem: str, path: str, text: str) -> Playbook:
    """Check a parsed file and build its playbook, or raise PlaybookError. `stem` is the name if none is given."""
    fields = _checked_mapping(document, _PLAYBOOK_KEYS, (), "A playbook")
    if not _VALID_NAME.fullmatch(fields.get("name", stem)):
        raise PlaybookError(
            ("name",), "A name has up to 80 letters, digits, spaces, dots, dashes and underscores."
        )
    if not 0 < len(fields.get("steps", ())) <= _MAX_STEPS:
        raise PlaybookError(("steps",), f"A playbook needs steps: from 1 to {_MAX_STEPS}.")
    steps: list[Step] = []
    for position, value in enumerate(fields["steps"]):
        steps.append(_build_step(value, ("steps", position), steps))
    return Playbook(
        name=playbook_name(document, stem),
        description=fields.get("description", ""),
        defaults=fields.get("defaults", {}),
        stop_on_fail=fields.get("stopOnFail", True),
        dry_run=fields.get("dryRun", False),
        steps=steps,
        path=path,
        fingerprint=hashlib.sha256(text.encode()).hexdigest(),
    )
