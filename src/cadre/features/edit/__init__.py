"""`cf edit`: replacing text in files, or applying a patch.

Start with `replacing.py`.
"""
