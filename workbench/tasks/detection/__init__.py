"""Detected objects against the truth's objects."""
