"""The usage report of `cf stats`: calls, tokens, and the saving or loss.

Start with `ledger.py`, which adds the figures up.
"""
