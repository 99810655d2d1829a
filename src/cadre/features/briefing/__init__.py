"""The briefing: the code and decisions that a task needs, in one reply.

Start with `compose.py`, which calls the five stages. `starts` adds other ways in, such as a diff or a file.
"""
