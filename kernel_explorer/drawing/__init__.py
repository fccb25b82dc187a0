"""Axes, markers, legends and other parts of pictures, drawn in pixels on the painter protocol. No Qt."""
