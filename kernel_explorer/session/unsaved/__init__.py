"""Keeping unsaved work on disk, and bringing it back."""
