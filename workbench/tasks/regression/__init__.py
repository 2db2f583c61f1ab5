"""Predicted quantities."""
