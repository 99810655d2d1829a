"""Does not fit: a use that a definition's old declaration accepted, and its new one rejects."""

import re
from collections.abc import Iterator, Sequence
from posixpath import dirname

from cadre.base.model import Definition, Kind, Role
from cadre.base.text.paths import shown
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.quoting import counted, one_line
from cadre.features.review.arguments import (
    Call,
    Signature,
    count_results,
    dataclass_signature,
    objection,
    read_call,
    read_signature,
)
from cadre.features.review.change import Change, Context, is_compound
from cadre.features.review.finding import DOES_NOT_FIT, Finding, Location
from cadre.graph.diffs.change import FileChange, Version
from cadre.graph.diffs.definitions import ChangeKind
from cadre.graph.diffs.signatures import parameter_list, unclipped
from cadre.graph.symbols import Symbol
from cadre.graph.uses import MOST_FILES, Use, by_name, subtypes
from cadre.syntax.languages import family

_LONGEST_CALL = 200
_MEANT_TO_FAIL = lazy_pattern(r"type: ignore\[call-arg|@ts-expect-error")
# The methods that queue a job, and hand their arguments on to it.
_QUEUES_A_JOB = lazy_pattern(r"\.(delay|perform_(async|later|now))(?=\()")
_CALLS_THE_BASE = lazy_pattern(r"(?<![\w.])(super\(\)\.__init__|super|parent::__construct)(?=\((?!\)\.))")
_TAKES_THE_RESULT = lazy_pattern(r"\s*((const |let )?[\w{}, ]+ = |(el|\} else )?if (\(?!?|not ))[\w.]*")
_IS_A_PROPERTY = lazy_pattern(r"^@(functools\.)?(cached_)?property$|\bget [\w$]+\(")
_MAY_HOLD_A_FUNCTION = lazy_pattern(r"\bf(unc|n) ?\(|=>|Callable|\bFn|Func|Handler")
_CHECKED_LANGUAGES = (
    "python",
    "typescript",
    "go",
    "rust",
    "java",
    "kotlin",
    "csharp",
    "swift",
    "php",
    "ruby",
)


def _passes_it_on(change: Change, method: Symbol, place: Location, column: int) -> bool:
    """Whether a method calls another object's method of the same name, as the wrapper of a library's client does."""
    is_inside = place.path == method.path and method.definition.line <= place.line <= method.definition.end
    before = change.line(place)[:column]
    return is_inside and before.endswith(".") and not before.endswith(("self.", "this."))


def _sure_uses(change: Change, target: Symbol) -> list[Use]:
    uses, unread = by_name(change.graph, target)
    if unread:
        change.unfinished.append(
            f"Calls of `{target.definition.qualified}` were looked for in {MOST_FILES:,} files only."
        )
    return [
        use
        for use in uses
        if use.site.sure and use.column >= 0
        if change.is_kept_current(use.site.path) and change.can_reach(use.site.path, target.path)
    ]


def _call_at(change: Change, place: Location, column: int, language: str) -> Call | None:
    """Reads the arguments that start at a column, just after the name of what is called."""
    code, text = (
        "\n".join(lines(place.path)[place.line - 1 : place.line + _LONGEST_CALL])[column:]
        for lines in (change.code_lines, change.uncommented_lines)
    )
    is_bare = language == "ruby" and re.match(r" *($|\n|[.)\]},]|%>)", text)
    # In Go, a new call that is the only argument may return several values.
    if language == "go" and change.is_added(place) and re.match(r"\([\w.]+\([^()]*\)\)", code):
        return None
    return Call(0, ()) if is_bare else read_call(code, text, language)


def _queued_calls(change: Change, target: Symbol, language: str) -> Iterator[tuple[Location, Call | None]]:
    """The calls that reach a job through its queue, as `send.delay(user)` and `SendJob.perform_later(user)` do."""
    is_a_task = any("task" in decorator for decorator in target.definition.decorators)
    is_a_job = language == "ruby" and target.definition.name == "perform"
    job = target if is_a_task else change.graph.hierarchy.owner(target) if is_a_job else None
    for use in _sure_uses(change, job) if job else ():
        place = Location(use.site.path, use.site.line)
        if queueing := _QUEUES_A_JOB.match(change.line(place), use.column + len(use.name)):
            yield place, _call_at(change, place, queueing.end(), language)


def _calls_by_subclasses(
    change: Change, base: Symbol, language: str
) -> Iterator[tuple[Location, Call | None]]:
    """The calls of a class's constructor from the constructors of classes that have no other base."""
    for path, _, subclass, _ in subtypes(change.graph, base).sites:
        bases = list(change.graph.names.base_tokens(Symbol(path, subclass))) if subclass else []
        if not subclass or (language in ("python", "ruby") and len(bases) != 1):
            continue
        file = change.graph.file(path)
        for member in file.children(subclass):
            for number in (
                range(member.line, member.end + 1) if member.name in file.scoping.constructors else ()
            ):
                call = _CALLS_THE_BASE.search(change.code_lines(path)[number - 1])
                if call and (language != "python" or call[0] != "super"):
                    yield (
                        Location(path, number),
                        _call_at(change, Location(path, number), call.end(), language),
                    )


def _calls(change: Change, target: Symbol, language: str) -> Iterator[tuple[Location, Call | None]]:
    callee, owner = change.graph.called_as(target), target.definition.parent.rpartition(".")[2]
    uses = _sure_uses(change, callee)
    for use in uses:
        place, end = Location(use.site.path, use.site.line), use.column + len(use.name)
        line = change.line(place)
        # The graph does not take Go's `Chunk[int](rows)` for a call.
        is_a_call = use.kind == "call" or (language == "go" and line.startswith("[", end))
        # Rust chains many calls on a library's values, whose methods may be named like one of the project's.
        if language == "rust" and line[: use.column].strip() == ".":
            is_a_call = is_a_call and place.path in change.holders(owner)
        # A constructor is called as `Cart.new`. Any other use of the class is no call of it.
        if language == "ruby" and callee != target:
            is_a_call, end = is_a_call and line.startswith(".new", end), end + len(".new")
        if is_a_call and not _passes_it_on(change, target, place, use.column):
            yield place, _call_at(change, place, end, language)
    yield from _queued_calls(change, target, language)
    if callee != target:
        yield from _calls_by_subclasses(change, callee, language)
    # Compiled code that never calls a function only registers it, as an interpreter does with its built-ins.
    # The docs then show how the interpreted language calls it.
    if language not in ("go", "rust") or any(use.kind == "call" for use in uses):
        yield from _calls_in_docs(change, callee.definition.name, language)


def _calls_in_docs(change: Change, name: str, language: str) -> Iterator[tuple[Location, Call | None]]:
    if is_compound(name) and len(change.graph.modules.definers(name)) == 1:
        docs = [path for path in change.files_with(name) if change.role(path) is Role.DOC]
        # `name()` and `name(...)` only name a function.
        pattern = re.compile(rf"(?<![\w$]){re.escape(name)}(?=\((?!\)|\.\.\.|…))")
        for mention in change.occurrences(pattern, docs):
            if mention.context is Context.DOC and not change.is_deliberate(mention):
                code = re.sub(r"([\"']).*?\1", '""', mention.match.string[mention.match.end() :])
                yield mention.location, read_call(code, code, language)


def _overloads(version: Version, qualified: str) -> list[Definition]:
    definitions = version.parsed.definitions
    return [unclipped(overload, version.lines) for overload in definitions if overload.qualified == qualified]


def _language_of(change: Change, file: FileChange) -> str:
    if change.graph.file(file.path).is_embedding:
        return "typescript" if 'lang="ts"' in file.new.plain else "javascript"
    return "typescript" if file.language == "tsx" else file.language


def _indexed(change: Change, file: FileChange, definition: Definition) -> Symbol | None:
    """The definition as the checkout has it, which may differ from the end of a range of commits."""
    namesakes = (own for own in change.view.definitions(file.path) if own.qualified == definition.qualified)
    return next((Symbol(file.path, own) for own in namesakes), None)


def _rejections(
    change: Change, file: FileChange, new: Definition, before: Sequence[Signature], after: Sequence[Signature]
) -> dict[Location, str]:
    """Maps each call that an old signature accepted, and that every new one rejects, to the reason."""
    language, target = _language_of(change, file), _indexed(change, file, new)
    old_names = {parameter.name for signature in before for parameter in signature.parameters}
    rejected = {}
    for place, call in _calls(change, target, language) if target and before != after else ():
        if call and not (_MEANT_TO_FAIL.search(change.line(place)) or change.expects_an_error(place)):
            # If the old signature seems to reject the call too, the call is more likely misread than wrong.
            was_rejected = all(objection(signature, call, language) for signature in before)
            objections = [objection(signature, call, language, old_names) for signature in after]
            if not was_rejected and all(objections):
                rejected[place] = objections[0]
    return rejected


def _finding(
    change: Change, file: FileChange, new: Definition, what: str, reasons: dict[Location, str]
) -> Iterator[Finding]:
    if places := change.in_order(reasons):
        message = f"`{new.qualified}` in {shown(file.path)} {what}, and {reasons[places[0]]}."
        yield Finding(DOES_NOT_FIT, message, places, cause=file.path)


def _unfit_arguments(change: Change, file: FileChange, new: Definition) -> Iterator[Finding]:
    language = _language_of(change, file)
    overloads = _overloads(file.old, new.qualified), _overloads(file.new, new.qualified)
    read = [[read_signature(overload, language) for overload in side] for side in overloads]
    before, after = (list(filter(None, side)) for side in read)
    # A decorator may supply arguments.
    if None in read[0] or None in read[1] or overloads[0][0].decorators != overloads[1][0].decorators:
        return
    is_in_an_object = any(owner.kind is Kind.VARIABLE for owner in change.graph.file(file.path).owners(new))
    if language == "typescript" and is_in_an_object and len(after[0].parameters) < len(before[0].parameters):
        return  # The method of an object may take fewer parameters than the object's type declares.
    parameters = one_line(", ".join(parameter_list(new.signature, new.name) or ()), 120)
    reasons = {
        place: f"this call {why}" for place, why in _rejections(change, file, new, before, after).items()
    }
    yield from _finding(change, file, new, f"now takes ({parameters})", reasons)


def _unfit_results(change: Change, file: FileChange, old: Definition, new: Definition) -> Iterator[Finding]:
    """The assignments in Go that still take as many results as a function used to return."""
    if old.signature.endswith("…") or new.signature.endswith("…"):
        return
    before, after, target = count_results(old), count_results(new), _indexed(change, file, new)
    reasons = {}
    for use in _sure_uses(change, target) if target and before != after else ():
        code = change.code_lines(use.site.path)[use.site.line - 1]
        targets = re.fullmatch(r"\s*(?:if |var )?([\w.]+(?:, [\w.]+)*) :?= [\w.]*", code[: use.column])
        is_whole = re.fullmatch(r"\((?:[^()]|\([^()]*\))*\)(;.*| *)", code[use.column + len(use.name) :])
        if targets and is_whole and targets[1].count(",") + 1 == before:
            reasons[Location(use.site.path, use.site.line)] = f"this line takes {before}"
    yield from _finding(change, file, new, f"now returns {counted(after, 'value')}", reasons)


def _unfit_implementations(
    change: Change, file: FileChange, old: Definition, new: Definition
) -> Iterator[Finding]:
    """The implementations that still have as many parameters as an interface's method used to have."""

    def count(definition: Definition) -> int | None:
        written = parameter_list(definition.signature, definition.name)
        return None if written is None else len(written)

    declared, earlier = Symbol(file.old.path, old), change.earlier.hierarchy
    if count(new) in (None, count(old)) or not earlier.is_abstract(declared):
        return
    reasons = {
        Location(path, kept.line): "this implementation does not"
        for path, method in earlier.overrides_with_fakes(declared)
        # In Go, a type of another package may have the same methods by chance.
        if file.language != "go" or dirname(path) == dirname(file.path) or path in change.holders(old.parent)
        for kept in change.graph.file(path).named(method.name)
        if kept.parent == method.parent and kept.kind is Kind.METHOD and count(kept) == count(old) is not None
    }
    yield from _finding(change, file, new, f"now takes {counted(count(new) or 0, 'parameter')}", reasons)


def _unawaited_calls(change: Change, file: FileChange, old: Definition, new: Definition) -> Iterator[Finding]:
    """The unchanged calls that use the result of a function which became `async`, while others gained an `await`."""
    target = _indexed(change, file, new)
    if not target or "async " in old.signature or "async " not in new.signature:
        return
    awaited = re.compile(rf"\bawait [\w.]*\b{re.escape(new.name)}\(")
    # A function can have returned a promise before it was marked so.
    was_awaited = any(awaited.search(other.old.plain) for other in change.files)
    if was_awaited or not any(awaited.search(other.new.plain) for other in change.files):
        return
    reasons = {
        place: "this call does not await it"
        for use in _sure_uses(change, target)
        if use.kind == "call" and not change.is_added(place := Location(use.site.path, use.site.line))
        if _TAKES_THE_RESULT.fullmatch(change.line(place)[: use.column])
        if ".then(" not in change.graph.statement(*place)
    }
    yield from _finding(change, file, new, "is now async", reasons)


def _is_called(definition: Definition) -> bool | None:
    """Whether a member is used with brackets, as a method is, or without, as a field is. None if either may be."""
    if any(map(_IS_A_PROPERTY.search, (*definition.decorators, definition.signature))):
        return None if _MAY_HOLD_A_FUNCTION.search(definition.signature) else False
    if definition.kind is Kind.METHOD:
        return None if any(text.startswith("@") for text in definition.decorators) else True
    is_a_plain_field = definition.kind is Kind.FIELD and "=" not in definition.signature
    return False if is_a_plain_field and not _MAY_HOLD_A_FUNCTION.search(definition.signature) else None


def _unfit_access(change: Change, file: FileChange, old: Definition, new: Definition) -> Iterator[Finding]:
    """The uses that still call what became a field or a property, or still read what became a method."""
    was_called, target = _is_called(old), _indexed(change, file, new)
    # In an interface, `save(): void` and `save: Saver` are the same.
    is_in_an_interface = any(
        own.kind in (Kind.INTERFACE, Kind.TYPE) for own in change.graph.file(file.path).owners(new)
    )
    if not target or {was_called, _is_called(new)} != {True, False} or is_in_an_interface:
        return
    reasons = {
        place: "this line still calls it" if was_called else "this line still uses it without a call"
        for use in _sure_uses(change, target)
        if not change.is_added(place := Location(use.site.path, use.site.line))
        if change.view.files[place.path].language == file.language
        if change.line(place).startswith("(", use.column + len(use.name)) == was_called
    }
    yield from _finding(
        change, file, new, "is no longer a method" if was_called else "is now a method", reasons
    )


def _unfit_fields(change: Change, file: FileChange) -> Iterator[Finding]:
    """The calls of a Python dataclass that lack a new field, or give a lost one."""
    edited = {changed.definition.parent for changed in file.definitions}
    for new in file.new.parsed.definitions if file.language == "python" else ():
        is_plain = (
            new.decorators in (("@dataclass",), ("@dataclass(frozen=True)",)) and "(" not in new.signature
        )
        if is_plain and new.qualified in edited and _overloads(file.old, new.qualified):
            members = [
                [own for own in side.parsed.definitions if own.parent == new.qualified]
                for side in (file.old, file.new)
            ]
            before, after = (
                dataclass_signature([own for own in side if own.kind is Kind.FIELD]) for side in members
            )
            if before and after and not any(own.name == "__init__" for own in members[1]):
                rejected = _rejections(change, file, new, [before], [after]).items()
                reasons = {place: f"this call {why}" for place, why in rejected}
                yield from _finding(change, file, new, "has other fields now", reasons)


_FURTHER_CHECKS = {
    "go": (_unfit_results, _unfit_implementations),
    "rust": (_unfit_implementations,),
    "python": (_unawaited_calls,),
    "typescript": (_unawaited_calls,),
}


def rejected_calls(change: Change) -> Iterator[Finding]:
    for file in (file for file in change.files if family(file.language) in _CHECKED_LANGUAGES):
        yield from _unfit_fields(change, file)
        edited = (
            changed
            for changed in file.definitions
            if changed.how in (ChangeKind.SIGNATURE, ChangeKind.CHANGED)
        )
        for changed in {changed.definition.qualified: changed for changed in edited}.values():
            new = changed.definition
            old, *others = _overloads(file.old, new.qualified)
            is_single = not others and len(_overloads(file.new, new.qualified)) == 1
            if is_single and file.language != "ruby":
                yield from _unfit_access(change, file, old, new)
            if changed.how is ChangeKind.SIGNATURE and new.kind in (Kind.FUNCTION, Kind.METHOD):
                yield from _unfit_arguments(change, file, new)
                further = _FURTHER_CHECKS.get(family(file.language), ())
                for check in further if is_single and old.kind is new.kind else ():
                    yield from check(change, file, old, new)
