"""The `o200k_base` encoding, from the vocabulary that ships in the package.

The file holds ` BASE64:RANK` for each token, on the line that the CRC-32 of its base64 picks. So a token can be
looked up without first building a table of 200,000.
"""

import gzip
import threading
from binascii import a2b_base64, b2a_base64
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

if TYPE_CHECKING:
    import tiktoken

NO_TOKEN = 1 << 30
_FILE = Path(__file__).parent / "data" / "o200k_base.gz"
_loading = threading.Lock()


def split_pattern(upper: str, lower: str, letter: str, number: str, space: str) -> str:
    """Builds the pattern that cuts text into words. Each argument is the content of a character class."""
    lead, suffix = rf"[^\r\n{letter}{number}]?", "(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
    return (
        f"{lead}[{upper}]*[{lower}]+{suffix}|{lead}[{upper}]+[{lower}]*{suffix}|[{number}]{{1,3}}"
        rf"| ?[^{space}{letter}{number}]+[\r\n/]*|[{space}]*[\r\n]+|[{space}]+(?![^{space}])|[{space}]+"
    )


@cache
def _lines() -> list[bytes]:
    return gzip.decompress(_FILE.read_bytes()).split(b"\n")


def load_ahead() -> None:
    """Starts unpacking the vocabulary in a thread. gzip releases the GIL, so other work goes on meanwhile."""
    threading.Thread(target=_lines).start()


def rank(token: bytes) -> int:
    encoded, lines = b2a_base64(token, newline=False), _lines()
    after = lines[crc32(encoded) % len(lines)].partition(b" %b:" % encoded)[2]
    return int(after.partition(b" ")[0]) if after else NO_TOKEN


def ranks() -> dict[bytes, int]:
    table: dict[bytes, int] = {}
    for line in gzip.decompress(_FILE.read_bytes()).split(b"\n"):
        fields = line.replace(b":", b" ").split()
        table.update(zip(map(a2b_base64, fields[::2]), map(int, fields[1::2]), strict=True))
    return table


@cache
def _load() -> "tiktoken.Encoding":
    import tiktoken

    caseless = r"\p{Lm}\p{Lo}\p{M}"
    pattern = split_pattern(r"\p{Lu}\p{Lt}" + caseless, r"\p{Ll}" + caseless, r"\p{L}", r"\p{N}", r"\s")
    return tiktoken.Encoding("o200k_base", pat_str=pattern, mergeable_ranks=ranks(), special_tokens={})


def encoding() -> "tiktoken.Encoding":
    with _loading:
        return _load()


def is_loaded() -> bool:
    return _load.cache_info().currsize > 0
