"""Optimisers. They see a Gram matrix through a small interface and know no kernel."""
