"""The catalog's words: those that the model learned, and those that admins list."""
