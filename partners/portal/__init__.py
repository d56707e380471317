"""The pages on which sellers work, in a browser."""
