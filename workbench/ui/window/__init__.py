"""The main window: its menus, toolbars and docks."""
