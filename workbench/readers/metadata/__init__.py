"""A table of further columns, joined to runs by id, by query or by image."""
