"""Lessons in the window, their editor, the Help pages, presenter mode and Sweep."""

from kernel_explorer.gui.teaching.lesson_menus import Teaching

__all__ = ["Teaching"]
