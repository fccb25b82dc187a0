"""Lessons as data: their format, the numbers that they quote, and their replay. Nothing here needs a display."""

SUFFIX = ".kexl"
VERSION = 1  # of that format
