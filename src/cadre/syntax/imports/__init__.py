"""Reading import statements, and finding the files that they mean.

`statements.py` reads them. Start with `resolver.py`, which picks the way to resolve them for each language.
"""
