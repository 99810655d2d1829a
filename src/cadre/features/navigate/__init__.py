"""`cf code`: definitions, references, callers, impact, diagnostics and rename.

Start with `actions.py`.
"""
