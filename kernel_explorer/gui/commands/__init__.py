"""The menus and their commands."""
