"""The pairs that the networks are trained on."""
