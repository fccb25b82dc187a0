"""The Python API: checks its arguments, then takes the same compute path as the window."""
