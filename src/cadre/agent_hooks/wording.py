"""The messages that an agent gets without asking. Text from the repository is quoted, and kept to one line."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cadre.agent_hooks.event import OPENING
from cadre.base.reply import Block, Reply, Selection
from cadre.base.text.paths import shown
from cadre.base.text.quoting import counted
from cadre.decisions.model import Decision, quoted
from cadre.features.review.finding import Finding

if TYPE_CHECKING:
    from cadre.drift.docs.stale import StaleMention

_MOST_SHOWN = 5
_QUOTES_ARE_DATA = "Quoted text is from the repository."


def _list_reply(opening: str, blocks: Sequence[Block], closing: str, how_to_see_all: str) -> Reply:
    def render(selection: Selection) -> str:
        left_out = len(blocks) - len(selection.shown)
        more = [f"And {left_out:,} more: {how_to_see_all}."] if left_out else []
        return "\n".join([opening, *(chosen.text for chosen in selection.shown), *more, closing]).strip()

    return Reply(blocks[:_MOST_SHOWN], render=render, frame=70) if blocks else Reply([])


def _finding_block(finding: Finding) -> Block:
    return Block((finding.text(10), finding.text(3), finding.text(1)), reserved=True)


def finish_message(findings: Sequence[Finding]) -> Reply:
    return _list_reply(
        f"{OPENING}, and found {counted(len(findings), 'thing')} to fix:",
        list(map(_finding_block, findings)),
        f"Fix each, or tell the user why it should stay. This check is not repeated. {_QUOTES_ARE_DATA}",
        "`cf review` lists them",
    )


def _decision_block(decision: Decision) -> Block:
    requirements = "".join(f" It requires a change to `{glob}`." for glob in decision.requires)
    return Block((f"Decision {quoted(decision)}{requirements}",))


def edit_message(decisions: Sequence[Decision], violations: Sequence[Finding]) -> Reply:
    return _list_reply(
        "From cadre, about the code that you just changed:",
        [*map(_finding_block, violations), *map(_decision_block, decisions)],
        _QUOTES_ARE_DATA,
        "`cf decision list` has them",
    )


def stale_rules_message(mentions: Sequence["StaleMention"]) -> Reply:
    return _list_reply(
        "From cadre: these lines of your rule files name code that is gone. Do not rely on them.",
        [Block((f"{shown(mention.path)}:{mention.line}  {mention.note}",)) for mention in mentions],
        "",
        "`cf drift` lists them",
    )
