"""Stored offers, scores and models, read as the plain values that the algorithms take."""
