"""Turning one file's bytes into everything that the index stores about it. This runs in worker processes."""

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
    """Why parsing failed. It is set for the last try, which indexes the file without its grammar."""
    failed_once: bool = False
    may_defer: bool = False


def _document(path: str, text: str, parsed: Parsed, lines: Sequence[str]) -> Document:
    labels = [path, *(definition.name for definition in parsed.definitions)]
    stream = term_stream("".join(label.replace("\n", " ") + "\n" for label in labels) + text)
    positions = defaultdict(count(1).__next__, {LINE_BREAK: 0})
    packed = array("I", list(map(positions.__getitem__, stream))).tobytes()
    return Document(" ".join(positions), packed, *layout(parsed, lines))


def _may_hold_a_secret(path: str, data: bytes) -> bool:
    """A file with a secret cannot be deferred, because a secret found in one file must be masked in all the others."""
    # Latin-1 keeps every ASCII character as it is. UTF-16, which does not, is full of NULs.
    text = unix_newlines(data.decode("latin-1"))
    spans = secrets_in(text, text_kind_of(path), only_certain=True)
    return "\0" in text or any(is_distinctive(text[start:end]) for start, end in spans)


def analyse(repo: Repo, encodings: Sequence[str], secrets: Collection[str], job: Job) -> Analysis:
    from cadre.syntax.endpoints import endpoints
    from cadre.syntax.parse import parse

    data = blob_reader(repo)(job.blob) if job.data is None else job.data
    info = FileInfo(job.path, job.blob, hashlib.sha256(data).hexdigest(), len(data), problem=job.problem)
    if job.may_defer and not _may_hold_a_secret(job.path, data):
        return Analysis(info._replace(skip=Skip.PENDING))
    decoded = decode(data, encodings)
    if decoded is None:
        return Analysis(info._replace(skip=Skip.BINARY))
    unmasked = unix_newlines(decoded.text)
    language = language_of(job.path, unmasked)
    if looks_generated(unmasked, language):
        return Analysis(info._replace(skip=Skip.GENERATED))
    text_kind = text_kind_of(job.path)
    text = mask(unmasked, text_kind, secrets)
    spans = secrets_in(unmasked, text_kind, only_certain=True) if text != unmasked else ()
    parsed = Parsed(language) if job.problem else parse(job.path, text)
    lines = split_lines(text)
    document = _document(job.path, text, parsed, lines)
    info = info._replace(
        lines=len(lines),
        terms=len(document.stream) // 4,
        language=parsed.language,
        role=role_of(job.path, parsed),
        encoding=decoded.encoding,
        masks=masks_between(unmasked, text),
        secrets=" ".join(
            f"{start}:{end}" for start, end in sorted(set(spans)) if is_distinctive(unmasked[start:end])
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
