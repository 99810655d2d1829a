"""`cf blame`: which commits last changed some lines or definitions.

`lines.py` has the modes that start from a file, and `commits.py` those that start from commits.
"""
