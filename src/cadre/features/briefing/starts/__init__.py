"""Briefings that start from a diff, a file, the two ends of a route, a marker such as TODO, or nothing at all.

Each start adds its notes, files and lines to a `Leads` (`leads.py`). Begin with `compose.py`, which calls them.
"""
