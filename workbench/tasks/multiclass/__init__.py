"""One of several classes for each row."""
