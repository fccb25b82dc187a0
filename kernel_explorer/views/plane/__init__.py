"""The canvas for two features."""
