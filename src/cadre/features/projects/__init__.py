"""Reading sibling repositories that the user has approved.

`registry.py` lists, approves and opens them, and `dependencies.py` finds which of them use which.
"""
