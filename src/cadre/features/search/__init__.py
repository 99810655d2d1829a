"""Searching the repository by exact text, name, words or meaning.

Start with `dispatch.py`, which picks the kind of search.
"""
