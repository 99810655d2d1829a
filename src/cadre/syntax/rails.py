"""Rails' `routes.rb`, where one word stands for seven routes and blocks nest."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cadre.base.model import Endpoint
from cadre.syntax.urls import url_key

_STATEMENT = re.compile(r"""( *)(\w+)[ (]*(?:[:"']([\w/:.*-]+))?(.*)""")
_VERBS = ("get", "post", "put", "patch", "delete", "match")
_SINGULARS = {
    "people": "person",
    "children": "child",
    "series": "series",
    "movies": "movie",
    "news": "news",
    "ies": "y",
}
_SINGULARS |= {f"{end}es": end for end in ("ss", "sh", "ch", "x", "status", "alias")} | {
    "yses": "ysis",
    "s": "",
}
# For each action: its method, whether it is about one record, and the end of its path.
_ACTIONS = {
    "index": ("GET", False, ""),
    "create": ("POST", False, ""),
    "new": ("GET", False, "new"),
    "show": ("GET", True, ""),
    "edit": ("GET", True, "edit"),
    "update": ("PATCH", True, ""),
    "destroy": ("DELETE", True, ""),
}


class _Scope(NamedTuple):
    indent: int = -1
    module: str = ""
    controller: str = ""
    path: str = ""
    name: str = ""
    collection_path: str = ""
    collection_name: str = ""


def _option(rest: str, name: str) -> str:
    found = re.search(rf"""\b{name}: (%[iw][\[(][^\])]*|\[[^\]]*|[:"'][\w/#:-]+)""", rest)
    return found[1].lstrip(":\"'") if found else ""


def _both(line: int, method: str, path: str, name: str, handler: str) -> Iterator[Endpoint]:
    yield Endpoint("http", True, url_key(path), line, method, handler)
    yield Endpoint("route", True, re.sub(r"[_/]+", "_", name).strip("_"), line, method, handler)


def _singular(word: str) -> str:
    """By the commonest of Rails' rules."""
    ending = next((plural for plural in _SINGULARS if word.endswith(plural)), "")
    return word.removesuffix(ending) + _SINGULARS.get(ending, "")


def _resource(outer: _Scope, indent: int, word: str, is_many: bool, rest: str) -> _Scope:
    one = _singular(word) if is_many else word
    plural = word if is_many or word.endswith("s") else f"{word}s"
    module = "/".join(filter(None, (outer.module, _option(rest, "module"))))
    controller = f"{module}/{_option(rest, 'controller') or plural}"
    path = f"{outer.path}/{_option(rest, 'path') or word}"
    member = f"{path}/:id" if is_many else path
    name = _option(rest, "as")
    own, many = (_singular(name), name) if name else (one, word)
    return _Scope(
        indent, outer.module, controller, member, f"{outer.name}_{own}", path, f"{outer.name}_{many}"
    )


def _actions(scope: _Scope, line: int, rest: str) -> Iterator[Endpoint]:
    only, without = (re.findall(r"\w+", _option(rest, option)) for option in ("only", "except"))
    for action, (method, is_member, end) in _ACTIONS.items():
        if (action in only or "only:" not in rest) and action not in without:
            path = scope.path if is_member else scope.collection_path
            name = scope.name if is_member or end else scope.collection_name
            yield from _both(line, method, f"{path}/{end}", f"{end}_{name}", f"{scope.controller}#{action}")


def _verb(scope: _Scope, line: int, verb: str, word: str, rest: str) -> Iterator[Endpoint]:
    path, name = (scope.collection_path, scope.collection_name) if "on: :collection" in rest else scope[3:5]
    named = re.search(r"([\w/]+#\w+)", rest)
    handler = (
        f"{scope.module}/{named[1]}" if named else f"{scope.controller}#{_option(rest, 'action') or word}"
    )
    name = (
        f"{_option(rest, 'as') or word}_{name}"
        if scope.controller
        else f"{name}_{_option(rest, 'as') or word}"
    )
    yield from _both(line, "" if verb == "match" else verb.upper(), f"{path}/{word}", name, handler)


def routes(text: str) -> Iterator[Endpoint]:
    scopes = [_Scope()]
    for line, statement in enumerate(map(_STATEMENT.match, text.split("\n")), 1):
        if not statement:
            continue
        indent, keyword, word, rest = len(statement[1]), statement[2], statement[3] or "", statement[4]
        while scopes[-1].indent >= indent:
            scopes.pop()
        outer = scopes[-1]._replace(indent=indent)
        if keyword in ("resources", "resource"):
            for name in (word, *re.findall(r"(?<=:)\w+", re.split(r"\w: |=>", rest)[0])):
                scopes.append(_resource(outer, indent, name, keyword == "resources", rest))
                yield from _actions(scopes[-1], line, rest)
        elif keyword == "namespace":
            scopes.append(
                _Scope(
                    indent,
                    f"{outer.module}/{word}",
                    "",
                    f"{outer.path}/{_option(rest, 'path') or word}",
                    f"{outer.name}_{word}",
                )
            )
        elif keyword == "scope":
            scopes.append(
                outer._replace(
                    module=f"{outer.module}/{_option(rest, 'module')}",
                    path=f"{outer.path}/{_option(rest, 'path') or word}",
                    name=f"{outer.name}_{_option(rest, 'as')}",
                )
            )
        elif keyword == "collection":
            scopes.append(outer._replace(path=outer.collection_path, name=outer.collection_name))
        elif keyword in _VERBS:
            yield from _verb(outer, line, keyword, word, rest)
