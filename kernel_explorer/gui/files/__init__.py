"""Opening, importing, saving, exporting, and keeping unsaved work."""
