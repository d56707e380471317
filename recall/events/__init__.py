"""Shoppers' events."""
