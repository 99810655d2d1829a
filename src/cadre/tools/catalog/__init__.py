"""One module for each tool, named like the tool. The function's signature is the tool's schema.

`smart_review.py` is a short example.
"""
