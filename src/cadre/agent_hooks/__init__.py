"""The hooks that agents' clients run. They tell an agent of decisions and review findings without being asked.

Start with `entry.py`. It decides without heavy imports whether there can be anything to say, and only then imports
`answers.py`, which opens the index.
"""
