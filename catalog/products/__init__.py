"""Which product an offer is in, and what a product shows."""
