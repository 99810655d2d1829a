"""The fifth stage. It puts the files and code that `govern` chose into words and Markdown.

Start with `briefing.py`. `tests.py` is no part of a briefing: it words lists of affected tests for other tools.
"""
