"""The `cf_call` tool, which finds and calls the tools that the default tool list leaves out."""

import json
from dataclasses import replace
from typing import Any

from cadre.base.errors import UsageError
from cadre.base.reply import LEAST_BUDGET, Block, Reply
from cadre.base.text.terms import keywords, terms
from cadre.tools import gateway, nested
from cadre.tools.arguments import input_schema
from cadre.tools.budget import split_budget
from cadre.tools.registry import find_tool, tool_names
from cadre.tools.spec import Effect, Tool
from cadre.workspace.workspace import Workspace

_CF_CALL = "cf_call"
_MAX_MATCHES = 3
_MAX_QUERY_LENGTH = 1_000
_SHARED_NOTE_TOKENS = 15
_RESTRICTION = (
    "cf_call never edits or runs a command, because clients grant those per tool. Call the tool by its own name; "
    "if it is not listed, the user can list it with `cf serve --tools`."
)


def forward(workspace: Workspace, name: str, arguments: dict[str, Any]) -> Reply:
    """Call a tool and return its reply unchanged. Usage is recorded under that tool's name, not under cf_call."""
    if name == _CF_CALL:
        raise UsageError("cf_call cannot call itself. Name the tool that you want.")
    budget, inner_arguments = split_budget(arguments)
    limits = [budget.tokens] if budget.tokens else []
    if workspace.named_budget:
        limits.append(max(workspace.named_budget - _SHARED_NOTE_TOKENS, LEAST_BUDGET))
    inner_arguments |= {"max_tokens": min(limits, default=None), "budget_id": budget.shared_id}
    caller = replace(workspace.caller, restriction=_RESTRICTION)
    outcome = nested.require_success(gateway.call(name, inner_arguments, caller))
    return Reply(
        [],
        outcome.data,
        render=lambda selection: outcome.text,
        budget=workspace.named_budget or outcome.budget,
        exit_code=outcome.exit_code,
    )


def _schema(tool: Tool) -> dict[str, Any]:
    """Return the tool's complete schema, less the budget arguments that every tool has."""
    schema = input_schema(tool, complete=True)
    _, names = split_budget(dict.fromkeys(schema["properties"]))
    return schema | {"properties": {name: schema["properties"][name] for name in names}}


def _search_terms(tool: Tool) -> list[str]:
    emphasized = f"{tool.description} {tool.name} {tool.name} " * 3
    return terms(f"{json.dumps(_schema(tool))} {emphasized}")


def _matching_tools(tools: list[Tool], query: str) -> list[Tool]:
    from rank_bm25 import BM25Okapi

    if named := [tool for tool in tools if tool.name in query.replace(",", " ").split()]:
        return named
    matches = BM25Okapi(list(map(_search_terms, tools))).get_scores(keywords(query))
    # A listed tool scores lower, because the agent most likely sees it already.
    scores = {tool: match * (0.7 if tool.listed else 1) for tool, match in zip(tools, matches, strict=True)}
    threshold = max(scores.values()) * 0.75
    best = [tool for tool in tools if scores[tool] > threshold]
    return sorted(best, key=lambda tool: -scores[tool])[:_MAX_MATCHES]


def _tool_block(tool: Tool) -> Block:
    note = " Through cf_call it neither edits nor runs." if tool.effect in (Effect.EDITS, Effect.RUNS) else ""
    head = f"{tool.name}: {tool.description}{note}"
    schema = json.dumps(_schema(tool), ensure_ascii=False, separators=(",", ":"))
    shorter = (f"{text} [schema left out; raise maxTokens]" for text in (head, tool.name))
    return Block((f"{head}\n{schema}", *shorter), reserved=True)


def find(query: str) -> Reply:
    if len(query) > _MAX_QUERY_LENGTH:
        raise UsageError(f"The query has {len(query):,} characters. Shorten it to {_MAX_QUERY_LENGTH:,}.")
    tools = [find_tool(name) for name in tool_names() if name != _CF_CALL]
    if matches := _matching_tools(tools, query):
        return Reply(list(map(_tool_block, matches)), {"tools": [tool.name for tool in matches]})
    unlisted = [tool for tool in tools if not tool.listed]
    no_match = "No tool matches. " if query.strip() else ""
    blocks = [Block((f"{no_match}Unlisted tools; query with a name gives its schema:",), 1, reserved=True)]
    for tool in unlisted:
        first_clause = tool.description.partition(". ")[0].partition(": ")[0]
        blocks.append(Block((f"{tool.name}: {first_clause}", tool.name), reserved=True))
    return Reply(blocks, {"tools": [tool.name for tool in unlisted]})
