"""Sellers' disputes of an offer's product or category, which curators decide."""

from partners.appeals.filing import NOTE_LENGTH, appeals_of, file_appeal, withdraw_appeal

__all__ = ["NOTE_LENGTH", "appeals_of", "file_appeal", "withdraw_appeal"]
