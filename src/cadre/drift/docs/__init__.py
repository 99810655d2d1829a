"""Finding the places where docs name code that the repository once had and no longer has.

Start with `stale.py`.
"""
