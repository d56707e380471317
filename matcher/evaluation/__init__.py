"""Quality against a user's own truth file. Nothing here writes to the database."""
