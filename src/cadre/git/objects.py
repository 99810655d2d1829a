"""Committed trees and blobs."""

from collections.abc import Callable, Collection
from typing import NamedTuple
from weakref import WeakKeyDictionary, finalize

from cadre.base.model import Skip
from cadre.base.text import paths
from cadre.git.repo import GitError, Repo

SYMLINK_MODE = "120000"
SUBMODULE_MODE = "160000"
SKIP_BY_MODE = {SYMLINK_MODE: Skip.SYMLINK, SUBMODULE_MODE: Skip.SUBMODULE}


class TreeEntry(NamedTuple):
    mode: str
    blob: str


def tree(repo: Repo, commit: str, prefix: str = "") -> dict[str, TreeEntry]:
    """Returns every file of a commit by path. A submodule that is checked out is replaced by its files."""
    entries: dict[str, TreeEntry] = {}
    for record in repo.run("ls-tree", "-r", "-z", "--full-tree", commit).split(b"\0")[:-1]:
        details, _, name = record.partition(b"\t")
        mode, _, blob = details.decode().split()
        path = prefix + paths.from_bytes(name)
        submodule = repo.submodules.get(path) if mode == SUBMODULE_MODE else None
        if submodule and (submodule_commit := submodule.find_commit(blob) or submodule.head()):
            entries |= tree(repo, submodule_commit, f"{path}/")
        else:
            entries[path] = TreeEntry(mode, blob)
    return entries


def blob_sizes(repo: Repo, commit: str, blobs: Collection[str]) -> dict[str, int]:
    """Returns the sizes of these blobs of a commit. Blobs that a partial clone lacks are left out."""

    def sizes_of(wanted: Collection[str]) -> dict[str, int]:
        listing = repo.run("cat-file", "--batch-check", "--buffer", stdin="\n".join(wanted).encode())
        rows = (line.split() for line in listing.decode().splitlines())
        return {row[0]: int(row[2]) for row in rows if row[1] == "blob"}

    try:
        return sizes_of(blobs)
    except GitError:
        # In a partial clone, git dies at the first blob that it may not download.
        listing = repo.run(
            "rev-list", "--objects", "--no-object-names", "--missing=print", "--no-walk", commit
        )
        return sizes_of(set(blobs) & set(listing.decode().split()))


def read_blob(repo: Repo, name: str) -> bytes:
    """Reads one blob, by id or as `commit:path`. Unlike `blob_reader`, this does not import pygit2."""
    return repo.run("cat-file", "blob", name)


_readers: WeakKeyDictionary[Repo, Callable[[str], bytes]] = WeakKeyDictionary()


def blob_reader(repo: Repo) -> Callable[[str], bytes]:
    """Returns a fast function for reading many blobs by id. It stays open for as long as `repo` is in use."""
    if (reader := _readers.get(repo)) is None:
        reader = _readers[repo] = _library_reader(repo) or _batch_reader(repo)
    return reader


def _library_reader(repo: Repo) -> Callable[[str], bytes] | None:
    import pygit2

    try:
        odb = pygit2.Repository(str(repo.git_dir)).odb
    except (pygit2.GitError, ValueError):
        # libgit2 cannot open SHA-256, reftable or partial clones.
        return None
    for submodule in repo.submodules.values():
        odb.add_disk_alternate(str(submodule.common_dir / "objects"))
    # Each blob is read once, so mapped pack pages would only swell the process.
    pygit2.settings.mwindow_size = 1 << 20
    pygit2.settings.mwindow_mapped_limit = 16 << 20
    return lambda blob: odb.read(blob)[1]


def _batch_reader(repo: Repo) -> Callable[[str], bytes]:
    process = repo.start("cat-file", "--batch")
    finalize(repo, process.communicate)

    def read(blob: str) -> bytes:
        assert process.stdin
        assert process.stdout
        process.stdin.write(f"{blob}\n".encode())
        process.stdin.flush()
        header = process.stdout.readline().split()
        if len(header) != 3:
            raise GitError(f"git cannot read the blob {blob}. Check the repository with `git fsck`.")
        return process.stdout.read(int(header[2]) + 1)[:-1]

    return read
