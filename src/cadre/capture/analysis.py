"""From one file's bytes to all that the index stores of it. This runs in worker processes."""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

from cadre.base.model import Analysis, Document, FileInfo, Parsed, Skip
from cadre.base.secrets.file_kinds import text_kind_of
from cadre.base.secrets.masking import is_distinctive, mask, masks_between, secrets_in
from cadre.base.text.decoding import decode, split_lines, unix_newlines
from cadre.base.text.terms import LINE_BREAK, term_stream
from cadre.capture.passages import layout
from cadre.git.objects import blob_reader
from cadre.git.repo import Repo
from cadre.syntax.languages import language_of
from cadre.syntax.roles import looks_generated, role_of


class Job(NamedTuple):
    path: str
    blob: str
    data: bytes | None = None
    """The content of an uncommitted file; a committed one is read by its blob id."""
    problem: str = ""
    """Set on the last try, which does without the grammar."""
    failed_once: bool = False
    may_wait: bool = False


def _document(path: str, text: str, parsed: Parsed, lines: Sequence[str]) -> Document:
    labels = [path, *(definition.name for definition in parsed.definitions)]
    stream = term_stream("".join(label.replace("\n", " ") + "\n" for label in labels) + text)
    positions = defaultdict(count(1).__next__, {LINE_BREAK: 0})
    packed = array("I", list(map(positions.__getitem__, stream))).tobytes()
    return Document(" ".join(positions), packed, *layout(parsed, lines))


def _may_hold_a_secret(path: str, data: bytes) -> bool:
    """A secret that is known from one file is masked in all, so such a file cannot wait."""
    # Latin-1 keeps every ASCII character as it is. UTF-16, which does not, is full of NULs.
    text = unix_newlines(data.decode("latin-1"))
    found = secrets_in(text, text_kind_of(path), only_certain=True)
    return "\0" in text or any(is_distinctive(text[start:end]) for start, end in found)


def analyse(repo: Repo, encodings: Sequence[str], known: Collection[str], job: Job) -> Analysis:
    from cadre.syntax.endpoints import endpoints
    from cadre.syntax.parse import parse

    data = blob_reader(repo)(job.blob) if job.data is None else job.data
    info = FileInfo(job.path, job.blob, hashlib.sha256(data).hexdigest(), len(data), problem=job.problem)
    if job.may_wait and not _may_hold_a_secret(job.path, data):
        return Analysis(info._replace(skip=Skip.PENDING))
    decoded = decode(data, encodings)
    if decoded is None:
        return Analysis(info._replace(skip=Skip.BINARY))
    plain = unix_newlines(decoded.text)
    language = language_of(job.path, plain)
    if looks_generated(plain, language):
        return Analysis(info._replace(skip=Skip.GENERATED))
    context = text_kind_of(job.path)
    text = mask(plain, context, known)
    own = secrets_in(plain, context, only_certain=True) if text != plain else ()
    parsed = Parsed(language) if job.problem else parse(job.path, text)
    lines = split_lines(text)
    document = _document(job.path, text, parsed, lines)
    info = info._replace(
        lines=len(lines),
        terms=len(document.stream) // 4,
        language=parsed.language,
        role=role_of(job.path, parsed),
        encoding=decoded.encoding,
        masks=masks_between(plain, text),
        secrets=" ".join(
            f"{start}:{end}" for start, end in sorted(set(own)) if is_distinctive(plain[start:end])
        ),
    )
    return Analysis(
        info,
        parsed.definitions,
        parsed.imports,
        document,
        endpoints(job.path, parsed.language, text, parsed.comments),
        parsed.names,
    )
