"""A briefing that starts from a marker named in the task, such as TODO or `console.log`: the lines that hold it."""

import re
from collections.abc import Sequence

from cadre.base.model import Role
from cadre.base.text.calls import advice
from cadre.base.text.quoting import counted
from cadre.base.text.terms import STOP_TERMS, terms
from cadre.features.briefing.starts.leads import Leads
from cadre.route.ranking import Ranking
from cadre.route.task import read_task

# Most markers need capitals or a following word to match, since "a todo list" and "the debugger" are ordinary words.
_MARKER = re.compile(
    r"""(?<![\w.])(?:
        (TODO|FIXME|XXX|HACK|WIP|NOCOMMIT)(?:'?s)?
      | (?i:(fixme)s?|(todo)(?=s?\ (?:comment|marker|note)))
      | (console\.(?:log|debug|warn|error|trace)|System\.(?:out|err)\.println|fmt\.Print(?:ln|f)|pdb\.set_trace
         |binding\.pry|var_dump|printStackTrace|noqa|type:\ ignore|@?ts-(?:ignore|expect-error|nocheck)
         |eslint-disable|nolint|dbg!|todo!|unimplemented!)s?
      | (debugger|print|breakpoint)(?=(?:\(\))?`?\ (?:statement|call))
    )(?![\w-])""",
    re.VERBOSE,
)
_MARKER_TASK_TERMS = frozenset(
    terms(
        """
        find list show remove delete clean cleanup fix resolve address review audit count left leftover remaining stray
        open comment marker note statement call code codebase repo repository project file everywhere place debug
        """
    )
)
_MAX_FILES = 12
_MAX_LINES_PER_FILE = 4


def markers_in(task: str) -> list[str]:
    """Return the markers in the task's first line. Further down, `console.log` is part of a bug report's example."""
    groups = _MARKER.findall(read_task(task).title)
    names = (tag or code or call or (fixme or todo).upper() for tag, fixme, todo, code, call in groups)
    return list(dict.fromkeys(names))


def asks_for_more(task: str) -> bool:
    """Whether the task has a subject besides its markers."""
    return bool(set(terms(_MARKER.sub(" ", task))) - STOP_TERMS - _MARKER_TASK_TERMS)


def add_markers(leads: Leads, markers: Sequence[str], ranking: Ranking | None) -> None:
    ranks = {file.path: position for position, file in enumerate(ranking.files if ranking else ())}
    limit = leads.limit(_MAX_FILES // 2 if ranking else _MAX_FILES)
    for marker in markers:
        word = re.compile(rf"(?<!\w){re.escape(marker)}(?!\w)")
        files = []
        for path in sorted(leads.workspace.graph.modules.holders(marker)):
            lines = leads.workspace.source(path).lines
            if numbers := [number for number, line in enumerate(lines, 1) if word.search(line)]:
                is_not_source = leads.view.files[path].role != Role.SOURCE
                sort_key = (ranks.get(path, len(ranks)), is_not_source, -len(numbers))
                files.append((sort_key, path, numbers))
        more = advice(f"; here are {limit}, and smart_search mode=needle lists all") if files[limit:] else ""
        leads.note(f"{marker} is in {counted(len(files), 'file') if files else 'no file'}{more}.")
        for _, path, numbers in sorted(files)[:limit]:
            leads.add(path, f"{marker} on {'lines' if len(numbers) > 1 else 'line'}", *map(str, numbers))
            for number in numbers[: leads.limit(_MAX_LINES_PER_FILE)]:
                leads.show(path, (max(number - leads.limit(1), 1), number + leads.limit(2)))
