"""Widgets that show part of the scene and turn input into edits."""
