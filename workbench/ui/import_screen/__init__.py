"""The import screen: the Readings on the left, the data on the right, and the result that the choice would give."""
