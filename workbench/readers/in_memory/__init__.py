"""Data from Python, written as temporary files, so that it is read by the very rules that files are."""
