"""Chooses the code and the lines that answer each kind of task: a change, a flow, "where", "how do I" or "why".

Start with `outline.py`, which defines the result. Every answer takes a `deep_budget`: the budget of a caller who wants
as much as it can hold, and otherwise 0.
"""
