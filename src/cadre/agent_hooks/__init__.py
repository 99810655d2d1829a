"""The way in for the agents' hooks: it tells an agent of decisions and leftovers without being asked.

Start with `entry.py`. It decides with the standard library alone whether there can be anything to say, and only
then imports `answers.py`, which opens the index.
"""
