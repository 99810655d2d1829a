"""Writes a line for each unittest test that ran to CADRE_TEST_REPORT, as unittest has no report of its own.

The project's Python loads this at its start, through PYTHONPATH. That Python may be old, and does not have cf.
"""

import importlib
import json
import os
import sys
import unittest
from contextlib import suppress
from pathlib import Path

_REPORT = Path(os.environ["CADRE_TEST_REPORT"])
_stop_test = unittest.TestResult.stopTest


def _note_and_stop(self: unittest.TestResult, test: unittest.TestCase) -> None:
    if not any(skipped is test for skipped, _ in self.skipped[-1:]):
        module = sys.modules.get(type(test).__module__)
        file = getattr(getattr(test, "_dt_test", None), "filename", None) or getattr(module, "__file__", None)
        with _REPORT.open("a", encoding="utf-8") as report:
            report.write(json.dumps([file or "", test.id()]) + "\n")
    _stop_test(self, test)


unittest.TestResult.stopTest = _note_and_stop  # type: ignore[method-assign]

# The project or its Python may have a module of this name too, which must still be loaded.
sys.path[:] = [folder for folder in sys.path if Path(folder) != Path(__file__).parent]
_this_module = sys.modules.pop(__name__)
with suppress(ModuleNotFoundError):
    importlib.import_module(__name__)
sys.modules.setdefault(__name__, _this_module)
