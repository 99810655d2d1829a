"""Finding the lines with syntax errors. Worker processes import this module, so it loads next to nothing."""

from collections.abc import Sequence

from cadre.base import workers


def _errors(file: tuple[str, str]) -> tuple[int, ...]:
    from cadre.syntax.errors import syntax_errors

    return syntax_errors(*file)


def syntax_error_lines(files: Sequence[tuple[str, str]]) -> list[tuple[int, ...]]:
    """The lines with syntax errors in each (path, text). A text that crashes the parser is broken at line 1."""
    results = dict(workers.map_unordered(_errors, files))
    return [(1,) if isinstance(lines := results[file], workers.Crash) else lines for file in files]
