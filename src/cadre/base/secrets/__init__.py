"""Finding secrets in text, and masking them.

Start with `masking.py`.
"""
