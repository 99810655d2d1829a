"""Reading sibling repositories that the user has approved.

Start with `registry.py`.
"""
