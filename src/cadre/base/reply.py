"""What every tool returns: blocks of text for the governor to choose from."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

DEFAULT_BUDGET = 8_000
LEAST_BUDGET = 100
LARGEST_BUDGET = 1_000_000


class Block(NamedTuple):
    renderings: tuple[str, ...]
    """The block's texts, fullest first, without a final line break. A shortened one must show that it is shortened."""
    priority: float = 0.0
    """A higher priority gets budget first, and ties go in order. Blocks are always shown in the order given."""
    reserved: bool = False
    """If set, this block's shortest rendering gets budget before any block gets a fuller one."""
    rest: Callable[[int], str] | None = None
    """If set, the last rendering may be cut at a line. It maps the number of lines kept to advice on getting more."""
    item: Any = None
    """Any value that the tool wants back from `Selection.items` if the block is shown."""
    overhead: int = 0
    """About how many tokens the reply's own `render` adds for this block."""


class Chosen(NamedTuple):
    block: Block
    text: str


class Selection(NamedTuple):
    shown: Sequence[Chosen]
    left_out: Sequence[Block]

    def items(self) -> list[Any]:
        return [chosen.block.item for chosen in self.shown if chosen.block.item is not None]


class Reply(NamedTuple):
    blocks: Sequence[Block]
    data: Mapping[str, Any] = MappingProxyType({})
    """The fields of `--json` and `structuredContent`."""
    more: str = "raise maxTokens"
    """How to get the blocks that were left out."""
    render: Callable[[Selection], str] | None = None
    """Replaces the default layout of the blocks. This function must itself say what was left out."""
    frame: int = 0
    """About how many tokens `render` adds to the blocks. A good estimate saves the governor a second pass."""
    budget: int | None = None
    """Replaces the budget of the call."""
    exit_code: int = 0
    baseline: int = 0
    """Tokens that the client's own tools would have shown for the same answer; 0 claims no saving."""
    data_of_shown: Callable[[Selection], Mapping[str, Any]] = lambda selection: {}
    """Returns more fields for `data`, which describe only the blocks that are shown."""

    @classmethod
    def of(cls, text: str, data: Mapping[str, Any] | None = None, exit_code: int = 0) -> "Reply":
        """Makes a reply of one text, which is cut at a line if it exceeds the budget."""
        block = Block((text,), rest=lambda kept: f"[cut after {kept} lines; raise maxTokens for the rest]")
        return cls([block], data or {}, exit_code=exit_code)
