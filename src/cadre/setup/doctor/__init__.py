"""`cf doctor`, `cf init` and `cf uninstall`.

Start with `checkup.py`, which lists the checks.
"""
