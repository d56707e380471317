"""Finding the offer or photo that crashes a run, and setting it aside."""
