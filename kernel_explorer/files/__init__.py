"""Scenes and tables on disk."""
