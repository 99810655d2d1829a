"""Choosing the code and the lines that answer each kind of question: a change, a flow, a how-to or a why.

Start with `outline.py`, which defines the result.
"""
