"""Plain painter code, in pixel space. The same calls serve the screen, PNG, SVG and PDF."""
