"""Finding a category by its path, and its successor once it has been merged or retired."""
