"""The desk, at which a curator answers one item at a time."""
