"""Resolving Python names with jedi, which runs in a child process.

Start with `jedi_engine.py`, the parent's side. `process.py` is the child's entry point.
"""
