"""Kernel Explorer."""
