"""A change as files, lines and definitions, before and after.

Start with `change.py`.
"""
