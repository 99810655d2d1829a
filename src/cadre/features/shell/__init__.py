"""Runs a command if the policy allows it, stores its output, and condenses that output for the reply.

Start with `run.py`. It calls `policy.py` to decide, `process.py` to execute and `condense.py` to shorten.
"""
