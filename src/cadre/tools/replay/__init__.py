"""`cf replay`, which measures briefings against a repository's own past commits.

Start with `command.py`.
"""
