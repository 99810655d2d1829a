"""A tool's arguments, from its signature: a plain schema to advertise, and a looser reading of what arrives."""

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
_DEEPEST = 20


class Parameter(NamedTuple):
    name: str
    type: Any
    about: str
    required: bool
    default: Any = None


def snake_case(name: str) -> str:
    return re.sub("(?<=[a-z])[A-Z]", lambda match: "_" + match[0].lower(), name)


def wire_name(tool: Tool, name: str) -> str:
    """`cf_` tools spell their arguments in snake_case, the others in camelCase. Both are accepted everywhere."""
    return name if tool.name.startswith("cf_") else re.sub("_(.)", lambda match: match[1].upper(), name)


@cache
def parameters(tool: Tool) -> list[Parameter]:
    """Named in snake_case."""
    _workspace, *declared = inspect.signature(tool.function).parameters.values()

    def described(parameter: inspect.Parameter) -> Parameter:
        hint = parameter.annotation
        kind, about = get_args(hint) if get_origin(hint) is Annotated else (hint, "")
        return Parameter(parameter.name, kind, about, parameter.default is parameter.empty, parameter.default)

    return list(map(described, declared))


def _fields(typed_dict: Any) -> list[Parameter]:
    required = typed_dict.__required_keys__
    return [Parameter(name, hint, "", name in required) for name, hint in get_type_hints(typed_dict).items()]


def _alternatives(kind: Any) -> list[Any]:
    return (
        [each for each in get_args(kind) if each is not NoneType]
        if get_origin(kind) in (Union, UnionType)
        else [kind]
    )


def _type_schema(kind: Any) -> dict[str, Any]:
    # Some model APIs reject unions and references, so only the first alternative is advertised.
    kind = _alternatives(kind)[0]
    if get_origin(kind) is Literal:
        return {"type": "string", "enum": list(get_args(kind))}
    if get_origin(kind) is list:
        return {"type": "array", "items": _type_schema(get_args(kind)[0])}
    if is_typeddict(kind):
        return _object_schema(_fields(kind))
    return {"type": _JSON_TYPES.get(kind, "object")}


def _object_schema(declared: list[Parameter]) -> dict[str, Any]:
    properties = {
        each.name: _type_schema(each.type) | ({"description": each.about} if each.about else {})
        for each in declared
    }
    required = [each.name for each in declared if each.required]
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def input_schema(tool: Tool, complete: bool) -> dict[str, Any]:
    """Without `complete`, the advanced parameters are left out."""
    common = [Parameter("max_tokens", int, "", False)]
    if complete:
        common = [
            Parameter("max_tokens", int, "Caps the whole reply: 100 or more, 8000 by default", False),
            Parameter("budget_id", str, "Calls with the same id share one budget", False),
        ]
    shown = [each for each in parameters(tool) + common if complete or each.name not in tool.advanced]
    return _object_schema([each._replace(name=wire_name(tool, each.name)) for each in shown])


def _scalar(kind: Any, value: Any) -> Any:
    spelled = str(value).strip().lower()
    if kind is bool and spelled in ("true", "false"):
        return spelled == "true"
    if kind is str and isinstance(value, str | int | float) and not isinstance(value, bool):
        return well_formed(str(value))
    if kind in (int, float) and isinstance(value, str | int | float) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            if math.isfinite(number := float(value)) and number == kind(number) and abs(number) < 2**53:
                return kind(number)
    raise ValueError({str: "text", int: "a whole number", float: "a number", bool: "true or false"}[kind])


def _clean(value: Any, depth: int = 0) -> Any:
    if depth > _DEEPEST:
        raise ValueError(f"nested at most {_DEEPEST} deep")
    if isinstance(value, dict):
        return {well_formed(str(key)): _clean(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_clean(item, depth + 1) for item in value]
    return well_formed(value) if isinstance(value, str) else value


def _unpacked(value: Any) -> Any:
    """Some clients send a list or an object as a string of JSON."""
    if isinstance(value, str) and value.startswith(('["', "[{", "[]", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _converted(kind: Any, value: Any, name: str) -> Any:
    if get_origin(kind) is Literal:
        if value not in get_args(kind):
            raise ValueError("one of " + ", ".join(get_args(kind)))
        return value
    if kind in _JSON_TYPES:
        return _scalar(kind, value)
    value = _unpacked(value)
    if get_origin(kind) is list:
        items = value if isinstance(value, list | tuple) else [value]
        return [coerce(get_args(kind)[0], item, f"each of {name}") for item in items]
    if not isinstance(value, dict):
        raise ValueError("an object")
    return _bind(_fields(kind), value, name) if is_typeddict(kind) else _clean(value)


def coerce(kind: Any, value: Any, name: str) -> Any:
    """The value as the first alternative of `kind` that it fits, an exact fit first."""
    alternatives = _alternatives(kind)
    if isinstance(value, bool | dict | list):
        alternatives.sort(key=lambda each: type(value) not in (each, get_origin(each)))
    expected = []
    for alternative in alternatives:
        try:
            return _converted(alternative, value, name)
        except ValueError as error:
            expected.append(str(error))
    raise UsageError(f"{name} must be {' or '.join(expected)}, not {one_line(repr(value), 60)}.")


def use_instead(name: str, known: Collection[str]) -> str:
    near = get_close_matches(name[:100], known, n=1) or known
    return f"Use {', '.join(near)}." if near else "It takes none."


def _bind(declared: list[Parameter], given: Mapping[str, Any], owner: str) -> dict[str, Any]:
    by_spelling = {snake_case(each.name): each for each in declared}
    bound = {}
    for name, value in given.items():
        if (parameter := by_spelling.get(snake_case(str(name)))) is None:
            hint = use_instead(str(name), [each.name for each in declared])
            raise UsageError(f"{owner} has no argument {one_line(str(name), 60)!r}. {hint}")
        if value is not None:
            bound[parameter.name] = coerce(parameter.type, value, name)
    if missing := [each.name for each in declared if each.required and each.name not in bound]:
        raise UsageError(f"{owner} needs {' and '.join(missing)}.")
    return bound


def without_effect(tool: Tool, given: Collection[str]) -> list[str]:
    return [name for name in given if snake_case(name) in WITHOUT_EFFECT.get(tool.name, ())]


def own_spelling(tool: Tool, name: str) -> str:
    synonym = SYNONYMS.get(tool.name, {}).get(snake_case(name))
    return wire_name(tool, synonym) if synonym else name


def bind(tool: Tool, given: Mapping[str, Any]) -> dict[str, Any]:
    """Keyword arguments for the tool's function. A null counts as not given."""
    declared = [each._replace(name=wire_name(tool, each.name)) for each in parameters(tool)]
    idle = without_effect(tool, given)
    own = {own_spelling(tool, name): value for name, value in given.items() if name not in idle}
    return {snake_case(name): value for name, value in _bind(declared, own, tool.name).items()}
