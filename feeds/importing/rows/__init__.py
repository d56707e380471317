"""Cleaning one row, and what it would change. No database here."""
