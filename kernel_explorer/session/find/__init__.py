"""Find: one box that searches everything, and opens it on a scene that suits it."""
