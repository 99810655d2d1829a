"""Playbooks, which are YAML or JSON files that run several tools in one call.

`library.py` finds them, `definition.py` checks them and `running.py` runs them. Start with `running.py`.
"""
