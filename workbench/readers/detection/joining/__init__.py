"""How the predictions meet the truth: their images, their classes and their shapes."""
