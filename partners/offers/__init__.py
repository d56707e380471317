"""An offer as its seller may see it."""
