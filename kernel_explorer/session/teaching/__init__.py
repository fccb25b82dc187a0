"""Taking and presenting a lesson."""
