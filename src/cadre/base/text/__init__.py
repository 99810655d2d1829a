"""Helpers for text: decoding, paths, globs, search terms and counting tokens.

There is no entry point: read the module that is named for the topic you need.
"""
