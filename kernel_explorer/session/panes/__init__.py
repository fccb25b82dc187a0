"""The places that show a picture or a table, and what the pointer and the keys do there."""
