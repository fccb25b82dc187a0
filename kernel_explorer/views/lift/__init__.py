"""The plane raised into three dimensions."""
