"""Answers beyond one pair's "same" or "different"."""
