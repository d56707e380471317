"""Word and photo vectors, and how networks run on a device."""
