"""The exports of shop platforms."""
