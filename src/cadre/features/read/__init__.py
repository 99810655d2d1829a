"""Reading files by line, by definition or as an outline, within a token budget.

Start with `replies.py`, which shares the budget among files, and then `one_file.py`, which picks the mode.
"""
