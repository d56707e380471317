"""Decisions as lists show them, and undoing them from there."""

from reviews.history.words import Told, summarise, tell

__all__ = ["Told", "summarise", "tell"]
