"""Which tests a change can reach, going by imports, names, wording and history.

Start with `affected.py`, which weighs what `evidence.py` gathers.
"""
