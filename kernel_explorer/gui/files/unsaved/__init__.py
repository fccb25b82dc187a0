"""Whatever the user made and has not saved is on disk within seconds, and stays until it is saved or discarded."""
