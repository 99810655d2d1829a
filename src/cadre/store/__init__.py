"""All SQL: the index, which is a cache, and `state.db`, which holds what users stored.

Start with `view.py`, through which the tools read the index.
"""
