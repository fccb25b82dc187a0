"""The inspectors that are tables."""
