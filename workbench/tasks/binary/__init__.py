"""Two classes, with or without scores."""
