"""Helpers for text: decoding, paths, globs, search terms and counting tokens.

Each module stands by itself.
"""
