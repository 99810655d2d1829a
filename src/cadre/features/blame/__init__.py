"""`cf blame`: which commits last changed some lines or definitions.

Start with `listing.py`.
"""
