"""The map of cross-validated scores."""
