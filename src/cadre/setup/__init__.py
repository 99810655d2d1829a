"""Installing cf into a repository and its clients, and checking that it works.

Start with `lifecycle.py`, which is `cf init` and `cf uninstall`.
"""
