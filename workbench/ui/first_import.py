"""Importing Qt in a process of our own."""

import builtins


def import_qt() -> None:
    """PySide hooks every later import and reads its source, for a feature that we do not use. That is taken back."""
    plain_import = builtins.__import__
    import PySide6.QtCore  # noqa: F401

    builtins.__import__ = plain_import
