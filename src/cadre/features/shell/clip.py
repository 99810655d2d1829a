"""Holding output of any length in a fixed amount of memory: its head, its failures and its tail."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

# Searching a gigabyte for these words is cheap. Only the lines that hold one are matched against _FAILURE.
_HINTS = (
    b"error",
    b"fail",
    b"panic",
    b"fatal",
    b"exception",
    b"not ok",
    b"traceback",
    b"fault",
    b"\ne  ",
    b"err!",
)
_FAILURE = re.compile(
    r"""(?x) ^E\ \ | ^\s*not\ ok\b | \bERR! | \w(?:Error|Exception)(?::|$) | Segmentation\ fault
      | (?<![\w/.-]) (?i: errors? | fail(?:s|ed|ures?)? | fatal | panic(?:ked)? | exception | traceback )
        (?![\w/-]|\.\w)"""
)
_HARMLESS = re.compile(
    r"(?i)^\W*(?:ok|pass(?:ed)?)\b|^\[warn(?:ing)?\]|^\s*[✓✔√]|\bPASSED\b(?: +\[ *\d+%\])?$|\.\.\. ok$"
)
_ZERO_COUNT = re.compile(r"(?i)\b(?:0|no) (?:errors?|fail\w*)\b|\b(?:errors?|fail\w*)[:=]? ?0\b")
_GAP = re.compile(r"^\[… (\d{1,3}(?:,\d{3}){0,4}) lines not stored …\]$", re.MULTILINE)
_CUT_LINE = " [… line cut …] ".encode()
# Masking cannot recognise half of a private key, so lines that look like part of one are dropped next to a cut.
_KEY_LINES = re.compile(rb"(?:[\w+/=]{40,}\r?\n)+(?:[\w+/=]+\r?\n)?")
_KEY_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+/=_-"
_BLOCK_BYTES = 1 << 20
_REPEATS, _SHAPES_REMEMBERED = 3, 50_000
_LINES_BEFORE, _LINES_AFTER, _EXCERPT_BYTES = 3, 8, 4000


def is_failure(line: str) -> bool:
    """Whether a line of unknown output reports a failure. A passing test with "error" in its name does not."""
    line = line[:500]
    return bool(
        _FAILURE.search(line) and not _HARMLESS.search(line) and _FAILURE.search(_ZERO_COUNT.sub("", line))
    )


def has_gaps(text: str) -> bool:
    return bool(_GAP.search(text))


def numbered(text: str) -> Iterator[tuple[int, str]]:
    """Each line of a clipped text, with the number that the line had in the whole output."""
    number = 1
    for line in text.removesuffix("\n").split("\n") if text else ():
        yield number, line
        gap = line.startswith("[…") and _GAP.match(line)
        number += int(gap[1].replace(",", "")) if gap else 1


class Clip:
    """Collects output. Past `limit` bytes, the middle is dropped, except for the lines around failures."""

    def __init__(self, limit: int) -> None:
        self.size = 0
        self._limit = limit
        self._quota = limit * 3 // 10  # For each of head, failures and tail. Gap marks get the rest.
        self._head: bytes | None = None
        self._middle = bytearray()
        self._tail = bytearray()
        self._skipped_lines = 0
        self._shape_counts: Counter[int] = Counter()

    @property
    def is_clipped(self) -> bool:
        return self.size > self._limit

    def write(self, chunk: bytes) -> None:
        self.size += len(chunk)
        self._tail += chunk
        if self.is_clipped and len(self._tail) > self._quota + _BLOCK_BYTES:
            self._evict()

    def recent(self) -> bytes:
        """The last few whole lines."""
        recent = bytes(self._tail[-8000:])
        return recent if len(recent) == self.size else _without_leading_key(recent.partition(b"\n")[2])

    def finish(self) -> bytes:
        if not self.is_clipped:
            return bytes(self._tail)
        self._evict()
        tail = _without_leading_key(bytes(self._tail))
        self._skipped_lines += self._tail.count(b"\n") - tail.count(b"\n")
        return (self._head or b"") + self._middle + self._take_gap_mark() + tail

    def _evict(self) -> None:
        """Shrink the tail to its quota. The first bytes to leave it become the head, and of the rest failures stay."""
        if self._head is None:
            if end := self._tail.rfind(b"\n", 0, self._quota) + 1:
                self._head = bytes(self._tail[:end])
            else:
                self._head = bytes(self._tail[: self._quota]).rstrip(_KEY_BYTES) + _CUT_LINE + b"\n"
                self._skipped_lines -= 1  # The remainder of the cut line must not count as a line.
            del self._tail[: end or self._quota]
        start = max(0, len(self._tail) - self._quota)
        end = self._tail.find(b"\n", start, -1) + 1
        self._keep_failures(bytes(self._tail[: end or start]))
        self._tail = self._tail[end:] if end else bytearray(_CUT_LINE) + self._tail[start:].lstrip(_KEY_BYTES)

    def _keep_failures(self, block: bytes) -> None:
        done = 0
        for start, end in _failure_spans(block, self._is_wanted) if len(self._middle) < self._quota else ():
            if end <= done:
                continue
            start = max(start, done)
            excerpt = _KEY_LINES.sub(lambda key: "[…]\n".encode() * key[0].count(b"\n"), block[start:end])
            if len(self._middle) + len(excerpt) > self._quota:
                break
            self._skipped_lines += _count_lines(block[done:start])
            self._middle += self._take_gap_mark() + excerpt
            done = end
        self._skipped_lines += _count_lines(block[done:])

    def _is_wanted(self, line: bytes) -> bool:
        """Whether to keep a failure. Past half of the quota, repeats are refused, or retries would hide a crash."""
        if len(self._middle) < self._quota // 2:
            return True
        if len(self._shape_counts) > _SHAPES_REMEMBERED:
            self._shape_counts.clear()
        shape = hash(line.translate(None, b"0123456789"))
        self._shape_counts[shape] += 1
        return self._shape_counts[shape] <= _REPEATS

    def _take_gap_mark(self) -> bytes:
        count, self._skipped_lines = self._skipped_lines, 0
        return f"[… {count:,} lines not stored …]\n".encode() if count > 0 else b""


def within_lines(text: str, most: int) -> str:
    """Clip a text to at most `most` lines, because the cost of condensing grows with the number of lines."""
    while (count := text.count("\n")) > most:
        data = text.encode()
        clip = Clip(min(len(data) * most // count, len(data) * 3 // 4))
        clip.write(data)
        text = clip.finish().decode(errors="ignore")
    return text


def _without_leading_key(text: bytes) -> bytes:
    key = _KEY_LINES.match(text)
    return text[key.end() :] if key else text


def _count_lines(block: bytes) -> int:
    """How many original lines a block stands for, including those behind the gap marks of an earlier clipping."""
    gaps = _GAP.findall(block.decode(errors="replace")) if b" lines not stored " in block else []
    return block.count(b"\n") + sum(int(gap.replace(",", "")) - 1 for gap in gaps)


def _failure_spans(block: bytes, is_wanted: Callable[[bytes], bool]) -> Iterator[tuple[int, int]]:
    """The start and end offsets of the whole lines around each failure, in order."""
    lowered = block.lower()
    lines = set()
    for hint in _HINTS:
        offset = lowered.find(hint)
        while offset >= 0 and (end := block.find(b"\n", offset + 1) + 1):
            lines.add((block.rfind(b"\n", 0, offset + 1) + 1, end))
            offset = lowered.find(hint, end - 1)
    for start, end in sorted(lines):
        if (
            end - start < _EXCERPT_BYTES
            and is_wanted(lowered[start:end])
            and is_failure(block[start : end - 1].decode(errors="replace"))
        ):
            first, last = start, end
            for _ in range(_LINES_BEFORE):
                earlier = block.rfind(b"\n", 0, max(first - 1, 0)) + 1
                first = earlier if start - earlier < _EXCERPT_BYTES else first
            for _ in range(_LINES_AFTER):
                last = block.find(b"\n", last, end + _EXCERPT_BYTES) + 1 or last
            yield first, last
