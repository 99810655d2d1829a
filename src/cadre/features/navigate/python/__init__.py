"""Asking jedi about Python, in a process of its own.

Start with `jedi_engine.py`.
"""
