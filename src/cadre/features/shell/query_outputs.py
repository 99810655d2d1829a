"""Looking into stored output: by lines, by search or by JSON path."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from cadre.base.errors import CadreError, UsageError
from cadre.base.reply import Block, Reply
from cadre.base.text.expressions import Expression
from cadre.base.text.quoting import counted, one_line
from cadre.features.shell import background
from cadre.features.shell.clip import numbered
from cadre.features.shell.condense import status
from cadre.features.shell.run import age
from cadre.features.shell.withhold import stored_text
from cadre.store import outputs
from cadre.store.outputs import Output
from cadre.workspace.workspace import Workspace

Lines = Sequence[tuple[int, str]]
_CONTEXT_LINES, _HITS_WITH_CONTEXT, _HITS_SHOWN, _HIT_CHARS = 2, 10, 100, 400
_STEP = re.compile(
    r"""\.?(?:\[\s*(?:(?P<index>-?\d+)|"(?P<double>[^"]*)"|'(?P<single>[^']*)'|\*?)\s*\]|(?P<key>[^.\[\]]+))"""
)


def find(workspace: Workspace, handle: str | None) -> Output:
    if not handle:
        raise UsageError("This action needs the id of an output. The action `list` shows them.")
    number = re.fullmatch(r"(?:out-)?([0-9]{1,15})", handle.strip())
    if output := number and outputs.find(workspace.state, int(number[1])):
        return background.refreshed(workspace, output)
    raise CadreError(
        f"There is no output {one_line(handle, 40)!r}; it may have been pruned. `list` shows those kept."
    )


def title(output: Output) -> str:
    parts = [output.handle, output.kind, status(output), f"{output.size:,} bytes", f"{age(output)} ago"]
    return ", ".join(parts) + (f": {one_line(output.command, 80)}" if output.command else "")


def _caveats(output: Output) -> list[Block]:
    if output.is_running or output.state == "lost":
        return [Block((f"[{output.state}: these are only its latest lines]",), 1, True)]
    note = "[over the size limit: only its head, failures and tail were stored]"
    return [Block((note,), 1, True)] if output.clipped else []


def excerpt(
    output: Output, text: str, first: int | None, last: int | None, head: int | None, tail: int | None
) -> Reply:
    """A range of lines, exactly as stored. `head` and `tail` count within the range, if one is given."""
    is_reversed = first and last and first > last
    if is_reversed or any(number is not None and number < 1 for number in (first, last, head, tail)):
        raise UsageError("Lines, head and tail count from 1, and the last line cannot come before the first.")
    all_lines = list(numbered(text))
    lines = [line for line in all_lines if (first or 1) <= line[0] <= (last or line[0])]
    total = all_lines[-1][0] if all_lines else 0
    if not lines:
        reason = (
            "those lines were not stored" if (first or 1) <= total else f"it has {counted(total, 'line')}"
        )
        return Reply.of(f"Nothing to show of {output.handle}: {reason}.", {"output_id": output.handle})
    if head and tail and head + tail < len(lines):
        gap_start, gap_end = lines[head][0], lines[-tail][0] - 1
        lines[head:-tail] = [(gap_start, f"[… lines {gap_start}-{gap_end}]")]
    elif not (head and tail):
        lines = lines[-tail:] if tail else lines[:head]

    def rest(kept: int) -> str:
        if not kept:
            return f"[line {lines[0][0]} is cut; search it, or raise maxTokens]"
        return f"[cut; go on with startLine={lines[min(kept, len(lines) - 1)][0]}]"

    heading = Block((f"[{output.handle}, lines {lines[0][0]}-{lines[-1][0]} of {total}]",), 1, True)
    body = Block(("\n".join(line for _, line in lines),), rest=rest)
    return Reply([heading, *_caveats(output), body], {"output_id": output.handle})


def search(workspace: Workspace, searched: Sequence[Output], query: str) -> Reply:
    """Find the lines that hold the query. If none does, try the query as a regex, and then as separate words."""
    for locate in _matchers(query):
        blocks: list[Block] = []
        total = 0
        for output in searched:
            lines = list(numbered(stored_text(workspace, output)))
            columns = (locate(line) for _, line in lines)
            hits = {position: column for position, column in enumerate(columns) if column >= 0}
            total += len(hits)
            if hits:
                blocks += _caveats(output)
                blocks.append(_hits_block(output, lines, hits, with_context=len(searched) == 1))
        if blocks:
            return Reply(blocks, {"matches": total}, "name an id")
    caveats = _caveats(searched[0]) if len(searched) == 1 else []
    return Reply([Block((f"No match in {counted(len(searched), 'output')}.",)), *caveats], {"matches": 0})


def _matchers(query: str) -> list[Callable[[str], int]]:
    """The ways to match a query, strictest first. Each function returns the position of its match in a line, or -1."""
    wanted, words = query.lower(), query.lower().split()
    matchers = [lambda line: line.lower().find(wanted)]
    with suppress(UsageError):
        if re.search(r"[\\|.*+?^$\[(]", query):
            pattern = Expression(f"(?i){query}")
            matchers.append(lambda line: next((match.start() for _, match in pattern.matches(line)), -1))
    if len(words) > 1:
        matchers.append(lambda line: min(map(line.lower().find, words)))
    return matchers


def _hits_block(output: Output, lines: Lines, hits: dict[int, int], with_context: bool) -> Block:
    reach = _CONTEXT_LINES if with_context and len(hits) <= _HITS_WITH_CONTEXT else 0
    chosen = list(hits)[: _HITS_SHOWN if with_context else _HITS_WITH_CONTEXT]
    near = sorted({n for hit in chosen for n in range(max(0, hit - reach), min(len(lines), hit + reach + 1))})
    rows = [f"[{counted(len(hits), 'matching line')} in {title(output)}]"]
    for position in near:
        number, line = lines[position]
        start = max(0, min(hits.get(position, 0) - _HIT_CHARS // 2, len(line) - _HIT_CHARS))
        end = start + _HIT_CHARS
        shown = ("…" if start else "") + line[start:end] + ("…" if end < len(line) else "")
        rows.append(f"{number}{':' if position in hits else '-'} {shown}")
    if len(chosen) < len(hits):
        rows.append(f"[{len(hits) - len(chosen):,} more; narrow the query]")
    return Block(("\n".join(rows),), rest=lambda kept: "[cut; narrow the query]")


def json_value(output: Output, text: str, path: str) -> Reply:
    """The value at a path such as `$.tests[0].name`. `*` stands for every member."""
    values, has_wildcard = [_document(output, text)], False
    rest = path.strip().removeprefix("$")
    while rest not in ("", "."):
        if not (step := _STEP.match(rest)):
            raise UsageError(
                f"jsonPath is not understood at {one_line(rest, 30)!r}. Write it like: $.items[0].name"
            )
        rest = rest[step.end() :]
        key = step["index"] or step["double"] or step["single"] or step["key"] or "*"
        has_wildcard = has_wildcard or key == "*"
        members = [member for value in values for member in _members(value, key)]
        if values and not members and key != "*":
            raise CadreError(
                f"{output.handle} has no {one_line(key, 40)!r} there, but {_describe(values[0])}."
            )
        values = members
    shown = json.dumps(values if has_wildcard else values[0], ensure_ascii=False, separators=(",", ":"))
    return Reply([Block((shown,), rest=lambda kept: "[cut; narrow jsonPath]")], {"output_id": output.handle})


def _document(output: Output, text: str) -> Any:
    """The first JSON document in the text, which may follow a banner or a warning."""
    for start in list(re.finditer(r"^\ufeff?(?=[\[{])", text, re.MULTILINE))[:20]:
        with suppress(ValueError, RecursionError):
            return json.JSONDecoder().raw_decode(text, start.end())[0]
    why = "is over the size limit, so its JSON is not whole" if output.clipped else "holds no JSON"
    raise CadreError(f"{output.handle} {why}. Use search, or a range of lines.")


def _members(value: Any, key: str) -> list[Any]:
    if isinstance(value, dict):
        if key == "*":
            return list(value.values())
        return [value[key]] if key in value else []
    if isinstance(value, list) and re.fullmatch(r"-?[0-9]{1,9}", key):
        return [value[int(key)]] if -len(value) <= int(key) < len(value) else []
    return value if isinstance(value, list) and key == "*" else []


def _describe(value: Any) -> str:
    if isinstance(value, dict):
        return f"the keys {one_line(', '.join(value))}"
    return f"a list of {len(value)}" if isinstance(value, list) else "a plain value"
