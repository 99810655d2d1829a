"""`cf doctor`, `cf diag`, `cf init` and `cf uninstall`.

Start with `checkup.py`, which runs the doctor's checks. `lifecycle.py` has `cf init` and `cf uninstall`.
"""
