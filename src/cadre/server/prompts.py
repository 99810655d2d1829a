"""The MCP prompts, which give the rules for using cf to clients that read no rule files."""

from typing import NamedTuple

from cadre.setup.clients import rules


class Prompt(NamedTuple):
    description: str
    text: str


def _workflows_text() -> str:
    profiles = (rules.profile(name) for name in rules.PROFILES)
    sections = (f"## {profile.purpose}\n\n{profile.steps}" for profile in profiles)
    return "\n\n".join(["Follow the one of these that fits my task.", *sections])


_PREFLIGHT = """\
Before you change anything:

1. Call `smart_turn` with `phase: start` and my task as `prompt`, to see any unfinished work.
2. Call `cf_query` with the task. Heed its drift warning and the decisions that it shows.
3. If a reply warns about the index, call `cf_health` and tell me the fix that it names.

Then say in a few lines which files you will change, and which decisions bear on them."""

PROMPTS = {
    "use-devctx": Prompt("When to use these tools, and when the built-in ones.", rules.always_on_rule()),
    "devctx-workflow": Prompt(
        "Steps for debugging, review, refactoring, tests and architecture.", _workflows_text()
    ),
    "devctx-preflight": Prompt("Gather the checkpoint, code and decisions before a change.", _PREFLIGHT),
}
