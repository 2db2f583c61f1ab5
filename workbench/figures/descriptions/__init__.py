"""What a figure is made of, as plain data that the window and the exports both draw."""
