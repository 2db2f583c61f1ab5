"""A table as it was written: its columns, and how their cells read as numbers, dates, labels, lists and ids."""
