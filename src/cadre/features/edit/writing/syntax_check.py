"""Where texts do not parse. Workers import this module, so it loads next to nothing."""

from collections.abc import Sequence

from cadre.base import workers


def _errors(file: tuple[str, str]) -> tuple[int, ...]:
    from cadre.syntax.errors import syntax_errors

    return syntax_errors(*file)


def broken_lines(files: Sequence[tuple[str, str]]) -> list[tuple[int, ...]]:
    """For each (path, text), in that order. A text that brings the grammar down counts as broken at line 1."""
    found = dict(workers.each(_errors, files))
    return [(1,) if isinstance(lines := found[file], workers.Crash) else lines for file in files]
