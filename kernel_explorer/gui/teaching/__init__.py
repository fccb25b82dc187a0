"""Lessons in the window, their editor, the Help pages, presenter mode and Sweep."""
