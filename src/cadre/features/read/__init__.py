"""Reading files by line, by definition or as an outline.

Start with `replies.py`.
"""
