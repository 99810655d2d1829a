"""What the graph and the stages need of one call's surroundings. `Workspace` provides it."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

from cadre.base.config import Settings
from cadre.base.model import Drift, Progress
from cadre.git.repo import Repo
from cadre.git.status import Status
from cadre.graph.source import Source
from cadre.store.index import Index
from cadre.store.view import View

if TYPE_CHECKING:
    from cadre.graph.edges import Graph

Entered = TypeVar("Entered")


class Checkout(Protocol):
    named_budget: int | None

    @property
    def is_index_behind(self) -> bool: ...

    @property
    def repo(self) -> Repo: ...

    @property
    def settings(self) -> Settings: ...

    @property
    def status(self) -> Status: ...

    @property
    def index(self) -> Index: ...

    @property
    def view(self) -> View: ...

    @property
    def graph(self) -> "Graph": ...

    @property
    def drift(self) -> Drift: ...

    @property
    def cache_folder(self) -> Path: ...

    @property
    def progress(self) -> Progress: ...

    @property
    def secrets(self) -> set[str]: ...

    def mask(self, text: str) -> str: ...

    def is_now_hidden(self, lines: Iterable[str]) -> bool: ...

    def source(self, path: str) -> Source: ...

    def label(self, path: str) -> str: ...

    def resolve(self, given: str) -> str: ...

    def warn(self, message: str) -> None: ...

    def enter_context(self, manager: AbstractContextManager[Entered], /) -> Entered: ...
