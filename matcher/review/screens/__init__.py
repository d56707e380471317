"""One product and all its candidates on one screen."""
