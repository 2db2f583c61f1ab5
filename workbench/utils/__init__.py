"""Helpers for threads, files, arrays and text, which know nothing of models."""
