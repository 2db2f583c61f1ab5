"""A result and its parts. `tasks/` says how each task fills them in."""
