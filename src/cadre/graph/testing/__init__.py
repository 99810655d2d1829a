"""Which tests a change can reach.

Start with `affected.py`.
"""
