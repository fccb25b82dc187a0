"""The parts of the page, as elements."""
