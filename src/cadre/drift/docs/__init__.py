"""Finding the places where docs name code that the repository once had and no longer has.

`stale.py` is the entry point, and `checking.py` runs the steps in order.
"""
