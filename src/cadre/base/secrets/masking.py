"""Finding and masking secrets.

Everything stored or shown passes through `mask`. So patterns are tried only where a plain substring search
points, and none reads a character more than a bounded number of times.
"""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from cadre.base.secrets.files import Context
from cadre.base.secrets.keys import private_keys, vendor_keys
from cadre.base.secrets.named import named
from cadre.base.secrets.nearby import nearby
from cadre.base.secrets.places import placed
from cadre.base.secrets.values import (
    MASK,
    SECRET_WORD,
    WORDS,
    Extent,
    is_mixed,
    is_passphrase,
    is_random,
    is_stand_in,
)

_SHORTEST_KNOWN = 8
_SHORTEST_PART = 10
_ANY_VALUE = re.compile(
    r"""(?:^|[=:])[ \t]*["']?([^\s"',]{8,4096})["']?,?[ \t]*(?:[ \t]#.*)?$|password[ \t]+(\S{8,256})""",
    re.MULTILINE,
)
_ADDRESS = re.compile(
    r"^[\w.-]+\.[a-z]{2,}(?::\d+)?$|^[\w.+-]+@[\w.-]+\.[a-z]{2,}$|^[.~]?/[a-z]|^[a-z]+(?:[_-][a-z]+)*[_-]?\d{1,2}$"
)
_NAME = re.compile(rf"{WORDS.pattern}(?:\d{{1,4}}(?:{WORDS.pattern})?)?")
_COMMENT = re.compile(r"#|//|/\*|<!--|--\s|^\s*\*")
_RUN = re.compile(rf"[\w+/-]{{{_SHORTEST_PART},}}", re.ASCII)


def mask(text: str, context: Context = Context.MIXED, known: Collection[str] = ()) -> str:
    """Replace each secret with a visible mask. The number of lines stays the same.

    `known` holds values that are secret wherever they stand.
    """
    # A mask can bring a neighbour within a rule's reach, so go on until a second call would find nothing.
    while (masked := replace(text, chain(secrets_in(text, context), repeats(text, context, known)))) != text:
        text = masked
    return text


def secrets_in(text: str, context: Context, only_certain: bool = False) -> Iterator[Extent]:
    """`only_certain` leaves out what is judged by its looks alone, which is too little to mask it elsewhere."""
    plain = text.encode("ascii", "replace")  # One byte for each character, so offsets carry over.
    lower = plain.lower()
    unmistakable = chain(vendor_keys(text, plain), private_keys(text), placed(text, lower))
    if context is Context.REPLY:
        return unmistakable
    return chain(
        unmistakable, named(text, lower, context), () if only_certain else nearby(text, lower, context)
    )


def replace(text: str, extents: Iterable[Extent]) -> str:
    parts: list[str] = []
    done = 0
    for start, end in sorted(extents):
        if start >= done:
            parts += text[done:start], MASK
        done = max(done, end)
    return "".join(parts) + text[done:]


def replace_known(text: str, known: Collection[str]) -> str:
    """Mask the known values and nothing else, in text that is not code."""
    return replace(text, repeats(text, Context.MIXED, known))


def masks_between(plain: str, masked: str) -> str:
    """How each masked line differs from the plain one. It holds no secret, and `with_masks` applies it."""
    changes = []
    lines = zip(plain.split("\n"), masked.split("\n"), strict=True) if plain != masked else ()
    for number, (before, after) in enumerate(lines):
        if before != after:
            start, end = after.index(MASK), after.rindex(MASK) + len(MASK)
            changes.append((number, start, after[start:end], len(after) - end))
    return json.dumps(changes) if changes else ""


def with_masks(plain: str, masks: str) -> str:
    if not masks:
        return plain
    lines = plain.split("\n")
    for number, start, middle, tail in json.loads(masks):
        line = lines[number]
        lines[number] = line[:start] + middle + line[len(line) - tail :]
    return "\n".join(lines)


def is_distinctive(value: str) -> bool:
    """Whether a secret is unlike any word, so that meeting it elsewhere is no coincidence."""
    if len(value) < _SHORTEST_KNOWN or is_stand_in(value):
        return False
    if is_random(value) or is_passphrase(value):
        return True
    return (
        is_mixed(value) and not _ADDRESS.search(value) and not (SECRET_WORD.search(value) and value.islower())
    )


def withheld_values(text: str) -> set[str]:
    """The secrets in a file that exists to hold them, where a value needs no telling name."""
    by_rule = {text[start:end] for start, end in secrets_in(text, Context.SETTINGS)}
    others = {found[1] or found[2] for found in _ANY_VALUE.finditer(text)}
    long_words = {value for value in by_rule if len(value) >= 12 and not SECRET_WORD.search(value)}
    unusual = {value for value in others if is_random(value) or not re.fullmatch(r"[a-z\d_.:/-]+", value)}
    return long_words | set(filter(is_distinctive, by_rule | unusual))


def repeats(text: str, context: Context, known: Collection[str]) -> Iterator[Extent]:
    """Where known values stand. In code, one that reads like an identifier counts only in quotes and comments."""
    for value in filter(text.__contains__, known):
        could_be_name = value.isidentifier() and _NAME.fullmatch(value) and not is_random(value)
        edge = r"(?<!\w){}(?!\w)" if could_be_name or WORDS.fullmatch(value) else "{}"
        for found in re.finditer(edge.format(re.escape(value)), text):
            line = text[max(found.start() - 400, 0) : found.start()].rpartition("\n")[2]
            is_code = could_be_name and context in (Context.CODE, Context.WORDING, Context.REPLY)
            if not is_code or _COMMENT.search(line) or any(line.count(quote) % 2 for quote in "\"'`"):
                yield found.span()


def mask_parts(text: str, known: Collection[str]) -> str:
    """For a command's output, where `cut` or `grep -o` may have printed only a part of a known key."""
    keys = "\n".join(filter(is_random, known))
    parts = {
        run for run in set(_RUN.findall(text) if keys else ()) if run in keys and not WORDS.fullmatch(run)
    }
    return _RUN.sub(lambda run: MASK if run[0] in parts else run[0], text) if parts else text
