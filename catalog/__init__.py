"""Sellers, categories, offers, products, photos and policies."""
