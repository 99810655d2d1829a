"""Who defines, uses, reaches and tests what. It resolves the names that capture stored.

`names.py` says what a name means, `uses.py` where a definition is used, and `edges.py` what a definition uses.
"""
