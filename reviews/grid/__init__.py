"""A queue as a screenful of tiles."""
