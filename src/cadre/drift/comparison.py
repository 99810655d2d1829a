"""Comparing the files on disk with those in the index."""

from collections.abc import Mapping
from typing import NamedTuple

from cadre.base.model import Drift, FileInfo, Fingerprint, StaleFile


class Comparison(NamedTuple):
    drift: Drift
    differing: dict[str, Fingerprint | None]
    """The fingerprint on disk of each file that differs from the index, even of a file that the index skips."""


def compare(stored: Mapping[str, FileInfo], on_disk: Mapping[str, Fingerprint | None]) -> Comparison:
    """`on_disk` has a fingerprint for each file that may differ from the index, or None if the file is missing."""
    stale, untracked = [], []
    differing = {}
    for path, current in on_disk.items():
        info = stored.get(path)
        is_unchanged = info and current and current.sha256 and current.sha256 == info.sha256
        if is_unchanged or (info is None and current is None):
            continue
        differing[path] = current
        if info is None:
            untracked.append(path)
        elif not info.skip:
            stale.append(StaleFile(path, info.sha256, current.sha256 if current else None))
    captured = sum(not info.skip for info in stored.values())
    return Comparison(Drift(tuple(sorted(stale)), tuple(sorted(untracked)), captured), differing)
