"""The criteria that rank one file above another in the results, whatever the query."""

from collections import Counter
from collections.abc import Collection

from cadre.base.model import FileInfo, Role
from cadre.store.view import View

_ROLE_ORDER = (Role.SOURCE, Role.CONFIG, Role.ADR, Role.TEST, Role.DOC, Role.EXAMPLE)


def is_low_value(info: FileInfo) -> bool:
    """True for vendored, generated and data files and changelogs, which repeat names that are sought elsewhere."""
    return bool(info.skip) or info.role not in _ROLE_ORDER


def role_rank(info: FileInfo) -> int:
    return len(_ROLE_ORDER) if is_low_value(info) else _ROLE_ORDER.index(info.role)


def importer_counts(view: View, files: Collection[str]) -> Counter[str]:
    """How many files import each of these. Among namesakes, the most imported definition is likeliest to be meant."""
    return Counter(imported for _, imported in view.edges_to(files))
