"""The pictures: a folder for each, listed in registry.py. Nothing here imports Qt."""
