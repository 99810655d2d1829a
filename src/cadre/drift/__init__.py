"""The second stage. It finds where stored knowledge no longer matches the code.

`files.py` compares files with the index, and `docs` finds stale lines in documentation.
"""
