"""A change as files, lines and definitions, before and after. Review, tests and briefings all read it this way.

Start with `read_change` in `change.py`.
"""
