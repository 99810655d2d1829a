"""Talking LSP to a server, and keeping the server's copy of the files equal to those on disk."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from cadre.base.model import Skip
from cadre.base.text import paths
from cadre.base.text.quoting import one_line
from cadre.features.edit.writing.editable import unmasked_lines
from cadre.features.navigate.lsp.confinement import confined_command, require_self_contained
from cadre.features.navigate.lsp.dialects import Dialect
from cadre.features.navigate.lsp.locate import Launch, locate
from cadre.features.navigate.servers import Server, ServerError, server_for
from cadre.workspace.workspace import Workspace

_READABLE = ("", Skip.GENERATED)
_MOST_OPEN_FILES = 1_000
_ONLY_LF_ENDS_LINES = str.maketrans("\r\u2028\u2029", "   ")
_CAPABILITIES = {
    "workspace": {"configuration": True},
    "textDocument": {"diagnostic": {}},
    "experimental": {"serverStatusNotification": True},
}


class Session:
    def __init__(self, workspace: Workspace, dialect: Dialect, path: str) -> None:
        self._workspace, self._dialect = workspace, dialect
        self._root = workspace.repo.root
        launch = locate(workspace, dialect, path)
        require_self_contained(workspace, launch)
        files = workspace.view.files
        self._versions = {
            path: info.blob
            for path, info in files.items()
            if PurePosixPath(path).suffix in dialect.language_ids and info.skip in _READABLE
        }
        settings = {
            (path, info.blob)
            for path, info in files.items()
            if path.rpartition("/")[2].startswith(dialect.project_files)
        }
        # A running server learns of new files and settings only after a delay, so a new one is started instead.
        layout = (launch, set(self._versions), settings)

        def fits(server: Server) -> bool:
            return server.memory.get("layout") == layout and len(server.memory["open"]) <= _MOST_OPEN_FILES

        self._server = server_for(workspace, dialect.family, lambda: self._start(launch), fits)
        self._memory = self._server.memory
        if "layout" not in self._memory:
            self._initialize(launch)
            self._memory |= {"layout": layout, "versions": self._versions, "open": {}}
        self.open(path for path, blob in self._versions.items() if blob != self._memory["versions"][path])
        self._memory["versions"] = self._versions

    @property
    def name(self) -> str:
        return self._server.name

    @property
    def pulls_diagnostics(self) -> bool:
        return bool(self._memory["capabilities"].get("diagnosticProvider"))

    def _start(self, launch: Launch) -> Server:
        scratch = tempfile.TemporaryDirectory(prefix="cadre-", ignore_cleanup_errors=True)
        extra = {key: value.format(scratch=scratch.name) for key, value in self._dialect.environment.items()}
        environment = os.environ | extra | {"PATH": launch.search_path, "TMPDIR": scratch.name}
        command = confined_command(launch, self._root, scratch.name)
        name = Path(launch.command[0]).stem
        return Server(name, command, environment, self._dialect.preferences, scratch.cleanup)

    def _initialize(self, launch: Launch) -> None:
        # typescript-language-server runs the TypeScript that it finds under the root, so it is given no root.
        root = self._root.as_uri() if launch.trusted or self._dialect.server else None
        params = {"processId": os.getpid(), "rootUri": root, "capabilities": _CAPABILITIES}
        answer = self.request("initialize", params | {"initializationOptions": self._dialect.options})
        self._memory["capabilities"] = answer["capabilities"]
        self._server.notify("initialized", {})
        if notice := self._dialect.status_notice:
            status = self._server.wait_for(notice, lambda state: state["quiescent"], self._workspace.caller)
            if status["health"] == "error":
                why = one_line(status.get("message", ""))
                raise ServerError(f"{self.name} cannot load the project: {why}")

    def request(self, method: str, params: dict[str, Any]) -> Any:
        return self._server.request(method, params, self._workspace.caller)

    def uri(self, path: str) -> str:
        return (self._root / paths.to_os(path)).as_uri()

    def path(self, uri: str) -> str:
        """The repository path for a URI. Empty for a file outside the repository, or one that git ignores."""
        file = Path(url2pathname(urlparse(uri).path))
        path = paths.inside(self._root, file)
        return path if path in self._versions else ""

    def open(self, files: Iterable[str]) -> None:
        """Sends the server the text of these files, which also makes it load the projects that they belong to."""
        opened: dict[str, tuple[str, int]] = self._memory["open"]
        for path in files:
            if not (language := self._dialect.language_ids.get(PurePosixPath(path).suffix)):
                raise ServerError(f"{self.name} does not take {paths.shown(path)}.")
            source = self._workspace.source(path)
            sent, version = opened.get(path, ("", 0))
            if sent == source.sha256:
                continue
            opened[path] = source.sha256, version + 1
            document = {"uri": self.uri(path), "version": version + 1}
            text = "".join(f"{line}\n" for line in unmasked_lines(source)).translate(_ONLY_LF_ENDS_LINES)
            if version:
                change = {"textDocument": document, "contentChanges": [{"text": text}]}
                self._server.notify("textDocument/didChange", change)
            else:
                document |= {"languageId": language, "text": text}
                self._server.notify("textDocument/didOpen", {"textDocument": document})
