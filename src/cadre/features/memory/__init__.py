"""What an agent keeps between conversations, and the report on what has gone stale.

`checkpoints` holds tasks, `across` holds notes for all projects, and `drift_report.py` is `cf drift`.
"""
