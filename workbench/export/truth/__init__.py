"""Handing back the corrected truth, as a patched copy of its own files where that is possible."""
