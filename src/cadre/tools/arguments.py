"""Deriving a tool's JSON schema from its signature, and converting the loosely typed arguments that clients send."""

import inspect
import json
import math
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from cadre.base.errors import UsageError
from cadre.base.text.decoding import well_formed
from cadre.base.text.quoting import one_line
from cadre.tools.spec import Tool
from cadre.tools.synonyms import SYNONYMS, WITHOUT_EFFECT

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}
_MAX_DEPTH = 20


class Parameter(NamedTuple):
    name: str
    type: Any
    description: str
    required: bool
    default: Any = None


def snake_case(name: str) -> str:
    return re.sub("(?<=[a-z])[A-Z]", lambda match: "_" + match[0].lower(), name)


def wire_name(tool: Tool, name: str) -> str:
    """Spell an argument as the schema does: snake_case for `cf_` tools, else camelCase. Calls may use either."""
    return name if tool.name.startswith("cf_") else re.sub("_(.)", lambda match: match[1].upper(), name)


@cache
def parameters(tool: Tool) -> list[Parameter]:
    """Return the parameters of the tool's function that follow the workspace, named in snake_case."""
    declared = []
    for name, parameter in list(inspect.signature(tool.function).parameters.items())[1:]:
        hint, default = parameter.annotation, parameter.default
        kind, description = get_args(hint) if get_origin(hint) is Annotated else (hint, "")
        declared.append(Parameter(name, kind, description, default is parameter.empty, default))
    return declared


def _typed_dict_fields(typed_dict: Any) -> list[Parameter]:
    required = typed_dict.__required_keys__
    return [Parameter(name, hint, "", name in required) for name, hint in get_type_hints(typed_dict).items()]


def _union_members(kind: Any) -> list[Any]:
    members = get_args(kind) if get_origin(kind) in (Union, UnionType) else [kind]
    return [member for member in members if member is not NoneType]


def _type_schema(kind: Any) -> dict[str, Any]:
    # Some model APIs reject unions and references, so only the first alternative is advertised.
    kind = _union_members(kind)[0]
    if get_origin(kind) is Literal:
        return {"type": "string", "enum": list(get_args(kind))}
    if get_origin(kind) is list:
        return {"type": "array", "items": _type_schema(get_args(kind)[0])}
    if is_typeddict(kind):
        return _object_schema(_typed_dict_fields(kind))
    return {"type": _JSON_TYPES.get(kind, "object")}


def _object_schema(declared: list[Parameter]) -> dict[str, Any]:
    properties = {}
    for name, kind, description, *_ in declared:
        properties[name] = _type_schema(kind) | ({"description": description} if description else {})
    required = [parameter.name for parameter in declared if parameter.required]
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def input_schema(tool: Tool, complete: bool) -> dict[str, Any]:
    """Return the JSON schema of the tool's arguments. Unless `complete`, the advanced parameters are left out."""
    budget_parameters = [Parameter("max_tokens", int, "", False)]
    if complete:
        budget_parameters = [
            Parameter("max_tokens", int, "Caps the whole reply: 100 or more, 8000 by default", False),
            Parameter("budget_id", str, "Calls with the same id share one budget", False),
        ]
    hidden = () if complete else tool.advanced
    shown = [parameter for parameter in parameters(tool) + budget_parameters if parameter.name not in hidden]
    return _object_schema([parameter._replace(name=wire_name(tool, parameter.name)) for parameter in shown])


def _to_scalar(kind: Any, value: Any) -> Any:
    word = str(value).strip().lower()
    if kind is bool and word in ("true", "false"):
        return word == "true"
    is_text_or_number = isinstance(value, str | int | float) and not isinstance(value, bool)
    if kind is str and is_text_or_number:
        return well_formed(str(value))
    if kind in (int, float) and is_text_or_number:
        with suppress(ValueError, OverflowError):
            if math.isfinite(number := float(value)) and number == kind(number) and abs(number) < 2**53:
                return kind(number)
    raise ValueError({str: "text", int: "a whole number", float: "a number", bool: "true or false"}[kind])


def _well_formed_json(value: Any, depth: int = 0) -> Any:
    if depth > _MAX_DEPTH:
        raise ValueError(f"nested at most {_MAX_DEPTH} deep")
    if isinstance(value, dict):
        return {well_formed(str(key)): _well_formed_json(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_well_formed_json(item, depth + 1) for item in value]
    return well_formed(value) if isinstance(value, str) else value


def _parse_if_json(value: Any) -> Any:
    """Parse a list or an object that a client sent as a string of JSON. Any other value is returned unchanged."""
    if isinstance(value, str) and value.startswith(('["', "[{", "[]", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _convert(kind: Any, value: Any, name: str) -> Any:
    """Convert a value to a type that is not a union. The message of a ValueError says what was expected."""
    if get_origin(kind) is Literal:
        if value not in get_args(kind):
            raise ValueError("one of " + ", ".join(get_args(kind)))
        return value
    if kind in _JSON_TYPES:
        return _to_scalar(kind, value)
    value = _parse_if_json(value)
    if get_origin(kind) is list:
        items = value if isinstance(value, list | tuple) else [value]
        return [coerce(get_args(kind)[0], item, f"each of {name}") for item in items]
    if not isinstance(value, dict):
        raise ValueError("an object")
    return _bind(_typed_dict_fields(kind), value, name) if is_typeddict(kind) else _well_formed_json(value)


def coerce(kind: Any, value: Any, name: str) -> Any:
    """Convert a value to the first alternative of `kind` that accepts it, trying the value's own type first."""
    alternatives = _union_members(kind)
    if isinstance(value, bool | dict | list):
        alternatives.sort(key=lambda alternative: type(value) not in (alternative, get_origin(alternative)))
    expected = []
    for alternative in alternatives:
        try:
            return _convert(alternative, value, name)
        except ValueError as error:
            expected.append(str(error))
    raise UsageError(f"{name} must be {' or '.join(expected)}, not {one_line(repr(value), 60)}.")


def suggest_name(name: str, valid_names: Collection[str]) -> str:
    suggestions = get_close_matches(name[:100], valid_names, n=1) or valid_names
    return f"Use {', '.join(suggestions)}." if suggestions else "It takes none."


def _bind(declared: list[Parameter], given: Mapping[str, Any], owner: str) -> dict[str, Any]:
    by_spelling = {snake_case(parameter.name): parameter for parameter in declared}
    bound = {}
    for name, value in given.items():
        if (parameter := by_spelling.get(snake_case(str(name)))) is None:
            hint = suggest_name(str(name), [parameter.name for parameter in declared])
            raise UsageError(f"{owner} has no argument {one_line(str(name), 60)!r}. {hint}")
        if value is not None:
            bound[parameter.name] = coerce(parameter.type, value, name)
    required = [parameter.name for parameter in declared if parameter.required]
    if missing := [name for name in required if name not in bound]:
        raise UsageError(f"{owner} needs {' and '.join(missing)}.")
    return bound


def ignored_arguments(tool: Tool, given: Collection[str]) -> list[str]:
    return [name for name in given if snake_case(name) in WITHOUT_EFFECT.get(tool.name, ())]


def resolve_synonym(tool: Tool, name: str) -> str:
    synonym = SYNONYMS.get(tool.name, {}).get(snake_case(name))
    return wire_name(tool, synonym) if synonym else name


def bind(tool: Tool, given: Mapping[str, Any]) -> dict[str, Any]:
    """Check a client's arguments, and return them as keywords for the tool's function. A null counts as not given."""
    declared = [parameter._replace(name=wire_name(tool, parameter.name)) for parameter in parameters(tool)]
    ignored = ignored_arguments(tool, given)
    arguments = {resolve_synonym(tool, name): value for name, value in given.items() if name not in ignored}
    return {snake_case(name): value for name, value in _bind(declared, arguments, tool.name).items()}
