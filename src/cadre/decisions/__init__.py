"""Decisions: what a team chose and why, tied to the code that it is about.

A decision lives either in a Markdown file of the checkout, which then overrides any stored copy, or in `state.db`.
Start at `model.py` for the types and `catalog.py` for the decisions of one checkout. `states.py` says whether each
still matches its code, and `recording.py` holds every change that a user can make.
"""
