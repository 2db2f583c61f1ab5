"""Metrics by the values of a column, and the search for slices in which a model is weak."""
