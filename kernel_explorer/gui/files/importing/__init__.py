"""The dialog in which a table's columns get their roles."""
