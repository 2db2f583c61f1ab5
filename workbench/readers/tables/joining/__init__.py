"""Which rows of two tables belong together."""
