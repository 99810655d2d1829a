"""Notes that all of a user's projects share. This is off until the user turns it on.

Start with `memories.py`.
"""
