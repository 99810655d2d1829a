"""Playbooks, which run several tools in one call from a YAML file.

Start with `running.py`.
"""
