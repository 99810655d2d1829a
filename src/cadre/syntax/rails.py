"""Rails' `routes.rb`, where one word stands for seven routes and blocks nest."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cadre.base.model import Endpoint
from cadre.base.text.patterns import lazy_pattern
from cadre.syntax.urls import url_key

_STATEMENT = lazy_pattern(r"""( *)(\w+)[ (]*(?:[:"']([\w/:.*-]+))?(.*)""")
_VERBS = ("get", "post", "put", "patch", "delete", "match")
_IRREGULAR = {"people": "person", "children": "child", "series": "series", "movies": "movie", "news": "news"}
_WITH_ES = {f"{end}es": end for end in ("ss", "sh", "ch", "x", "status", "alias")}
# The first ending that fits a plural is replaced.
_SINGULARS = _IRREGULAR | _WITH_ES | {"ies": "y", "yses": "ysis", "s": ""}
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


def _option(options: str, name: str) -> str:
    match = re.search(rf"""\b{name}: (%[iw][\[(][^\])]*|\[[^\]]*|[:"'][\w/#:-]+)""", options)
    return match[1].lstrip(":\"'") if match else ""


def _path(outer: _Scope, word: str, options: str) -> str:
    return f"{outer.path}/{_option(options, 'path') or word}"


def _url_and_name(line: int, method: str, path: str, name: str, handler: str) -> Iterator[Endpoint]:
    """The two endpoints of one route: code can ask for it by its URL or by its name."""
    yield Endpoint("http", True, url_key(path), line, method, handler)
    yield Endpoint("route", True, re.sub(r"[_/-]+", "_", name).strip("_"), line, method, handler)


def _singular(word: str) -> str:
    """The singular of a word, by the commonest of Rails' rules."""
    ending = next((plural for plural in _SINGULARS if word.endswith(plural)), "")
    return word.removesuffix(ending) + _SINGULARS.get(ending, "")


def _resource(outer: _Scope, word: str, is_many: bool, options: str) -> _Scope:
    plural = word if is_many or word.endswith("s") else f"{word}s"
    module = "/".join(filter(None, (outer.module, _option(options, "module"))))
    controller = f"{module}/{_option(options, 'controller') or plural}"
    path, alias = _path(outer, word, options), _option(options, "as")
    member_path, name = f"{path}/:id" if is_many else path, alias or word
    member_name = f"{outer.name}_{_singular(name) if is_many or alias else name}"
    collection_name = f"{outer.name}_{name}"
    return _Scope(outer.indent, outer.module, controller, member_path, member_name, path, collection_name)


def _actions(scope: _Scope, line: int, options: str) -> Iterator[Endpoint]:
    only, without = (re.findall(r"\w+", _option(options, option)) for option in ("only", "except"))
    for action, (method, is_member, end) in _ACTIONS.items():
        if (action in only or "only:" not in options) and action not in without:
            path = scope.path if is_member else scope.collection_path
            name = scope.name if is_member or end else scope.collection_name
            handler = f"{scope.controller}#{action}"
            yield from _url_and_name(line, method, f"{path}/{end}", f"{end}_{name}", handler)


def _verb(scope: _Scope, line: int, verb: str, word: str, options: str) -> Iterator[Endpoint]:
    if "on: :collection" in options:
        scope = scope._replace(path=scope.collection_path, name=scope.collection_name)
    target, action = re.search(r"[\w/]+#\w+", options), _option(options, "action") or word
    handler = f"{scope.module}/{target[0]}" if target else f"{scope.controller}#{action}"
    alias = _option(options, "as") or word
    name = f"{alias}_{scope.name}" if scope.controller else f"{scope.name}_{alias}"
    return _url_and_name(line, "" if verb == "match" else verb.upper(), f"{scope.path}/{word}", name, handler)


def routes(text: str) -> Iterator[Endpoint]:
    scopes = [_Scope()]
    for line, statement in enumerate(map(_STATEMENT.match, text.split("\n")), 1):
        if not statement:
            continue
        indent, keyword, word, options = len(statement[1]), statement[2], statement[3] or "", statement[4]
        while scopes[-1].indent >= indent:
            scopes.pop()
        outer = scopes[-1]._replace(indent=indent)
        if keyword in ("resources", "resource"):
            for name in (word, *re.findall(r"(?<=:)\w+", re.split(r"\w: |=>", options)[0])):
                scopes.append(_resource(outer, name, keyword == "resources", options))
                yield from _actions(scopes[-1], line, options)
        elif keyword == "namespace":
            module, name = f"{outer.module}/{word}", f"{outer.name}_{word}"
            scopes.append(_Scope(indent, module, path=_path(outer, word, options), name=name))
        elif keyword == "scope":
            module = f"{outer.module}/{_option(options, 'module')}"
            name = f"{outer.name}_{_option(options, 'as')}"
            scopes.append(outer._replace(module=module, path=_path(outer, word, options), name=name))
        elif keyword == "collection":
            scopes.append(outer._replace(path=outer.collection_path, name=outer.collection_name))
        elif keyword in _VERBS:
            yield from _verb(outer, line, keyword, word, options)
