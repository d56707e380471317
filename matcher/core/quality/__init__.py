"""Precision and recall, measured or estimated."""
