"""The canvas for one feature."""
