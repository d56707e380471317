"""Signed messages that tell a seller what became of its uploads, offers and appeals."""
