"""The measurements that ranking weighs, such as shared words, imports and history.

Start with `extract.py`.
"""
