"""Finding secrets in text, and masking them before the text is stored or shown.

Start with `masking.py`. It combines four detectors: `keys.py`, `places.py`, `named.py` and `nearby.py`.
"""
