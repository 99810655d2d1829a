"""`cf code`: definitions, references, callers, impact, diagnostics and rename.

The answers come from an engine: jedi, a language server or the index. Start with `actions.py`, then `engine.py`.
"""
