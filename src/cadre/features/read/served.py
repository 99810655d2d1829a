"""The cache of file versions that replies have shown, from which a later diff can start."""

from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from cadre.base.errors import BusyError, CadreError, DamagedError
from cadre.graph.source import Source
from cadre.store.database import discard
from cadre.store.served import SERVED_FILE, Served
from cadre.workspace.workspace import Workspace

Result = TypeVar("Result")


def with_served(workspace: Workspace, use: Callable[[Served], Result]) -> Result | None:
    """Calls `use` on the cache. If the cache fails, the read goes on, and a later diff reports an unknown hash."""
    try:
        with closing(Served(workspace.cache_folder)) as served:
            return use(served)
    except DamagedError:
        discard(workspace.cache_folder / SERVED_FILE)
    except BusyError:
        pass
    except CadreError as error:
        workspace.warn(str(error))
    return None


def remember(workspace: Workspace, source: Source) -> None:
    if len(source.data) <= workspace.settings.max_file_bytes:
        with_served(workspace, lambda served: served.add(source.path, source.sha256, source.text))
