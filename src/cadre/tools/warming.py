"""Loading the tokenizer, word vectors, modules and file texts early, so that a server's next calls are faster."""

import importlib
import time

from cadre.base.reply import Reply
from cadre.base.text import tokens
from cadre.base.text.quoting import counted
from cadre.features.capturing.on_request import capture_and_report
from cadre.features.read.served import with_served
from cadre.features.search.texts import Texts
from cadre.route.vectors import table
from cadre.store.served import Served
from cadre.workspace.workspace import Workspace

_PRELOADED_MODULES = (
    "cadre.features.read.replies",
    "cadre.features.read.definitions",
    "cadre.features.search.dispatch",
    "cadre.features.search.meaning",
)


def capture_and_warm(workspace: Workspace, full: bool = False) -> Reply:
    captured = capture_and_report(workspace, full)
    started = time.perf_counter()
    tokens.encoding()
    table()
    for module in _PRELOADED_MODULES:
        importlib.import_module(module)
    files = workspace.view.files
    most_read = [path for path in with_served(workspace, Served.most_read) or () if path in files]
    # The most-read files go first, because the cache may not hold all files.
    loaded, size = Texts(workspace).load(files[path] for path in dict.fromkeys([*most_read, *files]))
    seconds = round(time.perf_counter() - started, 2)
    text = (
        f"{captured.blocks[0].renderings[0]}\nLoaded the vocabulary and {counted(loaded, 'file')} "
        f"({size / 2**20:.1f} MiB) in {seconds} s"
        + (f", the {len(most_read):,} most read first." if most_read else ".")
    )
    warmed = {"files": loaded, "bytes": size, "most_read": most_read[:10], "seconds": seconds}
    return Reply.of(text, {**captured.data, "warmed": warmed})
