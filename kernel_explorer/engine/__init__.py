"""From a scene to a frame, in the caller's thread or a worker's."""
