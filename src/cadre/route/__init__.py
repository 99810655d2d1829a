"""The third stage. It ranks the files, passages, commands and commits that may answer a task.

Start with `ranking.py`.
"""
