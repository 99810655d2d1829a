"""The packages of a repository that holds several. A name or a short path in one seldom means something of another."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from posixpath import dirname, join

from cadre.features.review.change import Change

MANIFESTS = ("go.mod", "package.json", "Cargo.toml", "pyproject.toml", "composer.json", "manifest.json")


def folders_above(path: str) -> Iterator[str]:
    """The folders that hold a path, the innermost first. The root is the empty string."""
    return ("" if str(folder) == "." else str(folder) for folder in PurePosixPath(path).parents)


def manifests_above(change: Change, path: str, *names: str) -> Iterator[str]:
    """The paths of the manifests with these names in the folders above a file, the closest first."""
    candidates = (join(folder, name) for folder in folders_above(path) for name in names)
    return filter(change.view.files.__contains__, candidates)


def nearest_manifest(change: Change, path: str, *names: str) -> str:
    return next(manifests_above(change, path, *names), "")


def package_of(change: Change, path: str) -> str:
    """The nearest folder above a file that has a manifest."""
    return dirname(nearest_manifest(change, path, *MANIFESTS))


def are_in_separate_packages(change: Change, path: str, other: str) -> bool:
    """Whether each of two files is in a package that does not hold the other file."""
    holds_the_other = package_of(change, path) in folders_above(other)
    return not (holds_the_other or package_of(change, other) in folders_above(path))


def lists_as_published(manifest: str, crate: str) -> bool:
    """Whether the text of a `Cargo.toml` takes a crate from a registry or from git. `-` and `_` count as equal."""
    name = "[_-]".join(map(re.escape, re.split("[_-]", crate)))
    return bool(re.search(rf'(?m)^{name} = ("|\{{(?!.*\b(path|workspace) =))', manifest))


def takes_a_published_crate(change: Change, user: str, definer: str) -> bool:
    """Whether a file of Rust gets the crate of another file from a registry or from git, and not from this checkout."""
    crate = change.text(nearest_manifest(change, definer, "Cargo.toml"))
    if not (user.endswith(".rs") and (name := re.search(r'(?m)^name = "(.*)"', crate))):
        return False
    manifests = [change.text(path) for path in manifests_above(change, user, "Cargo.toml")]
    is_published = any(lists_as_published(text, name[1]) for text in manifests)
    return is_published and not any("[patch" in text for text in manifests)
