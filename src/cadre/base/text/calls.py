"""Wording advice on what to call next, for an MCP client or for the command line.

Replies are written with the names of the MCP tools. On the command line, these become commands and flags.
"""

import re
from collections.abc import Callable
from contextvars import ContextVar

on_command_line = ContextVar("on_command_line", default=False)
_CLI_SPELLINGS: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"smart_output action=(\w+) id=": r"cf output \1 ",
    r"smart_output id=": "cf output excerpt ",
    r"smart_code (?:action=)?(?=callers|callees|references|impact)": "cf code ",
    r"\bincludeTests=true": "--tests",
    r"(mode=\w+) startLine=(\d+)(?: endLine=(\d+))?": r"\1 --lines \2-\3",
    r"\bstartLine=": "--start-line ",
    r"\b(mode|symbol|cwd)=": r"--\1 ",
    r"\bmax(Tokens|Files|Results)\b": lambda match: f"--max-{match[1].lower()}",
    r"\bknownHash=": "--known-hash ",
    r"\bjsonPath\b": "--json-path",
    r"\bdryRun=false": "--apply",
    r"\bfilePath\b": "path",
    r"\bdaysBack\b": "--days",
    r"\ball=true": "--all",
    r"\bnewName\b": "the new name",
    r"\bsmart_shell\b": "cf run",
    r"\b(?:smart|cf)_(read|search|review|edit|test|status|turn|output|query|drift)\b": r"cf \1",
}


def advice(text: str) -> str:
    """Respells tool names as commands when on the command line. Never pass a user's text: it may hold such names."""
    for pattern, replacement in _CLI_SPELLINGS.items() if on_command_line.get() else ():
        text = re.sub(pattern, replacement, text)
    return text
