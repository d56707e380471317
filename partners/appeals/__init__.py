"""Sellers' disputes of an offer's product or category, which curators decide."""
