"""Where a definition is used. Each occurrence of its name is resolved, and is certain, possible or ruled out."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from cadre.base.model import Definition, Kind, Role
from cadre.base.text.terms import whole_word
from cadre.graph.code_file import CALLABLE_KINDS, OWNER_KINDS, Binding, CodeFile, spelling
from cadre.graph.edges import CALLS, Graph
from cadre.graph.modules import Meaning
from cadre.graph.symbols import Symbol
from cadre.store.view import View
from cadre.syntax import name_table as table
from cadre.syntax.endpoints import frameworks
from cadre.syntax.languages import family, is_code
from cadre.syntax.scoping import can_see, is_distinctive

MOST_FILES = 3_000
_MOST_TOPS = 30


class Match(Enum):
    CERTAIN = "certain"
    POSSIBLE = "possible"
    REMOTE = "remote"
    """Nothing rules it out, but only a common name speaks for it."""
    NO = "no"


class Site(NamedTuple):
    path: str
    line: int
    definition: Definition | None
    """The innermost one around the line; None at the top level."""
    sure: bool = True
    """False where nothing but the name speaks for it, as with `anything.get()`."""


class Found(NamedTuple):
    sites: list[Site]
    """Sure ones first, and source before tests."""
    unread: int = 0
    """Files that may hold more, but lay beyond the limit."""
    passed_on: Sequence[Site] = ()
    """In a search for calls: where a function is used without one, so that its callers cannot be told."""


class Use(NamedTuple):
    site: Site
    kind: str
    """An edge's kind, or import."""
    column: int = -1
    """-1 where it is not reached by a name."""
    name: str = ""
    """As it is spelled there."""
    is_remote: bool = False


def in_order(view: View, sites: Iterable[Site]) -> list[Site]:
    distinct = dict.fromkeys(sites)
    kept = [site for site in distinct if site.sure or site._replace(sure=True) not in distinct]
    return sorted(kept, key=lambda site: (not site.sure, view.files[site.path].role is Role.TEST))


def site_at(graph: Graph, path: str, line: int, sure: bool = True) -> Site:
    return Site(path, line, graph.file(path).nesting.innermost(line), sure)


def files_naming(graph: Graph, path: str, name: str) -> list[str]:
    """The files that can use what `path` defines and may hold the name. Its importers come first."""
    files, language = graph.view.files, graph.file(path).family
    importers = {user for user, _ in graph.view.edges_to([path])}
    folder = path.rpartition("/")[0]

    def remoteness(other: str) -> tuple[bool, bool, bool, str]:
        is_near = other in importers or other.rpartition("/")[0] == folder
        return other != path, not is_near, files[other].role is not Role.SOURCE, other

    holders = {path, *graph.modules.holders(name)}
    if graph.file(path).definitions[:1] and graph.file(path).definitions[0].kind is Kind.COMPONENT:
        holders |= importers
    kin = (
        each
        for each in holders
        if is_code(files[each].language) and can_see(family(files[each].language), language)
    )
    return sorted(kin, key=remoteness)


def files_holding(graph: Graph, path: str, name: str) -> list[str]:
    """`path`, and then every other file in its very language that holds the name."""
    word, language = whole_word(name), graph.file(path).family
    named = (each for each in files_naming(graph, path, name) if graph.file(each).family == language)
    return [
        each
        for each in named
        if each == path or (not graph.file(each).is_embedding and word.search(graph.modules.text(each)))
    ]


def _is_same(one: Symbol, other: Symbol) -> bool:
    return one.path == other.path and one.definition.qualified == other.definition.qualified


def _calls_a_value(file: CodeFile, token: int, meant: Meaning) -> bool:
    """Whether a parameter or a local variable is called. A method is often handed on under its own name."""
    return bool(
        file.table.roles[token] & table.CALLED
        and is_distinctive(file.table.name(token))
        and not any(symbol.definition.kind in CALLABLE_KINDS for symbol in meant.symbols)
        and file.table.visible(token, file.scoping.hoists)
    )


def match_reference(graph: Graph, file: CodeFile, token: int, target: Symbol) -> Match:
    roles, kind = file.table.roles[token], target.definition.kind
    if roles & table.DEFINES or (roles & table.LABEL and kind is not Kind.FIELD):
        return Match.NO
    meant = graph.names.meaning(file, token)
    if any(_is_same(each, target) for each in meant.symbols):
        return Match.CERTAIN if meant.sure else Match.POSSIBLE
    if any(graph.hierarchy.stands_in_for(target, each) for each in meant.symbols):
        return Match.POSSIBLE
    is_qualified = bool(roles & (table.MEMBER | table.LABEL))
    if kind is Kind.METHOD and not is_qualified and _calls_a_value(file, token, meant):
        return Match.POSSIBLE
    if not meant.is_open:
        return Match.NO
    if graph.modules.is_member(target):
        is_in_reach = is_qualified or file.scoping.implicit_self or file.is_embedding
        return Match.POSSIBLE if is_in_reach else Match.NO
    # An object of unknown type may be a module, a proxy for one, or the receiver of an extension function.
    return Match.POSSIBLE if is_distinctive(file.table.name(token)) else Match.REMOTE


def _aliases(graph: Graph, file: CodeFile, name: str, target: Symbol) -> Iterator[str]:
    """The other names that a file gives to the target, which it knows as `name`."""
    for local, bound in file.bindings.items():
        if any(binding.name == name for binding in bound):
            yield from (
                [local]
                if any(_is_same(each, target) for each in graph.modules.bound(file, local).symbols)
                else []
            )
    for row in file.table.aliases():
        is_of_name = row.value >= 0 and file.table.name(row.value) == name
        if is_of_name and match_reference(graph, file, row.value, target) is Match.CERTAIN:
            yield file.table.name(row.token).replace("module.exports", "default")


def _in_file(graph: Graph, file: CodeFile, name: str, target: Symbol) -> Iterator[Use]:
    for token in file.table.tokens_named(name) if name != "default" else ():
        if (match := match_reference(graph, file, token, target)) is not Match.NO:
            site = site_at(graph, file.path, file.table.line(token), match is Match.CERTAIN)
            kind = graph.kind_of_use(file, token, target.definition)
            yield Use(site, kind, file.table.column(token), name, match is Match.REMOTE)


def _loaded_whole(graph: Graph, path: str, is_default: bool) -> Iterator[Use]:
    """Where a module is loaded by a glob or for its default export, so that no name shows what is used of it."""
    for user, _ in graph.view.edges_to([path]):
        for imported in graph.file(user).imports:
            is_nameless = "*" in imported.module or (is_default and not imported.bound)
            if is_nameless and path in graph.modules.resolve(user, Binding(imported, "")):
                yield Use(site_at(graph, user, imported.line, False), "use")


def by_name(graph: Graph, target: Symbol, most_files: int = MOST_FILES) -> tuple[list[Use], int]:
    """Also under an alias. With the number of files that were not read."""
    name = spelling(target.definition)
    waiting = [(path, name) for path in reversed(files_naming(graph, target.path, name))]
    is_default = graph.modules.exported((target.path,), "default").symbols[:1] == (target,)
    waiting += [(user, "default") for user, _ in graph.view.edges_to([target.path]) if is_default]
    is_shared = target.definition.exported and not graph.modules.is_member(target)
    found, read = (
        list(_loaded_whole(graph, target.path, is_default)) if is_shared else [],
        set[tuple[str, str]](),
    )
    while waiting and len(read) < most_files:
        if (wanted := waiting.pop()) in read:
            continue
        read.add(wanted)
        file = graph.file(wanted[0])
        found += _in_file(graph, file, wanted[1], target)
        for alias in _aliases(graph, file, wanted[1], target):
            importers = [user for user, _ in graph.view.edges_to([file.path])]
            if alias == "default":
                waiting += [(path, alias) for path in importers]
            elif alias != name:
                waiting += [
                    (path, alias)
                    for path in (files_naming(graph, file.path, alias) if importers else [file.path])
                ]
    # Under an alias, only what resolves counts: the same word elsewhere says nothing of the target.
    found = [use for use in found if use.site.sure or use.name in ("", name)]
    return found, len({path for path, _ in waiting} - {path for path, _ in read})


def by_link(graph: Graph, target: Symbol, most_files: int = MOST_FILES) -> list[Use]:
    """Where it is reached without its name: by a request, an event, a template's name, or as a job."""
    found = [
        Use(site_at(graph, edge.source.path, edge.line, edge.sure), edge.kind)
        for edge in graph.links_to(target)
    ]
    found += [
        Use(site_at(graph, path, offer.line), "use")
        for path, offer in graph.offers_of(target)
        if offer.handler
    ]
    if target.definition.name in frameworks()["jobs"]["runs"] and (owner := graph.hierarchy.owner(target)):
        named = (use.site for use in by_name(graph, owner, most_files)[0])
        found += [Use(site, "job") for site in named if graph.queues(site.path, site.line)]
    return found


def unaccounted(graph: Graph, target: Symbol) -> list[Site]:
    """Where the name stands outside comments and prose, and yet is no token that could be resolved.

    That is a string, as `getattr` and a list of plugins use, a setting, or code that the grammar could not read.
    """
    name, sites = spelling(target.definition), []
    word = whole_word(name)
    in_prose = re.compile(rf"[^\W\d]\w*,? +{re.escape(name)}(?![\w(])|(?<![\w.]){re.escape(name)},? +[^\W\d]")
    for path in sorted(graph.modules.holders(name))[:MOST_FILES]:
        if graph.modules.role(path) in (Role.SOURCE, Role.CONFIG, Role.TEST, Role.EXAMPLE):
            names, text = graph.file(path).table, graph.modules.text(path)
            tokens = Counter(map(names.line, names.tokens_named(name)))
            for number, line in enumerate(names.without_text(text, strings_too=False).split("\n"), 1):
                if name in line and len(word.findall(line)) > max(
                    tokens[number], len(in_prose.findall(line))
                ):
                    sites.append(site_at(graph, path, number, False))
    return [site for site in sites if site[:2] != (target.path, target.definition.line)]


def users_of_file(graph: Graph, path: str) -> list[str]:
    """Those that need no import for it, as in Ruby, a Go package, or a template."""
    file = graph.file(path)
    found = [use.site for use in by_link(graph, graph.whole_file(path))]
    if not file.scoping.imports_every_name or file.scoping.folder_is_package or file.is_embedding:
        tops = [each for each in file.definitions if not each.parent or each.kind in OWNER_KINDS]
        found += [use.site for each in tops[:_MOST_TOPS] for use in by_name(graph, Symbol(path, each))[0]]
    return sorted({site.path for site in found if site.sure} - {path})


def all_of(graph: Graph, target: Symbol, most_files: int = MOST_FILES) -> tuple[list[Use], int]:
    named, unread = by_name(graph, target, most_files)
    return by_link(graph, target, most_files) + named, unread


def references(graph: Graph, target: Symbol, most_files: int = MOST_FILES) -> Found:
    found, unread = all_of(graph, target, most_files)
    return Found(in_order(graph.view, (use.site for use in found)), unread)


def callers(graph: Graph, target: Symbol, most_files: int = MOST_FILES) -> Found:
    target = graph.called_as(target)
    found, unread = all_of(graph, target, most_files)
    calls = [use.site for use in found if use.kind in CALLS]
    is_function, lines = target.definition.kind in CALLABLE_KINDS, {site[:2] for site in calls}
    others = [use.site for use in found if use.kind == "use" and is_function and use.site[:2] not in lines]
    return Found(in_order(graph.view, calls), unread, in_order(graph.view, others))


def callees(graph: Graph, source: Symbol) -> Found:
    """What a class's methods call counts as the class's."""
    parts = graph.with_members(source)
    edges = (
        edge
        for part in parts
        for edge in graph.outgoing(part)
        if edge.kind in CALLS or (edge.kind == "implementation" and graph.hierarchy.is_abstract(part))
    )
    sites = (
        Site(edge.target.path, edge.target.definition.line, edge.target.definition, edge.sure)
        for edge in edges
        if edge.target not in parts
    )
    return Found(in_order(graph.view, sites))


def subtypes(graph: Graph, target: Symbol) -> Found:
    """Where it is named as a base. A Go type needs no such line, so its own is given."""
    named, unread = by_name(graph, target)
    sites = [use.site for use in named if use.kind == "extends"]
    path, definition = target
    if definition.kind is Kind.INTERFACE and graph.file(path).scoping.is_typed:
        methods = [
            Symbol(path, each) for each in graph.file(path).definitions if each.parent == definition.name
        ]
        owners = (
            graph.hierarchy.owner(each)
            for method in methods[:1]
            for each in graph.hierarchy.overrides(method)
        )
        sites += [Site(each.path, each.definition.line, each.definition) for each in owners if each]
    return Found(in_order(graph.view, sites), unread)
