"""The MCP prompts."""

from typing import NamedTuple


class Prompt(NamedTuple):
    description: str
    text: str


PROMPTS: dict[str, Prompt] = {}
