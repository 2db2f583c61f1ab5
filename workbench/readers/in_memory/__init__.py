"""Data from Python. Keywords state a Reading, and whole tables are read by the rules for files."""
