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
        """`share` is the fraction of a call's time limit that each engine gets."""
        self.workspace = workspace
        self._seconds = share * PATIENCE[workspace.caller.via]
        self._by_language: dict[str, Engine] = {}
        self.index = IndexEngine(workspace, self._seconds)
        self.last: Engine | None = None

    def _start(self, language: str, path: str) -> Engine:
        if language == "python":
            from cadre.features.navigate.python.jedi_engine import JediEngine

            return JediEngine(self.workspace, self._seconds)
        if language in DIALECTS:
            from cadre.features.navigate.lsp.server_engine import ServerEngine

            return ServerEngine(self.workspace, self._seconds, DIALECTS[language], path)
        return IndexEngine(self.workspace, self._seconds)

    def ask_about_uses(self, target: Symbol, question: Callable[[Engine], Answer]) -> tuple[Engine, Answer]:
        """Asks the index, which is fastest, unless the target is a local, a parameter or an attribute on `self`."""
        if target.definition in self.workspace.graph.file(target.path).definitions:
            return self.index, question(self.index)
        return self.ask(target.path, question)

    def ask(self, path: str, question: Callable[[Engine], Answer]) -> tuple[Engine, Answer]:
        """Puts the question to the best engine for the file. Returns the engine that answered, and its answer."""
        language = family(self.workspace.view.files[path].language)
        try:
            if language not in self._by_language:
                self._by_language[language] = self._start(language, path)
            self.last = engine = self._by_language[language]
            return engine, question(engine)
        except ServerError as error:
            self.last = fallback = IndexEngine(self.workspace, self._seconds, str(error))
            # Waiting for the failed server again for every file would outlast the call.
            self._by_language[language] = fallback
            return fallback, question(fallback)
