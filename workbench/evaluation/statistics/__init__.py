"""Intervals, and tests of the difference between two runs."""
