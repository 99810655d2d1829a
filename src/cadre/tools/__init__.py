"""The tools that the command line and the server offer, and what every call has in common: arguments, budget and
masking.

Start with `gateway.py`, which every call passes through.
"""
