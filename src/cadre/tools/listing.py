"""The tool list and the server's instructions, whose tokens every conversation pays for."""

import json
from typing import Any

from cadre.base.text import tokens
from cadre.tools.arguments import input_schema
from cadre.tools.registry import find_tool, tool_names
from cadre.tools.spec import Effect, Tool

INSTRUCTIONS = "Start each task with cf_query. Replies mark every cut, and every uncommitted file."


def _list_entry(tool: Tool, complete: bool, edits_allowed: bool) -> dict[str, Any]:
    # While edits are off, smart_code only looks things up, so the client need not ask for permission on each call.
    effect = Effect.READS if tool.name == "smart_code" and not edits_allowed else tool.effect
    return {
        "name": tool.name,
        "description": tool.description,
        "inputSchema": input_schema(tool, complete),
        "annotations": {
            "readOnlyHint": effect is Effect.READS,
            "destructiveHint": effect in (Effect.EDITS, Effect.RUNS),
            "idempotentHint": effect is Effect.READS,
            "openWorldHint": effect is Effect.RUNS,
        },
    }


def listing(choice: str | None, edits_allowed: bool) -> list[dict[str, Any]]:
    """Return the MCP tool list. `choice` is `all`, tool names joined by commas, or None for the default list."""
    if choice is None:
        tools = map(find_tool, tool_names())
        listed = [tool for tool in tools if tool.listed or (edits_allowed and tool.effect is Effect.EDITS)]
        return [_list_entry(tool, False, edits_allowed) for tool in listed]
    names = tool_names() if choice == "all" else dict.fromkeys(name.strip() for name in choice.split(","))
    return [_list_entry(find_tool(name), True, edits_allowed) for name in names if name]


def cost(entries: list[dict[str, Any]]) -> int:
    """Count the tokens of a tool list and the instructions, as they are sent to the client."""
    compact_json = json.dumps(entries, ensure_ascii=False, separators=(",", ":"))
    return tokens.count(compact_json) + tokens.count(INSTRUCTIONS)
