"""What every other package needs: the shared types, settings, errors and replies.

Start with `model.py`.
"""
