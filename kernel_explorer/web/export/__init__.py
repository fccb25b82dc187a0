"""Writing a folder that any web space can serve. This runs on the desktop, and is not part of the folder."""
