"""Fits a reply to a token budget. What has to fit is the final text, so that is counted after every attempt."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from cadre.base.reply import Block, Chosen, Reply, Selection
from cadre.base.secrets.file_kinds import TextKind
from cadre.base.secrets.masking import mask
from cadre.base.text import tokens
from cadre.base.text.calls import advice

_MOST_ATTEMPTS = 12
# After this many blocks in a row found no room, the rest are not counted.
_MOST_MISSES = 200


class Fitted(NamedTuple):
    text: str
    tokens: int
    data: dict[str, Any]


def rendered(reply: Reply, selection: Selection) -> str:
    if reply.render:
        return reply.render(selection)
    parts = [chosen.text for chosen in selection.shown]
    if selection.left_out:
        parts.append(f"[{len(selection.left_out)} more left out; {advice(reply.more)}]")
    return "\n".join(parts)


class _Packer:
    def __init__(self, blocks: Sequence[Block], budget: int, secrets: Collection[str]) -> None:
        self._secrets = secrets
        self._blocks = blocks
        self._budget = budget
        self._order = sorted(range(len(blocks)), key=lambda position: -blocks[position].priority)
        self._costs: dict[str, int] = {}

    def _cost(self, text: str) -> int:
        if text not in self._costs:
            self._costs[text] = tokens.count(text + "\n", stop_after=2 * self._budget)
        return self._costs[text]

    def _cut(self, text: str, note: Callable[[int], str], room: int) -> str | None:
        """Cut the text to fit the room, at a line if possible, and end it with a note on how to get the rest."""
        room -= self._cost(advice(note(text.count("\n")))) + 2
        start = tokens.prefix(mask(text, TextKind.REPLY, self._secrets), room)
        if whole_lines := start.split("\n")[:-1]:
            return "\n".join([*whole_lines, advice(note(len(whole_lines)))])
        return f"{start}…\n{advice(note(0))}" if start else None

    def _fullest(self, block: Block, room: int) -> str | None:
        for text in block.renderings:
            if self._cost(text) <= room:
                return text
        return self._cut(block.renderings[-1], block.rest, room) if block.rest else None

    def select(self, room: int) -> Selection:
        texts: dict[int, str] = {}
        for position in self._order:
            block = self._blocks[position]
            if block.reserved and room > 0 and self._cost(block.renderings[-1]) + block.overhead <= room:
                texts[position] = block.renderings[-1]
                room -= self._cost(texts[position]) + block.overhead
        misses = 0
        for position in self._order:
            block = self._blocks[position]
            is_reserved = position in texts
            available = room + self._cost(texts[position]) if is_reserved else room - block.overhead
            is_worth_trying = available > 0 and (is_reserved or misses < _MOST_MISSES)
            text = self._fullest(block, available) if is_worth_trying else None
            misses = misses + 1 if text is None else 0
            if text is not None:
                texts[position] = text
                room = available - self._cost(text)
        return Selection(
            [Chosen(self._blocks[position], texts[position]) for position in sorted(texts)],
            [block for position, block in enumerate(self._blocks) if position not in texts],
        )


def fit(reply: Reply, budget: int, secrets: Collection[str] = ()) -> Fitted:
    """Return the fullest text of a reply that is within the budget, with secrets masked."""
    packer = _Packer(reply.blocks, budget, secrets)
    room = budget - reply.frame
    for attempt in range(_MOST_ATTEMPTS):
        selection = packer.select(room)
        text = mask(rendered(reply, selection), TextKind.REPLY, secrets)
        if (used := tokens.count(text)) <= budget:
            break
        room -= used - budget + 2**attempt - 1
    else:
        marker = advice("… [cut: raise maxTokens]")
        text = tokens.prefix(text, budget - tokens.count(marker) - 4) + marker
        used = tokens.count(text)
    return Fitted(text, used, {**reply.data, **reply.data_of_shown(selection)})
