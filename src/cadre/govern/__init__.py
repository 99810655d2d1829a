"""The fourth stage. It chooses what a reply shows, and holds the reply to its token budget.

`answers` chooses a briefing's content, and `governor.py` fits any reply to a budget.
"""
