"""Finding a tool by name. The tool NAME is the function NAME in the module `catalog/NAME.py`."""

import importlib
import pkgutil
from functools import cache

from cadre.base.errors import UsageError
from cadre.base.text.quoting import one_line
from cadre.tools import catalog
from cadre.tools.spec import Tool


@cache
def tool_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(catalog.__path__))


def find_tool(name: str) -> Tool:
    if name not in tool_names():
        from difflib import get_close_matches

        suggestions = get_close_matches(name[:100], tool_names(), n=3, cutoff=0.5) or tool_names()
        raise UsageError(f"There is no tool {one_line(name, 60)!r}. Try {', '.join(suggestions)}.")
    tool: Tool = getattr(importlib.import_module(f"{catalog.__name__}.{name}"), name)
    return tool
