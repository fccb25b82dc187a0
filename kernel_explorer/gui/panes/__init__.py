"""The two places that hold a picture or a table."""
