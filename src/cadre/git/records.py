"""Lists of commits, as git takes them on stdin and as it prints them."""

from collections.abc import Iterable, Iterator

from cadre.base.text import paths


def as_input(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()


def commit_records(listing: bytes) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yields each commit's header and files, from the output of `-z --name-only` with a format starting in `%x00`."""
    for record in (b"\0" + listing).removesuffix(b"\0").split(b"\0\0")[1:]:
        header, _, names = record.partition(b"\0")
        changed = filter(None, names.removeprefix(b"\n").split(b"\0"))
        yield header.decode(errors="replace"), tuple(map(paths.from_bytes, changed))
