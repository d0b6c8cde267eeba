"""Look over the entities that memories name, and their relations."""
