"""Installs cf's git hooks, and holds what the hooks for agents share with the code that sets them up.

Start with `install.py` for git's hooks. Agents' hooks use `dialects.py` for protocols and `notes.py` for state.
"""
