"""How far the files on disk have moved from the captured ones."""

from collections.abc import Mapping
from typing import NamedTuple

from cadre.base.model import Drift, FileInfo, Fingerprint, StaleFile


class Comparison(NamedTuple):
    drift: Drift
    differing: dict[str, Fingerprint | None]
    """What is on disk for each file that the index has wrong, captured or skipped."""


def compare(stored: Mapping[str, FileInfo], on_disk: Mapping[str, Fingerprint | None]) -> Comparison:
    """`on_disk` has the files that may differ; None stands for one that is not there."""
    stale, untracked = [], []
    differing = {}
    for path, found in on_disk.items():
        info = stored.get(path)
        if (info is None and found is None) or (
            info and found and found.sha256 and found.sha256 == info.sha256
        ):
            continue
        differing[path] = found
        if info is None:
            untracked.append(path)
        elif not info.skip:
            stale.append(StaleFile(path, info.sha256, found.sha256 if found else None))
    captured = sum(not info.skip for info in stored.values())
    return Comparison(Drift(tuple(sorted(stale)), tuple(sorted(untracked)), captured), differing)
