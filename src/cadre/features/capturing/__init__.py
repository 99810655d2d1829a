"""`cf capture` and the tools that build the index on request. The work itself is done by the package `capture`.

`on_request.py` is its only module.
"""
