"""The surroundings of one call: the repository, the settings, the index and the secrets to mask.

Start with `workspace.py`.
"""
