"""What the import screen shows and edits."""
