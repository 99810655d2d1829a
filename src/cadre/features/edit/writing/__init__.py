"""Writing several edited files so that either all change or none does. Renaming uses it too.

Start with `outcome.py`.
"""
