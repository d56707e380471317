"""Searching the catalog, and a product's page."""
