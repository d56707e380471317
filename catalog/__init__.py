"""Sellers, categories, offers, products and policies, and the files that carry them."""
