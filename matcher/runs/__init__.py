"""Approving, discarding and reverting runs."""
