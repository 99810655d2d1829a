"""The review: finds what a change left behind, and which rules it broke.

Each module in `checks` maps a `Change` to `Finding`s. Start with `pipeline.py`, whose table lists the checks.
`report.py` words the reply, and the other modules hold what the checks share.
"""
