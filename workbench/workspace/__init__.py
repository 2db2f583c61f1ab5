"""The state of what is open, how it is opened, and the workspace file that keeps it."""
