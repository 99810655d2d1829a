"""One module for each subcommand of `cf`, named like the command. A module is imported only when its command runs.

`review.py` is a short example.
"""
