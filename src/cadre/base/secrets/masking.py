"""Finding and masking secrets.

Everything stored or shown passes through `mask`, so it must be fast. A pattern is tried only where a substring
search has found a keyword, and no pattern reads a character more than a bounded number of times.
"""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from cadre.base.secrets.file_kinds import TextKind
from cadre.base.secrets.keys import private_keys, vendor_keys
from cadre.base.secrets.named import secrets_by_name
from cadre.base.secrets.nearby import secrets_near_keywords
from cadre.base.secrets.places import secrets_by_position
from cadre.base.secrets.values import (
    MASK,
    SECRET_WORD,
    WORDS,
    Extent,
    has_open_quote,
    is_mixed,
    is_passphrase,
    is_placeholder,
    is_random,
    line_before,
)
from cadre.base.text.patterns import lazy_pattern

_SHORTEST_KNOWN = 8
_SHORTEST_PART = 10
# A whole line is a value, unless it has the form `NAME=value`, which may be commented out.
_ANY_VALUE = lazy_pattern(
    r"""(?:^(?![ \t]*(?:#+[\w.]+=|[\w.]+=(?!=*$)))|[=:])[ \t]*"""
    r"""["']?([^\s"',]{8,4096})["']?,?[ \t]*(?:[ \t]#.*)?$"""
    r"|password[ \t]+(\S{8,256})",
    re.MULTILINE,
)
# Words and numbers with signs between them, such as `en_US.UTF-8`, `Etc/GMT+3` or `-Xmx2048m`.
_ORDINARY_SETTING = lazy_pattern(
    r"(?=.*\d)(?=.*[-_./+=])(?>[-_./+=]*(?>[A-Z]+[a-z]*|[a-z]*)\d*[A-Za-z]?(?![^-_./+=])){1,12}"
)
# A value that is filled in from others, as `$HOST:443`, `%kernel.logs_dir%/app.log` and `(uid=%s)` are.
_TEMPLATE = lazy_pattern(r"^\[?\$[A-Z][A-Z\d]*_\w+\]?[:/]|%[a-z_]+\.[a-z_.]+%|=%s\)")
_ADDRESS = lazy_pattern(
    r"^[\w.-]+\.[a-z]{2,}(?::\d+)?$|^[\w.+-]+@[\w.-]+\.[a-z]{2,}$|^[.~]?/[a-z]|^[a-z]+(?:[_-][a-z]+)*[_-]?\d{1,2}$"
)
_NAME = lazy_pattern(rf"{WORDS.pattern}(?:\d{{1,4}}(?:{WORDS.pattern})?)?")
_COMMENT = lazy_pattern(r"#|//|/\*|<!--|--\s|^\s*\*")
_RUN = lazy_pattern(rf"[\w+/-]{{{_SHORTEST_PART},}}", re.ASCII)


def mask(text: str, context: TextKind = TextKind.MIXED, known: Collection[str] = ()) -> str:
    """Replace each secret with a visible mask. The number of lines stays the same.

    `known` holds values that are secret wherever they appear.
    """
    # Masking a long value can bring the next one within a rule's reach, so repeat until nothing changes.
    while (
        masked := replace(text, chain(secrets_in(text, context), _known_secrets_in(text, context, known)))
    ) != text:
        text = masked
    return text


def secrets_in(text: str, context: TextKind, only_certain: bool = False) -> Iterator[Extent]:
    """Where the secrets are. `only_certain` leaves out values that merely look secret, too little to mask elsewhere."""
    ascii_text = text.encode("ascii", "replace")  # One byte for each character, so offsets carry over.
    lower = ascii_text.lower()
    yield from chain(vendor_keys(text, ascii_text), private_keys(text), secrets_by_position(text, lower))
    if context is not TextKind.REPLY:
        yield from secrets_by_name(text, lower, context)
        if not only_certain:
            yield from secrets_near_keywords(text, lower, context)


def replace(text: str, extents: Iterable[Extent]) -> str:
    """Replace each extent with the mask. Extents that overlap get one mask."""
    parts: list[str] = []
    position = 0
    for start, end in sorted(extents):
        if start >= position:
            parts += text[position:start], MASK
        position = max(position, end)
    return "".join(parts) + text[position:]


def replace_known(text: str, known: Collection[str]) -> str:
    """Mask the known values and nothing else, in text that is not code."""
    return replace(text, _known_secrets_in(text, TextKind.MIXED, known))


def masks_between(plain: str, masked: str) -> str:
    """How each masked line differs from the plain one, as JSON that holds no secret. `with_masks` applies it."""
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
    if len(value) < _SHORTEST_KNOWN or is_placeholder(value):
        return False
    if is_random(value) or is_passphrase(value):
        return True
    return (
        is_mixed(value) and not _ADDRESS.search(value) and not (SECRET_WORD.search(value) and value.islower())
    )


def _is_an_ordinary_setting(value: str) -> bool:
    """Whether a value reads as a name, a number or an option, and so needs no mask unless its name suggests one."""
    if value.startswith("//"):  # This is the rest of a link in a comment.
        return not any(map(is_random, re.split(r"[/?&=#]", value)))
    return bool(
        re.fullmatch(r"[a-z\d_.:/-]+", value) or _ORDINARY_SETTING.fullmatch(value) or _TEMPLATE.search(value)
    )


def values_in_secret_file(text: str) -> set[str]:
    """The secret values in a file such as `.env`, where a value counts as secret whatever its name."""
    by_rule = {text[start:end] for start, end in secrets_in(text, TextKind.SETTINGS)}
    all_values = {match[1] or match[2] for match in _ANY_VALUE.finditer(text)}
    long_words = {value for value in by_rule if len(value) >= 12 and not SECRET_WORD.search(value)}
    unusual = {value for value in all_values if is_random(value) or not _is_an_ordinary_setting(value)}
    return long_words | set(filter(is_distinctive, by_rule | unusual))


def _known_secrets_in(text: str, context: TextKind, known: Collection[str]) -> Iterator[Extent]:
    """Where known values appear. In code, a value that reads like an identifier counts only in quotes and comments."""
    for value in filter(text.__contains__, known):
        could_be_name = value.isidentifier() and _NAME.fullmatch(value) and not is_random(value)
        template = r"(?<!\w){}(?!\w)" if could_be_name or WORDS.fullmatch(value) else "{}"
        for match in re.finditer(template.format(re.escape(value)), text):
            line = line_before(text, match.start())
            could_be_code = could_be_name and context in (
                TextKind.CODE,
                TextKind.TRANSLATIONS,
                TextKind.REPLY,
            )
            if not could_be_code or _COMMENT.search(line) or has_open_quote(line):
                yield match.span()


def mask_parts(text: str, known: Collection[str]) -> str:
    """Mask fragments of known keys, which a command such as `cut` or `grep -o` may have printed."""
    if not (keys := "\n".join(filter(is_random, known))):
        return text
    parts = {run for run in set(_RUN.findall(text)) if run in keys and not WORDS.fullmatch(run)}
    return _RUN.sub(lambda run: MASK if run[0] in parts else run[0], text) if parts else text
