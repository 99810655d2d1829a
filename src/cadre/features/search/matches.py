"""Finding every matching line in the files that git sees, and ranking those files and their lines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice

from cadre.base.model import Definition, FileInfo, Kind, Skip
from cadre.base.text.quoting import counted
from cadre.features.search.file_order import importer_counts, is_low_value, role_rank
from cadre.features.search.listing import FileHits, Line, line_with_scope
from cadre.features.search.matchers import Hit, Matcher, Tally
from cadre.features.search.request import Search
from cadre.features.search.texts import LARGEST_KEPT, Texts
from cadre.graph import symbols
from cadre.syntax.nesting import Nesting
from cadre.workspace.workspace import Workspace

_PROSE_KINDS = (Kind.HEADING, Kind.KEY, Kind.TEST)
_VALUE_KINDS = (Kind.VARIABLE, Kind.FIELD, Kind.IMPL)
_DECLARATION = re.compile(
    r"(?:(?:export|pub|async|def|class|function|func|fn|struct|interface|type|enum|const) )+(\w+)\W?"
)
_COMMENT = re.compile(r"#[ :]|//|/?\*[ *]|\"\"\"|.*(:`|``)")
_NO_DEFINITION = 9
_WHY_UNSEARCHED: dict[str, str] = {
    Skip.EXCLUDED: "withheld by the user's settings",
    Skip.SUBMODULE: "for a submodule that is not checked out",
}


class Matches:
    """The result of running one matcher over the files in a search's scope."""

    def __init__(self, workspace: Workspace, search: Search, matcher: Matcher) -> None:
        self._workspace, self._search, self._matcher = workspace, search, matcher
        self._view = view = workspace.view
        self._texts = Texts(workspace)
        # The committed files are searched while `git status` runs. The files it reports are then searched again.
        committed = view.committed.files
        tallies = self._tallies(search.files_in_scope(committed.values()))
        if view.files is not committed:
            drafts = [info for path, info in view.files.items() if info is not committed.get(path)]
            for path in [*(info.path for info in drafts), *(committed.keys() - view.files.keys())]:
                tallies.pop(path, None)
                self._texts.unsearched.pop(path, None)
            tallies |= self._tallies(search.files_in_scope(drafts))
        self.by_path = tallies
        self._filter_by_kind([path for path in tallies if not search.accepts_whole_file(view.files[path])])

    def _tallies(self, files: Sequence[FileInfo]) -> dict[str, Tally]:
        tallies: dict[str, Tally] = {}
        for path, tally in self._matcher.tallies(self._texts.of(files, self._matcher.may_match)):
            tallies[path] = tallies.get(path, Tally()).plus(tally)
        return tallies

    def _filter_by_kind(self, paths: Sequence[str]) -> None:
        """Counts only those lines of these files that lie in a definition of a requested kind."""
        lines = self._matching_lines(paths) if self._search.kinds & set(Kind) else {}
        for path in paths:
            if lines.get(path):
                self.by_path[path] = self.by_path[path]._replace(lines=len(lines[path]))
            else:
                del self.by_path[path]

    @property
    def total(self) -> int:
        return sum(tally.lines for tally in self.by_path.values())

    def _hits(self, paths: Sequence[str]) -> Iterator[tuple[str, Hit]]:
        files = map(self._view.files.__getitem__, paths)
        return self._matcher.hits(self._texts.of(files, self._matcher.may_match))

    def _matching_lines(self, paths: Sequence[str]) -> dict[str, list[Line]]:
        files = self._view.files
        hits: dict[str, dict[int, Hit]] = {path: {} for path in paths}
        huge = [path for path in paths if files[path].size > LARGEST_KEPT and files[path].skip]
        # Of a huge file, no more lines are kept than the budget could show.
        first_hits = (islice(self._hits([path]), self._workspace.budget) for path in huge)
        for path, hit in chain(self._hits([path for path in paths if path not in huge]), *first_hits):
            hits[path].setdefault(hit.line, hit)
        lines_by_path = {}
        for path, by_line in hits.items():
            nesting = Nesting(self._view.definitions(path))
            lines_by_path[path] = [
                line_with_scope(nesting.innermost(line), *hit)
                for line, hit in by_line.items()
                if self._search.accepts(files[path], nesting.innermost(line))
            ]
        return lines_by_path

    def unsearched_note(self) -> str:
        """A sentence on what was not searched, apart from binary and secret files. Empty if everything was."""
        reasons, masked = Counter(self._texts.unsearched.values()), 0
        for info in self._search.files_in_scope(self._view.files.values()):
            if info.skip in _WHY_UNSEARCHED:
                reasons[_WHY_UNSEARCHED[info.skip]] += 1
            masked += bool(info.masks)
        listed = [f"{counted(number, 'file')} {reason}" for reason, number in reasons.items()]
        if masked:
            listed.append(f"the masked values in {counted(masked, 'file')}")
        return f" Not searched: {', '.join(listed)}." if listed else ""

    @cached_property
    def _queried_name(self) -> str:
        declared = _DECLARATION.fullmatch(self._search.query)
        return declared[1] if declared else self._search.query.strip().removesuffix("(")

    @cached_property
    def _definitions(self) -> dict[str, list[tuple[int, Definition]]]:
        """By path, the definitions that the query names, each with a rank. A lower rank is likelier to be meant."""
        name = self._queried_name
        spellings = (name, name.lower(), name.upper(), name[:1].upper() + name[1:], name.title())
        by_path: dict[str, list[tuple[int, Definition]]] = {}
        for spelling in dict.fromkeys(spellings) if self.by_path else ():
            for path, definition in symbols.everywhere(self._view, spelling):
                rank = (2 if definition.kind in _VALUE_KINDS else 0) + (spelling != name)
                by_path.setdefault(path, []).append(
                    (4 if definition.kind in _PROSE_KINDS else rank, definition)
                )
        return by_path

    def _definition_rank(self, path: str) -> int:
        return min((rank for rank, _ in self._definitions.get(path, ())), default=_NO_DEFINITION)

    def _is_in_file_name(self, path: str) -> bool:
        return self._queried_name.lower() in path.rpartition("/")[2].lower()

    def _is_debug_suspect(self, path: str) -> bool:
        return self._search.intent == "debug" and self._view.is_draft(path)

    def ranked(self) -> list[str]:
        importers = importer_counts(self._view, self._definitions.keys())

        def order(path: str) -> tuple[object, ...]:
            info, tally, rank = self._view.files[path], self.by_path[path], self._definition_rank(path)
            depths = (definition.parent.count(".") for _, definition in self._definitions.get(path, ()))
            return (
                not self._search.fits_intent(info),
                is_low_value(info),
                not tally.exact,
                # Outside the source, a variable or a heading of that name counts for less than a use in the source.
                rank if rank < 2 or not role_rank(info) else _NO_DEFINITION,
                not tally.whole,
                not self._is_debug_suspect(path),
                role_rank(info),
                rank,
                min(depths, default=0),
                -importers[path],
                not self._is_in_file_name(path),
                -tally.lines,
                path,
            )

        return sorted(self.by_path, key=order)

    def _reasons(self, path: str) -> list[str]:
        info, tally = self._view.files[path], self.by_path[path]
        reasons = {
            f"defines {self._queried_name}": self._definition_rank(path) < _NO_DEFINITION,
            "exact match" if tally.exact else "match in another case": True,
            "only inside longer words": not tally.whole,
            "in the file's name": self._is_in_file_name(path),
            f"fits the intent {self._search.intent}": self._search.fits_intent(info),
            "uncommitted": self._is_debug_suspect(path),
            f"{info.skip or info.role}, so ranked last": is_low_value(info),
        }
        return [reason for reason, applies in reasons.items() if applies]

    def results(self, paths: Sequence[str]) -> list[FileHits]:
        """The matching lines of these files, with definitions first and imports and comments late."""
        query = self._search.query
        word = re.compile(rf"(?<!\w){re.escape(query)}(?!\w)")
        results = []
        for path, lines in self._matching_lines(paths).items():
            ranks = {definition.line: rank for rank, definition in self._definitions.get(path, ())}
            imports = self._view.imports(path)
            import_lines = {line for imported in imports for line in range(imported.line, imported.end + 1)}
            lines.sort(
                key=lambda line: (
                    ranks.get(line.number, _NO_DEFINITION),
                    query not in line.text,
                    not (line.kind and query.lower() in line.symbol.rpartition(".")[2].lower()),
                    line.number in import_lines or bool(_COMMENT.match(line.text)),
                    not word.search(line.text),
                )
            )
            if lines:  # The file may have changed since its matches were counted.
                results.append(FileHits(path, lines, self._reasons(path), self.by_path[path].lines))
        return results
