"""All calls to git. None of them changes the user's index, refs or objects, or uses the network.

Start with `repo.py`.
"""
