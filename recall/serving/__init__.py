"""Answering a storefront from the index."""
