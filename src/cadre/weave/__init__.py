"""The fifth stage. It puts what was chosen into words and Markdown.

Start with `briefing.py`.
"""
