"""Drawing each kind of description with matplotlib."""
