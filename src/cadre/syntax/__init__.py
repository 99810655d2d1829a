"""All knowledge of languages and frameworks, most of it in tables and in the files of `queries`.

Start with `parse.py`, which turns a file into definitions, imports and names.
"""
