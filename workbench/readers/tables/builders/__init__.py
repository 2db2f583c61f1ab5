"""From a Reading to runs. Nothing here guesses."""
