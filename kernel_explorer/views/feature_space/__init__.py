"""The points in feature space."""
