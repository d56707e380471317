"""Accounts, and how well curators agree."""
