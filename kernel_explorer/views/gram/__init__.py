"""The Gram matrix and its eigenvalues."""
