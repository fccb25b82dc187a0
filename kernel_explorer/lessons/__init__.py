"""Lessons as data: their format, live numbers and checks."""
