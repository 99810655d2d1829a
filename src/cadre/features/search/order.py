"""What puts one file before another in the results, whatever the query."""

from collections import Counter
from collections.abc import Collection

from cadre.base.model import FileInfo, Role
from cadre.store.view import View

_ROLE_ORDER = (Role.SOURCE, Role.CONFIG, Role.ADR, Role.TEST, Role.DOC, Role.EXAMPLE)


def is_noise(info: FileInfo) -> bool:
    """Vendored, generated and data files and changelogs repeat many names, and are seldom what is sought."""
    return bool(info.skip) or info.role not in _ROLE_ORDER


def role_rank(info: FileInfo) -> int:
    return len(_ROLE_ORDER) if is_noise(info) else _ROLE_ORDER.index(info.role)


def importer_counts(view: View, files: Collection[str]) -> Counter[str]:
    """Of several definitions with one name, that in the most imported file is likeliest to be meant."""
    return Counter(imported for _, imported in view.edges_to(files))
