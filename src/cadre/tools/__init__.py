"""The tools that the command line and the server offer, and the argument checks, budget and masking that they share.

Start with `gateway.py`, which every call passes through.
"""
