"""Writing several edited files so that either all change or none does. Renaming a symbol uses this package too.

Start with `outcome.py`.
"""
