"""The second stage, which finds where stored knowledge no longer matches the code.

`comparison.py` compares files with the index, and `docs` finds stale lines in documentation. `past.py`, `renames.py`
and `mentions.py` serve both `docs` and the decisions.
"""
