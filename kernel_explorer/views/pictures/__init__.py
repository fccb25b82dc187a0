"""Sheets of pictures: the support vectors, the mistakes, w and the principal components."""
