"""Searching the repository by exact text, pattern, name, path, words or meaning.

Start with `dispatch.py`, which hands a search to its mode. `listing.py` lays out the results.
"""
