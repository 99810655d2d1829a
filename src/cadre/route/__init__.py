"""The third stage. It ranks the files, passages, commands and commits that may answer a task.

Start with `ranking.py`. `task.py` parses the task, `candidates.py` picks files, and `signals` measures them.
"""
