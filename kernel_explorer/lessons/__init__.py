"""Lessons as data: their format, the numbers that they quote, and their replay. Nothing here needs a display."""

SUFFIX = ".kexl"
VERSION = 4  # of that format
HAND_IN_SUFFIX = ".kexh"
