"""Changing values in a YAML mapping in place, so that other keys, comments and layout stay as they are."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import yaml

_NO_WRAPPING = 1_000_000


class ListChange(NamedTuple):
    added: Sequence[Any] = ()
    changed: Mapping[int, Any] = {}
    """By position, the change to an item. None removes the item."""


_Edit = tuple[int, int, str]


def changed(text: str, changes: Mapping[str, Any], allow_unicode: bool = True) -> str:
    """The YAML text with the changes applied. `changes` has a new value for each key, or None to remove the key.

    A dict changes only the keys that it names, and a `ListChange` only the items that it names.
    """
    editor = _Editor(text, allow_unicode)
    root = yaml.compose(text, yaml.BaseLoader)
    if root is None:
        return text + editor.block(_applied({}, changes), 0)
    # Of two insertions at one place, the one for the inner value is found first and must stand first.
    edits = sorted(enumerate(editor.edits(root, changes)), key=lambda pair: (pair[1][:2], pair[0]))
    for _, (start, end, replacement) in reversed(edits):
        text = text[:start] + replacement + text[end:]
    return text


def _applied(old: Any, change: Any) -> Any:
    """The value that results from a change."""
    if isinstance(change, ListChange):
        items = enumerate(old if isinstance(old, list) else ())
        kept = [_applied(item, change.changed[at]) if at in change.changed else item for at, item in items]
        return [item for item in kept if item is not None] + list(change.added)
    if isinstance(change, Mapping):
        old = old if isinstance(old, dict) else {}
        merged = old | {key: _applied(old.get(key), value) for key, value in change.items()}
        return {key: value for key, value in merged.items() if value is not None}
    return change


class _Editor:
    def __init__(self, text: str, allow_unicode: bool) -> None:
        self._text = text
        self._options: dict[str, Any] = {
            "sort_keys": False,
            "allow_unicode": allow_unicode,
            "width": _NO_WRAPPING,
        }

    def block(self, value: Any, indent: int) -> str:
        lines = yaml.safe_dump(value, **self._options).removesuffix("\n").split("\n")
        return "".join(f"{' ' * indent}{line}\n" if line else "\n" for line in lines)

    def _inline(self, value: Any) -> str:
        # Inside a list, the emitter writes any value on one line and ends it with no marker.
        text: str = yaml.safe_dump([value], default_flow_style=True, **self._options)
        if "\n" in text.strip():
            text = yaml.safe_dump([value], default_flow_style=True, default_style='"', **self._options)
        return text.strip()[1:-1]

    def _end(self, node: yaml.Node) -> int:
        """Where a node's text ends. A block's end mark lies past the comments after it, so its last value is used."""
        while isinstance(node, yaml.CollectionNode) and not node.flow_style:
            node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
        return len(self._text[: node.end_mark.index].rstrip())

    def _next_line(self, node: yaml.Node) -> int:
        return self._text.index("\n", self._end(node)) + 1

    def _line_start(self, at: int) -> int:
        return self._text.rfind("\n", 0, at) + 1

    def edits(self, node: yaml.Node, change: Any) -> Iterator[_Edit]:
        is_block = isinstance(node, yaml.CollectionNode) and not node.flow_style
        if is_block and isinstance(node, yaml.MappingNode) and isinstance(change, Mapping):
            yield from self._mapping_edits(node, change)
        elif is_block and isinstance(node, yaml.SequenceNode) and isinstance(change, ListChange):
            yield from self._list_edits(node, change)
        else:
            old = yaml.BaseLoader("").construct_object(node, deep=True)
            new = _applied(old, change)
            if old != (str(new).lower() if isinstance(new, bool) else new):
                start, end = node.start_mark.index, max(self._end(node), node.start_mark.index)
                yield start, end, (" " if start == end else "") + self._inline(new)

    def _mapping_edits(self, node: yaml.MappingNode, changes: Mapping[str, Any]) -> Iterator[_Edit]:
        entries = {key.value: (key, value) for key, value in node.value if isinstance(key.value, str)}
        for name, (key, value) in entries.items():
            if changes.get(name) is not None:
                yield from self.edits(value, changes[name])
            elif name in changes:
                yield self._line_start(key.start_mark.index), self._next_line(value), ""
        if new := _applied({}, {name: change for name, change in changes.items() if name not in entries}):
            at = self._next_line(node)
            yield at, at, self.block(new, node.value[0][0].start_mark.column)

    def _list_edits(self, node: yaml.SequenceNode, change: ListChange) -> Iterator[_Edit]:
        dashes = [self._text.rindex("-", 0, item.start_mark.index) for item in node.value]
        for position, item_change in change.changed.items():
            if item_change is None:
                yield self._line_start(dashes[position]), self._next_line(node.value[position]), ""
            else:
                yield from self.edits(node.value[position], item_change)
        if change.added:
            at = self._next_line(node)
            yield at, at, self.block(list(change.added), dashes[0] - self._line_start(dashes[0]))
