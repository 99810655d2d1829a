"""Running a command if the policy allows it, and condensing and storing its output.

Start with `run.py`.
"""
