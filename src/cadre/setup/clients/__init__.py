"""Adding cf's server, rule and hooks to the files of agents' clients, and taking them out again.

Start with `table.py`, which has a row for each client. `placement.py` turns a row into parts of files, and
`install.py` writes those parts.
"""
