"""Reading import statements, and finding the files that they mean.

Start with `resolver.py`.
"""
