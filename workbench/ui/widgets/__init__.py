"""The widgets that the window, the dialogs and the panels share."""
