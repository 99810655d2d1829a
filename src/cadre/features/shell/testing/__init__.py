"""`cf test`: building each test runner's command, and finding out which tests really ran.

Start with `replies.py`.
"""
