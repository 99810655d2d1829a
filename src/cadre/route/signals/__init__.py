"""The signals: measurements of each candidate file and passage, such as shared words, imports and history.

Start with `extract.py`, which calls the other modules to fill the table of `table.py`.
"""
