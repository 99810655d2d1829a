"""The exact engine for TypeScript, JavaScript, Go and Rust, which asks a language server."""

import re
from collections.abc import Iterator
from typing import Any

from cadre.base.errors import CadreError
from cadre.base.text.paths import shown
from cadre.features.navigate.engine import Engine, Problem, Renaming, Spot, Uses
from cadre.features.navigate.lsp.dialects import Dialect
from cadre.features.navigate.lsp.session import Session
from cadre.features.navigate.servers import DeclinedError
from cadre.graph.symbols import Symbol
from cadre.graph.uses import Sites, files_holding, in_order
from cadre.workspace.workspace import Workspace

_MOST_FILES = 500
_IDENTIFIER = re.compile(r"#?[\w$]+")
_SEVERITIES = {1: "error", 2: "warning"}


class ServerEngine(Engine):
    def __init__(self, workspace: Workspace, seconds: float, dialect: Dialect, path: str) -> None:
        super().__init__(workspace, seconds)
        self._session = Session(workspace, dialect, path)
        self.name, self._is_typescript = self._session.name, dialect.family == "typescript"
        self.checks = f"syntax and types, by {self.name}"

    def _ask(self, method: str, spot: Spot, **params: Any) -> Any:
        self._session.open([spot.path])
        # LSP counts lines from 0, and columns in UTF-16 code units.
        before = self.lines(spot.path)[spot.line - 1][: spot.column].encode("utf-16-le", "surrogatepass")
        params["textDocument"] = {"uri": self._session.uri(spot.path)}
        params["position"] = {"line": spot.line - 1, "character": len(before) // 2}
        return self._session.request(f"textDocument/{method}", params)

    def _spot(self, uri: str, start: dict[str, int]) -> Spot:
        """The spot at an LSP position. Outside the repository its path is empty, and its name is the URI."""
        if not (path := self._session.path(uri)):
            return Spot("", 0, 0, uri)
        text = "".join(self.lines(path)[start["line"] : start["line"] + 1])
        before = text.encode("utf-16-le", "surrogatepass")[: 2 * start["character"]]
        column = len(before.decode("utf-16-le", "replace"))
        word = _IDENTIFIER.match(text, column)
        return Spot(path, start["line"] + 1, column, word[0] if word else "")

    def _locations(self, method: str, spot: Spot, **params: Any) -> list[Spot]:
        answer = self._ask(method, spot, **params) or []
        locations = [answer] if isinstance(answer, dict) else answer
        return [self._spot(location["uri"], location["range"]["start"]) for location in locations]

    def _open_files_holding(self, target: Symbol) -> tuple[list[str], int]:
        """Returns the files opened and the number left out. A server searches only the projects of open files."""
        files = files_holding(self.graph, target.path, target.definition.name)
        files = [path for path in files if self._session.path(self._session.uri(path))]
        self._session.open(files[:_MOST_FILES])
        return files[:_MOST_FILES], len(files[_MOST_FILES:])

    def definitions(self, spot: Spot) -> list[Spot]:
        try:
            origins = self._locations("definition", spot)
        except DeclinedError:
            # gopls answers with an error if it knows no such name.
            return []
        # For `new Cart()` the server may name only the constructor.
        return [self._class_of(origin) if origin.name == "constructor" else origin for origin in origins]

    def _class_of(self, constructor: Spot) -> Spot:
        symbol = self.symbol_at(constructor)
        return self.spot_of(self.graph.called_as(symbol)) if symbol else constructor

    def _unlisted_uses(self, target: Symbol, files: list[str], listed: set[Spot]) -> Uses:
        """Resolves, one by one, the occurrences that the server's search did not list because `any` hides them."""
        definition, is_member = self.spot_of(target), self.is_member(target)
        uses = Uses([], [])
        for done, path in enumerate(files):
            if not self.has_time():
                return uses._replace(unread=len(files) - done)
            file = self.graph.file(path)
            for spot in self.spots_in(path, target.definition.name):
                if spot not in listed and self._looks_like_use(spot, target, is_member):
                    if definition in (origins := self.definitions(spot)):
                        uses.sure.append(spot)
                    elif all(origin.path == path and file.in_import(origin.line) for origin in origins):
                        uses.uncertain.append(spot)
        return uses

    def _looks_like_use(self, spot: Spot, target: Symbol, is_member: bool) -> bool:
        before = self.lines(spot.path)[spot.line - 1][: spot.column]
        in_comment = before.lstrip().startswith(("*", "/*")) or "// " in before
        if in_comment or any(before.count(quote) % 2 for quote in "'\""):
            return False
        if is_member:
            return before.endswith(".")
        if not self._is_typescript:
            return False
        stem = target.path.rpartition(".")[0].removesuffix("/index").rpartition("/")[2]
        imports = self.workspace.view.imports(spot.path)
        return any(stem in re.split("[/.]", imported.module) for imported in imports)

    def uses(self, target: Symbol) -> Uses:
        files, unread = self._open_files_holding(target)
        spots = self._locations("references", self.spot_of(target), context={"includeDeclaration": True})
        inside = [spot for spot in spots if spot.path]
        inside.sort(key=lambda spot: (spot.path != target.path, spot))
        missed = self._unlisted_uses(target, files, set(inside))
        return Uses(inside + missed.sure, missed.uncertain, unread + missed.unread)

    def implementations(self, target: Symbol) -> Sites:
        """The declared subtypes, plus those that only the server can find, such as object literals."""
        declared = super().implementations(target)
        origin = self.spot_of(target)
        self._open_files_holding(target)
        spots = [spot for spot in self._locations("implementation", origin) if spot.path and spot != origin]
        # For a type, the server also lists any value that is declared with it, such as an empty array.
        sites = [
            self.site(spot) for spot in spots if self.is_member(target) or self._starts_type_or_literal(spot)
        ]
        return declared._replace(sites=in_order(self.workspace.view, declared.sites + sites))

    def _starts_type_or_literal(self, spot: Spot) -> bool:
        is_literal = self.lines(spot.path)[spot.line - 1].startswith("{", spot.column)
        return is_literal or spot.name == "class" or self.symbol_at(spot) is not None

    def _rename_at(self, spot: Spot, new_name: str) -> dict[Spot, str]:
        answer = self._ask("rename", spot, newName=new_name) or {}
        changes = answer.get("changes") or {
            change["textDocument"]["uri"]: change["edits"]
            for change in answer.get("documentChanges", ())
            if "edits" in change
        }
        return dict(
            self._as_whole_name_edit(uri, edit, spot.name) for uri in changes for edit in changes[uri]
        )

    def _as_whole_name_edit(self, uri: str, edit: dict[str, Any], name: str) -> tuple[Spot, str]:
        """Widens an edit to the whole name. A server may change a part, or insert text as in Rust's `Point { x }`."""
        first, last = (self._spot(uri, edit["range"][end]) for end in ("start", "end"))
        if not first.path:
            return first, edit["newText"]
        for spot in self.spots(first.path, first.line, name) if first.line == last.line else ():
            start, end = first.column - spot.column, last.column - spot.column
            if 0 <= start <= end <= len(name):
                return spot, name[:start] + edit["newText"] + name[end:]
        if (last.line, last.column) != (first.line, first.column + len(first.name)):
            raise CadreError(
                f"{self.name} would rewrite more than the name at {shown(first.path)}:{first.line}."
            )
        return first, edit["newText"]

    def renaming(self, target: Symbol, new_name: str) -> Renaming:
        files, unread = self._open_files_holding(target)
        edits = self._rename_at(self.spot_of(target), new_name)
        if not edits:
            raise CadreError(f"{self.name} cannot rename {target}: it may belong to a library.")
        # The server stops at `export { old }`, which it turns into `new as old`. The rename goes on from there.
        aliased = f"{new_name} as {target.definition.name}"
        while exports := [spot for spot, text in edits.items() if text == aliased and spot.path]:
            for spot in exports:
                edits = self._rename_at(spot, new_name) | edits | {spot: new_name}
        for outside in [spot for spot in edits if not spot.path]:
            if "/node_modules/" in outside.name:
                raise CadreError(f"{target} stands in for a library's symbol of that name. Keep its name.")
            self.workspace.warn(
                "Files that are ignored or outside the repository use the name too, and keep it."
            )
            del edits[outside]
        missed = self._unlisted_uses(target, files, set(edits))
        return Renaming(edits, missed.sure + missed.uncertain, unread + missed.unread)

    def _diagnostics(self, uri: str) -> Iterator[tuple[int, str, Any, str]]:
        """Yields (line, severity, code, message). typescript-language-server has these only through tsserver."""
        if self._session.pulls_diagnostics:
            report = self._session.request("textDocument/diagnostic", {"textDocument": {"uri": uri}})
            for item in report["items"] or ():
                severity = _SEVERITIES.get(item.get("severity", 1), "")
                yield item["range"]["start"]["line"] + 1, severity, item.get("code"), item["message"]
        elif self._is_typescript:
            for check in ("syntacticDiagnosticsSync", "semanticDiagnosticsSync"):
                command = {"command": "typescript.tsserverRequest", "arguments": [check, {"file": uri}]}
                for item in self._session.request("workspace/executeCommand", command)["body"]:
                    yield item["start"]["line"], item["category"], item["code"], item["text"]
        else:
            raise DeclinedError(f"This {self.name} is too old to be asked for diagnostics.")

    def problems(self, path: str) -> list[Problem]:
        self._session.open([path])
        return sorted(
            Problem(path, line, severity, f"TS{code} {message}" if self._is_typescript else message)
            for line, severity, code, message in self._diagnostics(self._session.uri(path))
            if severity in _SEVERITIES.values()
        )
