"""Decisions as lists show them, and undoing them from there."""
