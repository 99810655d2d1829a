"""Checkpoints: a task's goal, progress and next step, saved so that a later conversation can resume it.

Start with `turns.py`.
"""
