"""The briefing: the code and decisions that a task needs, in one reply.

Start with `compose.py`, which joins ranking, choosing and wording.
"""
