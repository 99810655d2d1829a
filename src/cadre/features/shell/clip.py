"""Holding output of any length in a fixed amount of memory: its head, its failures and its tail."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

# Cheap to find in a gigabyte; FAILURE then decides.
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
FAILURE = re.compile(
    r"""(?x) ^E\ \ | ^\s*not\ ok\b | \bERR! | \w(?:Error|Exception)(?::|$) | Segmentation\ fault
      | (?<![\w/.-]) (?i: errors? | fail(?:s|ed|ures?)? | fatal | panic(?:ked)? | exception | traceback )
        (?![\w/-]|\.\w)"""
)
_HARMLESS = re.compile(
    r"(?i)^\W*(?:ok|pass(?:ed)?)\b|^\[warn(?:ing)?\]|^\s*[✓✔√]|\bPASSED\b(?: +\[ *\d+%\])?$|\.\.\. ok$"
)
_NONE = re.compile(r"(?i)\b(?:0|no) (?:errors?|fail\w*)\b|\b(?:errors?|fail\w*)[:=]? ?0\b")
_GAP = re.compile(r"^\[… (\d{1,3}(?:,\d{3}){0,4}) lines not stored …\]$", re.MULTILINE)
_CUT_LINE = " [… line cut …] ".encode()
# Half a key is too little for a mask to recognise, so none may stand next to a cut.
_KEY_LINES = re.compile(rb"(?:[\w+/=]{40,}\r?\n)+(?:[\w+/=]+\r?\n)?")
_WORD = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+/=_-"
_BLOCK_BYTES = 1 << 20
_REPEATS, _SORTS_REMEMBERED = 3, 50_000
_LINES_BEFORE, _LINES_AFTER, _EXCERPT_BYTES = 3, 8, 4000


def is_failure(line: str) -> bool:
    """Whether a line of unknown output reports a failure. A passing test with "error" in its name does not."""
    line = line[:500]
    return bool(FAILURE.search(line) and not _HARMLESS.search(line) and FAILURE.search(_NONE.sub("", line)))


def has_gaps(text: str) -> bool:
    return bool(_GAP.search(text))


def numbered(text: str) -> Iterator[tuple[int, str]]:
    """Each line of clipped text, with the number that it had in the whole output."""
    number = 1
    for line in text.removesuffix("\n").split("\n") if text else ():
        yield number, line
        gap = line.startswith("[…") and _GAP.match(line)
        number += int(gap[1].replace(",", "")) if gap else 1


class Clip:
    """Collects output. Past `limit` bytes it drops the middle, except for lines around failures."""

    def __init__(self, limit: int) -> None:
        self.size = 0
        self._limit = limit
        self._part = limit * 3 // 10  # For each of head, failures and tail; the rest is for the marks.
        self._head: bytes | None = None
        self._middle = bytearray()
        self._tail = bytearray()
        self._skipped = 0
        self._sorts: Counter[int] = Counter()

    @property
    def is_clipped(self) -> bool:
        return self.size > self._limit

    def write(self, chunk: bytes) -> None:
        self.size += len(chunk)
        self._tail += chunk
        if self.is_clipped and len(self._tail) > self._part + _BLOCK_BYTES:
            self._evict()

    def recent(self) -> bytes:
        """The last few whole lines."""
        recent = bytes(self._tail[-8000:])
        return recent if len(recent) == self.size else _without_key(recent.partition(b"\n")[2])

    def finish(self) -> bytes:
        if not self.is_clipped:
            return bytes(self._tail)
        self._evict()
        tail = _without_key(bytes(self._tail))
        self._skipped += self._tail.count(b"\n") - tail.count(b"\n")
        return (self._head or b"") + self._middle + self._gap() + tail

    def _evict(self) -> None:
        if self._head is None:
            end = self._tail.rfind(b"\n", 0, self._part) + 1
            self._head = bytes(self._tail[:end] or self._tail[: self._part].rstrip(_WORD) + _CUT_LINE + b"\n")
            del self._tail[: end or self._part]
            self._skipped -= 0 if end else 1  # The rest of that line is not another line.
        start = max(0, len(self._tail) - self._part)
        end = self._tail.find(b"\n", start, -1) + 1
        self._scan(bytes(self._tail[: end or start]))
        self._tail = self._tail[end:] if end else bytearray(_CUT_LINE) + self._tail[start:].lstrip(_WORD)

    def _scan(self, block: bytes) -> None:
        done = 0
        for start, end in _failures(block, self._is_wanted) if len(self._middle) < self._part else ():
            if end <= done:
                continue
            start = max(start, done)
            excerpt = _KEY_LINES.sub(lambda key: b"[\xe2\x80\xa6]\n" * key[0].count(b"\n"), block[start:end])
            if len(self._middle) + len(excerpt) > self._part:
                break
            self._skipped += _count_lines(block[done:start])
            self._middle += self._gap() + excerpt
            done = end
        self._skipped += _count_lines(block[done:])

    def _is_wanted(self, line: bytes) -> bool:
        """The second half of the room is for failures of a new sort: a million retries must not hide one crash."""
        if len(self._middle) < self._part // 2:
            return True
        if len(self._sorts) > _SORTS_REMEMBERED:
            self._sorts.clear()
        sort = hash(line.translate(None, b"0123456789"))
        self._sorts[sort] += 1
        return self._sorts[sort] <= _REPEATS

    def _gap(self) -> bytes:
        count, self._skipped = self._skipped, 0
        return f"[… {count:,} lines not stored …]\n".encode() if count > 0 else b""


def within_lines(text: str, most: int) -> str:
    """Text of very short lines, clipped further: working on it costs by the line."""
    while (count := text.count("\n")) > most:
        data = text.encode()
        clip = Clip(min(len(data) * most // count, len(data) * 3 // 4))
        clip.write(data)
        text = clip.finish().decode(errors="ignore")
    return text


def _without_key(text: bytes) -> bytes:
    key = _KEY_LINES.match(text)
    return text[key.end() :] if key else text


def _count_lines(block: bytes) -> int:
    """The lines that a block stands for: it may have been clipped before."""
    gaps = _GAP.findall(block.decode(errors="replace")) if b" lines not stored " in block else []
    return block.count(b"\n") + sum(int(gap.replace(",", "")) - 1 for gap in gaps)


def _failures(block: bytes, is_wanted: Callable[[bytes], bool]) -> Iterator[tuple[int, int]]:
    """The span of whole lines around each failure, in order."""
    lowered = block.lower()
    lines = set()
    for hint in _HINTS:
        found = lowered.find(hint)
        while found >= 0 and (end := block.find(b"\n", found + 1) + 1):
            lines.add((block.rfind(b"\n", 0, found + 1) + 1, end))
            found = lowered.find(hint, end - 1)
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
