"""Where a definition is used. Each occurrence of its name is resolved, and is certain, possible or ruled out."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from functools import cache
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
_MOST_SEARCHED = 30


class Match(Enum):
    CERTAIN = "certain"
    POSSIBLE = "possible"
    REMOTE = "remote"
    """Nothing rules the reference out, but the only evidence for it is a common name."""
    NO = "no"


class Site(NamedTuple):
    path: str
    line: int
    definition: Definition | None
    """The innermost definition around the line; None at the top level."""
    sure: bool = True
    """False where the name is the only evidence, as with `anything.get()`."""


class Sites(NamedTuple):
    sites: list[Site]
    """The sure sites come first, and source comes before tests."""
    unread: int = 0
    """How many files may hold more sites, but were beyond the limit."""
    passed_on: Sequence[Site] = ()
    """In a search for calls: where the function is passed as a value, so that its callers are unknown."""


class Use(NamedTuple):
    site: Site
    kind: str
    """An edge's kind, or import."""
    column: int = -1
    """-1 for a use that does not name the target."""
    name: str = ""
    """The target's name as this use spells it."""
    is_remote: bool = False


def in_order(view: View, sites: Iterable[Site]) -> list[Site]:
    """The distinct sites, with sure ones first and source before tests."""
    distinct = dict.fromkeys(sites)
    kept = [site for site in distinct if site.sure or site._replace(sure=True) not in distinct]
    return sorted(kept, key=lambda site: (not site.sure, view.files[site.path].role is Role.TEST))


def site_at(graph: Graph, path: str, line: int, sure: bool = True) -> Site:
    return Site(path, line, graph.file(path).nesting.innermost(line), sure)


def _importers(graph: Graph, path: str) -> list[str]:
    return [importer for importer, _ in graph.view.edges_to([path])]


def _candidate_files(graph: Graph, path: str, name: str) -> list[str]:
    """The files that can use what `path` defines and may hold the name. The nearest to `path` come first."""
    files, file, importers = graph.view.files, graph.file(path), set(_importers(graph, path))

    def remoteness(other: str) -> tuple[bool, bool, bool, str]:
        is_near = other in importers or other.rpartition("/")[0] == file.folder
        return other != path, not is_near, files[other].role is not Role.SOURCE, other

    holders = {path, *graph.modules.holders(name), *(importers if file.is_component else ())}
    can_use = cache(lambda language: is_code(language) and can_see(family(language), file.family))
    return sorted((other for other in holders if can_use(files[other].language)), key=remoteness)


def files_holding(graph: Graph, path: str, name: str) -> list[str]:
    """`path`, and then every other file of its language family that holds the name, apart from templates."""
    word, language = whole_word(name), graph.file(path).family
    return [
        file.path
        for file in map(graph.file, _candidate_files(graph, path, name))
        if file.family == language
        if file.path == path or (not file.is_embedding and word.search(graph.modules.text(file.path)))
    ]


def _includes(meaning: Meaning, target: Symbol) -> bool:
    qualified = target.definition.qualified
    return any(path == target.path and other.qualified == qualified for path, other in meaning.symbols)


def _calls_a_value(file: CodeFile, token: int, meaning: Meaning) -> bool:
    """Whether a parameter or a local variable is called. A method is often handed on under its own name."""
    return bool(
        file.table.roles[token] & table.CALLED
        and is_distinctive(file.table.name(token))
        and not any(symbol.definition.kind in CALLABLE_KINDS for symbol in meaning.symbols)
        and file.table.visible(token, file.scoping.hoists)
    )


def match_reference(graph: Graph, file: CodeFile, token: int, target: Symbol) -> Match:
    """How likely a token is to refer to the target."""
    roles, kind = file.table.roles[token], target.definition.kind
    if roles & table.DEFINES or (roles & table.LABEL and kind is not Kind.FIELD):
        return Match.NO
    meaning = graph.names.meaning(file, token)
    if _includes(meaning, target):
        return Match.CERTAIN if meaning.sure else Match.POSSIBLE
    if any(graph.hierarchy.stands_in_for(target, symbol) for symbol in meaning.symbols):
        return Match.POSSIBLE
    is_qualified = bool(roles & (table.MEMBER | table.LABEL))
    if kind is Kind.METHOD and not is_qualified and _calls_a_value(file, token, meaning):
        return Match.POSSIBLE
    if not meaning.is_open:
        return Match.NO
    if graph.modules.is_member(target):
        is_in_reach = is_qualified or file.scoping.implicit_self or file.is_embedding
        return Match.POSSIBLE if is_in_reach else Match.NO
    # An object of unknown type may be a module, a proxy for one, or the receiver of an extension function.
    return Match.POSSIBLE if is_distinctive(file.table.name(token)) else Match.REMOTE


def _aliases(graph: Graph, file: CodeFile, name: str, target: Symbol) -> Iterator[str]:
    """The other names that a file gives to the target, which it knows as `name`."""
    for local, bound in file.bindings.items():
        imports_name = any(binding.name == name for binding in bound)
        if imports_name and _includes(graph.modules.bound(file, local), target):
            yield local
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
    """The imports that load a module by a glob or for its default export, and so name nothing in it."""
    for user in _importers(graph, path):
        for imported in graph.file(user).imports:
            is_nameless = "*" in imported.module or (is_default and not imported.bound)
            if is_nameless and path in graph.modules.resolve(user, Binding(imported, "")):
                yield Use(site_at(graph, user, imported.line, False), "use")


def by_name(graph: Graph, target: Symbol, most_files: int = MOST_FILES) -> tuple[list[Use], int]:
    """The uses of a target by its name or an alias, and how many files were left unread."""
    name = spelling(target.definition)
    pending = [(path, name) for path in reversed(_candidate_files(graph, target.path, name))]
    if is_default := graph.modules.exported((target.path,), "default").symbols[:1] == (target,):
        pending += [(user, "default") for user in _importers(graph, target.path)]
    is_shared = target.definition.exported and not graph.modules.is_member(target)
    uses = list(_loaded_whole(graph, target.path, is_default)) if is_shared else []
    searched: set[tuple[str, str]] = set()
    while pending and len(searched) < most_files:
        if (search := pending.pop()) in searched:
            continue
        searched.add(search)
        file, spelled = graph.file(search[0]), search[1]
        uses += _in_file(graph, file, spelled, target)
        for alias in _aliases(graph, file, spelled, target):
            importers = _importers(graph, file.path)
            if alias == "default":
                pending += [(path, alias) for path in importers]
            elif alias != name:
                paths = _candidate_files(graph, file.path, alias) if importers else [file.path]
                pending += [(path, alias) for path in paths]
    # Under an alias, only what resolves counts: the same word elsewhere says nothing of the target.
    uses = [use for use in uses if use.site.sure or use.name in ("", name)]
    return uses, len({path for path, _ in pending} - {path for path, _ in searched})


def _by_link(graph: Graph, target: Symbol, most_files: int = MOST_FILES) -> list[Use]:
    """The uses that do not name the target: by a request, an event, a template's name, or as a job."""
    edges, offers = graph.links_to(target), graph.offers_of(target)
    uses = [Use(site_at(graph, edge.source.path, edge.line, edge.sure), edge.kind) for edge in edges]
    uses += [Use(site_at(graph, path, offer.line), "use") for path, offer in offers if offer.handler]
    if target.definition.name in frameworks()["jobs"]["runs"] and (owner := graph.hierarchy.owner(target)):
        sites = (use.site for use in by_name(graph, owner, most_files)[0])
        uses += [Use(site, "job") for site in sites if graph.queues_job(site.path, site.line)]
    return uses


def unresolved_mentions(graph: Graph, target: Symbol) -> list[Site]:
    """The lines that hold the target's name outside comments and prose, but not as a token that can be resolved.

    Such a name is in a string, as for `getattr` or a list of plugins, in a setting, or in code that did not parse.
    """
    name, sites = spelling(target.definition), []
    word = whole_word(name)
    in_prose = re.compile(rf"[^\W\d]\w*,? +{re.escape(name)}(?![\w(])|(?<![\w.]){re.escape(name)},? +[^\W\d]")
    for path in sorted(graph.modules.holders(name))[:MOST_FILES]:
        if graph.modules.role(path) in (Role.SOURCE, Role.CONFIG, Role.TEST, Role.EXAMPLE):
            names = graph.file(path).table
            tokens = Counter(map(names.line, names.tokens_named(name)))
            for number, line in enumerate(graph.modules.uncommented_lines(path), 1):
                count = len(word.findall(line)) if name in line else 0
                if count and count > max(tokens[number], len(in_prose.findall(line))):
                    sites.append(site_at(graph, path, number, False))
    return [site for site in sites if site[:2] != (target.path, target.definition.line)]


def users_of_file(graph: Graph, path: str) -> list[str]:
    """The files that use a file without needing to import it, as in Ruby, a Go package or a template."""
    file = graph.file(path)
    sites = [use.site for use in _by_link(graph, graph.whole_file(path))]
    if not file.scoping.imports_every_name or file.scoping.folder_is_package or file.is_embedding:
        outer = [item for item in file.definitions if not item.parent or item.kind in OWNER_KINDS]
        for definition in outer[:_MOST_SEARCHED]:
            sites += [use.site for use in by_name(graph, Symbol(path, definition))[0]]
    return sorted({site.path for site in sites if site.sure} - {path})


def all_uses(graph: Graph, target: Symbol, most_files: int = MOST_FILES) -> tuple[list[Use], int]:
    """The uses of a target with or without its name, and how many files were left unread."""
    named, unread = by_name(graph, target, most_files)
    return _by_link(graph, target, most_files) + named, unread


def references(graph: Graph, target: Symbol, most_files: int = MOST_FILES) -> Sites:
    uses, unread = all_uses(graph, target, most_files)
    return Sites(in_order(graph.view, (use.site for use in uses)), unread)


def callers(graph: Graph, target: Symbol, most_files: int = MOST_FILES) -> Sites:
    target = graph.called_as(target)
    uses, unread = all_uses(graph, target, most_files)
    calls = [use.site for use in uses if use.kind in CALLS]
    is_function, lines = target.definition.kind in CALLABLE_KINDS, {site[:2] for site in calls}
    others = [use.site for use in uses if use.kind == "use" and is_function and use.site[:2] not in lines]
    return Sites(in_order(graph.view, calls), unread, in_order(graph.view, others))


def callees(graph: Graph, source: Symbol) -> Sites:
    """The definitions that a symbol calls. The calls of a class's methods count as the class's."""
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
    return Sites(in_order(graph.view, sites))


def subtypes(graph: Graph, target: Symbol) -> Sites:
    """The lines that name a type as a base. A Go type has no such line, so the line of its definition is given."""
    named, unread = by_name(graph, target)
    sites = [use.site for use in named if use.kind == "extends"]
    path, definition = target
    if definition.kind is Kind.INTERFACE and graph.file(path).scoping.is_typed:
        method = next((item for item in graph.file(path).definitions if item.parent == definition.name), None)
        overrides = graph.hierarchy.overrides(Symbol(path, method)) if method else ()
        owners = filter(None, map(graph.hierarchy.owner, overrides))
        sites += [Site(owner_path, owner.line, owner) for owner_path, owner in owners]
    return Sites(in_order(graph.view, sites), unread)
