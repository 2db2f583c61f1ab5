"""Where the icon and the samples lie."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent

# The wheel holds resources/ inside the package; a checkout holds it beside the package.
RESOURCES = (_PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent) / "resources"
ICON = RESOURCES / "icon.svg"
