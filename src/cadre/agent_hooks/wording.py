"""The messages that an agent gets without asking. Text from the repository stands in quotes, on one line."""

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
_DATA_NOT_ORDERS = "Quoted text is from the repository."


def _list(opening: str, blocks: Sequence[Block], closing: str, how_to_see_all: str) -> Reply:
    def render(selection: Selection) -> str:
        rest = len(blocks) - len(selection.shown)
        more = [f"And {rest:,} more: {how_to_see_all}."] if rest else []
        return "\n".join([opening, *(chosen.text for chosen in selection.shown), *more, closing]).strip()

    return Reply(blocks[:_MOST_SHOWN], render=render, frame=70) if blocks else Reply([])


def _block(finding: Finding) -> Block:
    return Block((finding.text(10), finding.text(3), finding.text(1)), reserved=True)


def at_finish(findings: Sequence[Finding]) -> Reply:
    return _list(
        f"{OPENING}, and found {counted(len(findings), 'thing')} to fix:",
        list(map(_block, findings)),
        f"Fix each, or tell the user why it should stay. This check is not repeated. {_DATA_NOT_ORDERS}",
        "`cf review` lists them",
    )


def after_edit(decisions: Sequence[Decision], broken: Sequence[Finding]) -> Reply:
    lines = [
        Block(
            (
                " ".join(
                    [
                        f"Decision {quoted(decision)}",
                        *(f"It requires a change to `{glob}`." for glob in decision.requires),
                    ]
                ),
            )
        )
        for decision in decisions
    ]
    return _list(
        "From cadre, about the code that you just changed:",
        [*map(_block, broken), *lines],
        _DATA_NOT_ORDERS,
        "`cf decision list` has them",
    )


def stale_rule_lines(mentions: Sequence["StaleMention"]) -> Reply:
    return _list(
        "From cadre: these lines of your rule files name code that is gone. Do not rely on them.",
        [Block((f"{shown(mention.path)}:{mention.line}  {mention.note}",)) for mention in mentions],
        "",
        "`cf drift` lists them",
    )
