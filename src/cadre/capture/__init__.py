"""Capture, the first stage, brings the index up to date with HEAD and with the uncommitted files.

Start with `committed.py`.
"""
