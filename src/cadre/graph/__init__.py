"""Who defines, uses, reaches and tests what. This package resolves the names that capture stored.

Start with `edges.py`, which holds `Graph` and says what a definition uses. `uses.py` says where a definition is
used, and `names.py` what a name refers to.
"""
