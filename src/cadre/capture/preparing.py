"""Starting a worker early, for a call that is sure to parse uncommitted files. This module imports next to nothing."""

from importlib import import_module

from cadre.base import workers
from cadre.base.text.decoding import decode

_MODULES = ("cadre.capture.analysis", "cadre.syntax.parse", "cadre.syntax.endpoints", "cadre.graph.symbols")


def _load_libraries(_: None) -> None:
    for module in _MODULES:
        import_module(module)
    decode(b"text")  # The first decoding loads large tables.


def prepare_worker() -> None:
    workers.start_ahead(_load_libraries)
