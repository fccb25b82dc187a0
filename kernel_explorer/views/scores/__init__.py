"""Train and test scores."""
