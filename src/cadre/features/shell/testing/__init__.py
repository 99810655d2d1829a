"""Implements `cf test`: builds each test runner's command, runs it, and finds out which tests really ran.

Start with `replies.py`. `commands.py` chooses the runners, and `reports.py` reads what they report.
"""
