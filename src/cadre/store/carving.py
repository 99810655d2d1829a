"""Rows read straight from the pages of a SQLite file, for when SQLite cannot find its way to them.

The layout is that of https://sqlite.org/fileformat.html.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress

from cadre.store.database import Row

_TABLE_LEAF = 13
_USUAL_PAGE = 4096
_WAL_HEADER, _FRAME_HEADER = 32, 24
_NUMBER_SIZES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0)
MAGIC = b"SQLite format 3\0"


def _number(data: bytes, at: int, size: int) -> int:
    return int.from_bytes(data[at : at + size])


def _pages(main: bytes, wal: bytes) -> dict[int, bytes]:
    """By number, with the committed frames of the write-ahead log laid over them."""
    size = _number(main, 16, 2) if main.startswith(MAGIC) else 0
    size = size if size >= 512 and size.bit_count() == 1 else _USUAL_PAGE
    pages = {at // size + 1: main[at : at + size] for at in range(0, len(main), size)}
    pending = {}
    for at in range(_WAL_HEADER, len(wal) - size - _FRAME_HEADER + 1, size + _FRAME_HEADER):
        if wal[at + 8 : at + 16] != wal[16:24]:
            break
        pending[_number(wal, at, 4)] = wal[at + _FRAME_HEADER : at + _FRAME_HEADER + size]
        if _number(wal, at + 4, 4):
            pages |= pending
            pending = {}
    return pages


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """The value, and where it ends."""
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    return value << 8 | data[at + 8], at + 9


def _payload(pages: dict[int, bytes], page: bytes, at: int, length: int) -> bytes:
    most, least = len(page) - 35, (len(page) - 12) * 32 // 255 - 23
    local = length if length <= most else least + (length - least) % (len(page) - 4)
    local = local if local <= most else least
    parts, following = [page[at : at + local]], _number(page, at + local, 4)
    for _ in range(min(-((local - length) // (len(page) - 4)), len(pages))):
        parts.append(pages[following][4:])
        following = _number(pages[following], 0, 4)
    return b"".join(parts)[:length]


def _values(payload: bytes) -> Row:
    start, at = _varint(payload, 0)
    header_end = start
    values: list[object] = []
    while at < header_end:
        code, at = _varint(payload, at)
        size = (code - 12) // 2 if code >= 12 else _NUMBER_SIZES[code]
        raw, start = payload[start : start + size], start + size
        if code >= 12:
            values.append(raw.decode() if code % 2 else raw)
        elif code == 7:
            values.append(struct.unpack(">d", raw)[0])
        else:
            values.append(None if not code else code - 8 if code > 7 else int.from_bytes(raw, signed=True))
    if start != len(payload):
        raise ValueError("the row is cut short")
    return tuple(values)


def carve(main: bytes, wal: bytes) -> Iterator[tuple[int, Row]]:
    """The rowid and the values of each whole row, of whatever table. An INTEGER PRIMARY KEY is None among them."""
    pages = _pages(main, wal)
    for page in pages.values():
        if page[0] == _TABLE_LEAF:
            for cell in range(min(_number(page, 3, 2), len(page) // 2)):
                with suppress(LookupError, ValueError, struct.error):
                    length, at = _varint(page, _number(page, 8 + 2 * cell, 2))
                    rowid, at = _varint(page, at)
                    yield rowid, _values(_payload(pages, page, at, length))
