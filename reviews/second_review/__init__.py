"""Blind second reviews, and the disagreements that they find."""
