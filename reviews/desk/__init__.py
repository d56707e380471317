"""What the desk and the grid say of an answer, and how one that was not saved is undone."""
