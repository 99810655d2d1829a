"""Briefings that start from something other than words: a diff, a file, two ends of a path, or a marker such as
TODO.

Start with `compose.py`.
"""
