"""`cf edit`: replacing text in files, or applying patches.

Start with `replacing.py` or `patching.py`. Both compute changes, which `writing/` checks and writes.
"""
