"""Cadre Fabric: a briefing before a change to a git repository, and a check after it.

docs/architecture.md lists the packages. To follow one call, start with `tools/gateway.py`.
"""
