"""What a caller asks of navigation."""

from typing import Literal, NamedTuple

Action = Literal[
    "definition", "references", "implementations", "callers", "callees", "diagnostics", "impact", "rename"
]


class CodeRequest(NamedTuple):
    action: Action
    symbol: str
    path: str
    include_tests: bool
    max_results: int | None
    max_hops: int
    new_name: str
    dry_run: bool
    max_files: int
    strict: bool
