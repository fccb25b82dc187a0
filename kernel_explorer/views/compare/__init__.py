"""Kernels, models or settings side by side."""
