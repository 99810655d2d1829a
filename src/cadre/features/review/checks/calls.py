"""Does not fit: a call that the old signature accepted and the new one rejects."""

import re
from collections.abc import Iterator, Sequence

from cadre.base.model import Kind, Role
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.quoting import one_line
from cadre.features.review.arguments import (
    Call,
    Signature,
    dataclass_signature,
    objection,
    read_call,
    read_signature,
)
from cadre.features.review.change import Change, Context, is_compound
from cadre.features.review.finding import Finding, Location
from cadre.features.review.redeclarations import Redeclaration, redeclarations, sure_uses
from cadre.graph.diffs.change import FileChange
from cadre.graph.diffs.signatures import parameter_list
from cadre.graph.symbols import Symbol
from cadre.graph.uses import subtypes
from cadre.syntax.languages import family

_LONGEST_CALL = 200
_MEANT_TO_FAIL = lazy_pattern(r"type: ignore\[call-arg|@ts-expect-error")
# The methods that queue a job, and hand their arguments on to it.
_QUEUES_A_JOB = lazy_pattern(r"\.(delay|perform_(async|later|now))(?=\()")
_CALLS_THE_BASE = lazy_pattern(r"(?<![\w.])(super\(\)\.__init__|super|parent::__construct)(?=\((?!\)\.))")
# The arguments of a Ruby call that has no brackets, if they fill the rest of its line.
_WITHOUT_BRACKETS = lazy_pattern(
    r""" (?!.*\b(do|if|unless|and|or|then|while|rescue)\b|.*[%<]>?)[\w:@"'].*[\w)\]"'](?=\n|$)"""
)


def _passes_it_on(change: Change, method: Symbol, place: Location, column: int) -> bool:
    """Whether a method calls another object's method of the same name, as the wrapper of a library's client does."""
    is_inside = place.path == method.path and method.definition.line <= place.line <= method.definition.end
    before = change.line(place)[:column]
    return is_inside and before.endswith((".", "->")) and not before.endswith(("self.", "this.", "$this->"))


def _call_at(change: Change, place: Location, column: int, language: str) -> Call | None:
    """Reads the arguments that start at a column, just after the name of what is called."""
    code, text = (
        "\n".join(lines(place.path)[place.line - 1 : place.line + _LONGEST_CALL])[column:]
        for lines in (change.code_lines, change.uncommented_lines)
    )
    is_bare = language == "ruby" and re.match(r" *($|\n|[.)\]},]|%>)", text)
    if language == "ruby" and (loose := _WITHOUT_BRACKETS.match(code)) and not is_bare:
        code, text = (f"({version[: loose.end()]})" for version in (code, text))
    # In Go, a new call that is the only argument may return several values.
    if language == "go" and change.is_added(place) and re.match(r"\([\w.]+\([^()]*\)\)", code):
        return None
    return Call(0, ()) if is_bare else read_call(code, text, language)


def _queued_calls(change: Change, target: Symbol, language: str) -> Iterator[tuple[Location, Call | None]]:
    """The calls that reach a job through its queue, as `send.delay(user)` and `SendJob.perform_later(user)` do."""
    is_a_task = any("task" in decorator for decorator in target.definition.decorators)
    is_a_job = language == "ruby" and target.definition.name == "perform"
    job = target if is_a_task else change.graph.hierarchy.owner(target) if is_a_job else None
    for use in sure_uses(change, job) if job else ():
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
    uses = sure_uses(change, callee)
    for use in uses:
        place, end = Location(use.site.path, use.site.line), use.column + len(use.name)
        line = change.line(place)
        # The graph does not take Go's `Chunk[int](rows)` for a call.
        is_a_call = use.kind == "call" or (language == "go" and line.startswith("[", end))
        # Rust chains many calls on a library's values, whose methods may be named like one of the project's.
        if language == "rust" and line[: use.column].strip() == ".":
            is_a_call = is_a_call and place.path in change.holders(owner)
        # Rust calls a method only after a dot or a path, so a bare call is that of a free function.
        if language == "rust" and owner and target.definition.kind is Kind.METHOD:
            is_a_call = is_a_call and line[: use.column].rstrip().endswith((".", "::"))
        # A store's dispatcher calls the function with arguments of its own, such as the state.
        if re.search(r"\bdispatch\.\w+\.$", line[: use.column]):
            is_a_call = False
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
        docs = [
            path for path in change.files_with(name) if change.role(path) is Role.DOC or path.endswith(".rs")
        ]
        # `name()` and `name(...)` only name a function.
        pattern = re.compile(rf"(?<![\w$]){re.escape(name)}(?=\((?!\)|\.\.\.|…))")
        for mention in change.occurrences(pattern, docs):
            # Rust runs the examples in its doc comments as tests.
            is_an_example = re.fullmatch(r"\s*//[/!] .*;", mention.match.string)
            if (mention.context is Context.DOC or is_an_example) and not change.is_deliberate(mention):
                code = re.sub(r"([\"']).*?\1", '""', mention.match.string[mention.match.end() :])
                yield mention.location, read_call(code, code, language)


def _language_of(change: Change, file: FileChange) -> str:
    if change.graph.file(file.path).is_embedding:
        return "typescript" if 'lang="ts"' in file.new.plain else "javascript"
    return "typescript" if file.language == "tsx" else file.language


def _rejections(
    change: Change, edited: Redeclaration, before: Sequence[Signature], after: Sequence[Signature]
) -> dict[Location, str]:
    """Maps each call that an old signature accepted, and that every new one rejects, to the reason."""
    language = _language_of(change, edited.file)
    old_names = {parameter.name for signature in before for parameter in signature.parameters}
    rejected = {}
    for place, call in _calls(change, edited.target, language) if before != after else ():
        if call and not (_MEANT_TO_FAIL.search(change.line(place)) or change.expects_an_error(place)):
            # If the old signature seems to reject the call too, the call is more likely misread than wrong.
            was_rejected = all(objection(signature, call, language) for signature in before)
            objections = [objection(signature, call, language, old_names) for signature in after]
            if not was_rejected and all(objections):
                rejected[place] = f"this call {objections[0]}"
    return rejected


def _calls_of_a_function(change: Change, edited: Redeclaration) -> Iterator[Finding]:
    language, new = _language_of(change, edited.file), edited.new
    before, after = (
        [signature for overload in side if (signature := read_signature(overload, language))]
        for side in (edited.before, edited.after)
    )
    is_unread = len(before) < len(edited.before) or len(after) < len(edited.after)
    if is_unread or edited.old.decorators != edited.after[0].decorators:  # A decorator may supply arguments.
        return
    is_in_an_object = any(
        owner.definition.kind is Kind.VARIABLE for owner in change.graph.parents(edited.target)
    )
    if language == "typescript" and is_in_an_object and len(after[0].parameters) < len(before[0].parameters):
        return  # The method of an object may take fewer parameters than the object's type declares.
    parameters = one_line(", ".join(parameter_list(new.signature, new.name) or ()), 120)
    yield from edited.findings(
        change, f"now takes ({parameters})", _rejections(change, edited, before, after)
    )


def _calls_of_a_dataclass(change: Change, edited: Redeclaration) -> Iterator[Finding]:
    """The calls that lack a new field or give a lost one. A class with a base may have further fields."""
    if "(" in edited.new.signature or edited.old.decorators != edited.new.decorators:
        return
    before, after = (
        dataclass_signature([own for own in side.parsed.definitions if own.parent == edited.new.qualified])
        for side in (edited.file.old, edited.file.new)
    )
    if before and after:
        yield from edited.findings(
            change, "has other fields now", _rejections(change, edited, [before], [after])
        )


def _has_only_a_primary_constructor(edited: Redeclaration) -> bool:
    """Whether a class lists its parameters after its name, as a record does, and has no other constructor."""
    name, text = edited.new.name, edited.file.new.plain
    is_a_record = edited.new.kind is Kind.CLASS and family(edited.file.language) in ("csharp", "java")
    has_parameters = all(f" {name}(" in definition.signature for definition in (edited.old, edited.new))
    return (
        is_a_record
        and has_parameters
        and not re.search(rf"\bconstructor\(|\b(public|internal) {name}\(|\bthis\(", text)
    )


def rejected_calls(change: Change) -> Iterator[Finding]:
    for edited in change.once(redeclarations):
        is_called = edited.new.kind in (Kind.FUNCTION, Kind.METHOD) or _has_only_a_primary_constructor(edited)
        if edited.has_a_new_signature and is_called:
            yield from _calls_of_a_function(change, edited)
        elif edited.new.decorators in (("@dataclass",), ("@dataclass(frozen=True)",)):
            yield from _calls_of_a_dataclass(change, edited)
