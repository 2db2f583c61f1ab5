"""Ranked lists of items, one for each query."""
