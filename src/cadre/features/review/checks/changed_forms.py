"""Does not fit: a definition changed in something other than its arguments, and a use still has the old form.

A method became a field, a function became `async` or returns more values, or an interface's method gained a parameter.
"""

import re
from collections.abc import Iterator
from posixpath import dirname

from cadre.base.model import Definition, Kind
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.quoting import counted
from cadre.features.review.arguments import count_results
from cadre.features.review.change import Change
from cadre.features.review.finding import Finding, Location
from cadre.features.review.interfaces import has_the_same_types, is_private_to_another_package
from cadre.features.review.redeclarations import Redeclaration, redeclarations, sure_uses
from cadre.graph.diffs.signatures import parameter_list
from cadre.graph.symbols import Symbol
from cadre.syntax.languages import family

_TAKES_THE_RESULT = lazy_pattern(r"\s*((const |let )?[\w{}, ]+ = |(el|\} else )?if (\(?!?|not ))[\w.]*")
_IS_A_PROPERTY = lazy_pattern(r"^@(functools\.)?(cached_)?property$|\bget [\w$]+\(")
_MAY_HOLD_A_FUNCTION = lazy_pattern(r"\bf(unc|n) ?\(|=>|Callable|\bFn|Func|Handler")


def _unfit_results(change: Change, edited: Redeclaration) -> Iterator[Finding]:
    """The assignments in Go that still take as many results as a function used to return."""
    before, after = count_results(edited.old), count_results(edited.new)
    # A signature that was too long for the index has lost some or all of its results.
    is_clipped = edited.old.signature.endswith("…") or edited.new.signature.endswith("…")
    if not edited.has_a_new_signature or edited.old.kind is Kind.FIELD or after in (0, before) or is_clipped:
        return
    reasons = {}
    for use in sure_uses(change, edited.target):
        code = change.code_lines(use.site.path)[use.site.line - 1]
        assigned = re.fullmatch(r"\s*(?:if |var )?([\w.]+(?:, [\w.]+)*) :?= [\w.]*", code[: use.column])
        is_only_the_call = re.fullmatch(
            r"\((?:[^()]|\([^()]*\))*\)(;.*| *)", code[use.column + len(use.name) :]
        )
        if assigned and is_only_the_call and assigned[1].count(",") + 1 == before:
            reasons[Location(use.site.path, use.site.line)] = f"this line takes {before}"
    yield from edited.findings(change, f"now returns {counted(after, 'value')}", reasons)


def _count_parameters(definition: Definition) -> int | None:
    written = parameter_list(definition.signature, definition.name)
    return None if written is None or definition.kind is not Kind.METHOD else len(written)


def _unfit_implementations(change: Change, edited: Redeclaration) -> Iterator[Finding]:
    """The implementations that still have as many parameters as an interface's method used to have."""
    before, after, file = _count_parameters(edited.old), _count_parameters(edited.new), edited.file
    declared = Symbol(file.old.path, edited.old)
    if (
        before is None
        or after is None
        or before == after
        or not change.earlier.hierarchy.is_abstract(declared)
    ):
        return
    reasons = {
        Location(path, kept.line): f"this implementation takes {before}"
        for path, method in change.earlier.hierarchy.overrides_with_fakes(declared)
        # In Go, a type of another package may have the same methods by chance.
        if file.language != "go"
        or dirname(path) == dirname(file.path)
        or path in change.holders(edited.old.parent)
        if file.language != "go"
        or (has_the_same_types(method, edited.old) and not is_private_to_another_package(declared, path))
        for kept in change.graph.file(path).named(method.name)
        if kept.parent == method.parent and _count_parameters(kept) == before
    }
    yield from edited.findings(change, f"now takes {counted(after, 'parameter')}", reasons)


def _unawaited_calls(change: Change, edited: Redeclaration) -> Iterator[Finding]:
    """The unchanged calls that use the result of a function which became `async`, while others gained an `await`."""
    if "async " in edited.old.signature or "async " not in edited.new.signature:
        return
    awaited = re.compile(rf"\bawait [\w.]*\b{re.escape(edited.new.name)}\(")
    # A function can have returned a promise before it was marked so.
    was_awaited = any(awaited.search(file.old.plain) for file in change.files)
    if was_awaited or not any(awaited.search(file.new.plain) for file in change.files):
        return
    reasons = {
        place: "this call does not await it"
        for use in sure_uses(change, edited.target)
        if use.kind == "call" and not change.is_added(place := Location(use.site.path, use.site.line))
        if _TAKES_THE_RESULT.fullmatch(change.line(place)[: use.column])
        if ".then(" not in change.graph.statement(*place)
    }
    yield from edited.findings(change, "is now async", reasons)


def _is_called(definition: Definition) -> bool | None:
    """Whether a member is used with brackets, as a method is, or without, as a field is. None if either may be."""
    if any(map(_IS_A_PROPERTY.search, (*definition.decorators, definition.signature))):
        return None if _MAY_HOLD_A_FUNCTION.search(definition.signature) else False
    if definition.kind is Kind.METHOD:
        return None if any(text.startswith("@") for text in definition.decorators) else True
    is_a_plain_field = definition.kind is Kind.FIELD and "=" not in definition.signature
    return False if is_a_plain_field and not _MAY_HOLD_A_FUNCTION.search(definition.signature) else None


def _unfit_access(change: Change, edited: Redeclaration) -> Iterator[Finding]:
    """The uses that still call what became a field or a property, or still read what became a method."""
    was_called = _is_called(edited.old)
    if {was_called, _is_called(edited.new)} != {True, False}:
        return
    if any(
        owner.definition.kind in (Kind.INTERFACE, Kind.TYPE) for owner in change.graph.parents(edited.target)
    ):
        return  # There, `save(): void` and `save: Saver` are the same.
    reasons = {
        place: "this line still calls it" if was_called else "this line still uses it without a call"
        for use in sure_uses(change, edited.target)
        if not change.is_added(place := Location(use.site.path, use.site.line))
        if family(change.view.files[place.path].language) == family(edited.file.language)
        if change.line(place).startswith("(", use.column + len(use.name)) == was_called
    }
    yield from edited.findings(change, "is no longer a method" if was_called else "is now a method", reasons)


_CHECKS_BY_FAMILY = {
    "go": (_unfit_access, _unfit_results, _unfit_implementations),
    "rust": (_unfit_access, _unfit_implementations),
    "python": (_unfit_access, _unawaited_calls),
    "typescript": (_unfit_access, _unawaited_calls),
}


def changed_forms(change: Change) -> Iterator[Finding]:
    for edited in change.once(redeclarations):
        if len(edited.before) == len(edited.after) == 1:
            for check in _CHECKS_BY_FAMILY.get(family(edited.file.language), ()):
                yield from check(change, edited)
