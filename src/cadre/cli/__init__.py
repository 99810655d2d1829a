"""The `cf` command line. It parses options and prints replies, and leaves the work to the tools.

Start with `main.py`.
"""
