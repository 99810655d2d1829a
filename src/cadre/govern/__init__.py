"""The fourth stage. It chooses what a reply shows, and holds the reply to its token budget.

Start with `plan.py`, which chooses a briefing's content with the help of `answers`. `governor.py` fits any reply to a
budget.
"""
