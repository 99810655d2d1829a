"""Choosing the best engine for a file, and falling back to the index if it fails."""

from collections.abc import Callable
from typing import TypeVar

from cadre.features.navigate.engine import Engine
from cadre.features.navigate.index_engine import IndexEngine
from cadre.features.navigate.lsp.dialects import DIALECTS
from cadre.features.navigate.servers import PATIENCE, ServerError
from cadre.graph.symbols import Symbol
from cadre.syntax.languages import family
from cadre.workspace.workspace import Workspace

Answer = TypeVar("Answer")


class Engines:
    """One engine for each language, for the length of a call."""

    def __init__(self, workspace: Workspace, share: float = 1.0) -> None:
        """`share` is the part of a call's time that they get."""
        self.workspace = workspace
        self._seconds = share * PATIENCE[workspace.caller.via]
        self._chosen: dict[str, Engine] = {}
        self.graph = IndexEngine(workspace, self._seconds)
        self.last: Engine | None = None

    def _start(self, language: str, path: str) -> Engine:
        if language == "python":
            from cadre.features.navigate.python.jedi_engine import JediEngine

            return JediEngine(self.workspace, self._seconds)
        if language in DIALECTS:
            from cadre.features.navigate.lsp.server_engine import ServerEngine

            return ServerEngine(self.workspace, self._seconds, DIALECTS[language], path)
        return IndexEngine(self.workspace, self._seconds)

    def for_uses(self, target: Symbol, question: Callable[[Engine], Answer]) -> tuple[Engine, Answer]:
        """The graph answers at once. A local, a parameter or an attribute on `self` is not in it, and needs `ask`."""
        if target.definition in self.workspace.graph.file(target.path).definitions:
            return self.graph, question(self.graph)
        return self.ask(target.path, question)

    def ask(self, path: str, question: Callable[[Engine], Answer]) -> tuple[Engine, Answer]:
        """The answer, and the engine that gave it."""
        language = family(self.workspace.view.files[path].language)
        try:
            if language not in self._chosen:
                self._chosen[language] = self._start(language, path)
            self.last = engine = self._chosen[language]
            return engine, question(engine)
        except ServerError as error:
            self.last = fallback = IndexEngine(self.workspace, self._seconds, str(error))
            # Waiting for it again, file after file, would outlast the call.
            self._chosen[language] = fallback
            return fallback, question(fallback)
