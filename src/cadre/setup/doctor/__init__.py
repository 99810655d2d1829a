"""`cf doctor` and `cf diag`, which check an installation and describe it for a bug report.

Start with `checkup.py`, which runs the doctor's checks.
"""
