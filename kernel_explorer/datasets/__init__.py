"""Labelled items: the Dataset value and the built-in sets."""
